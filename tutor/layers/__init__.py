"""Neural network layers. Each family has a module, which gives its shapes, parameters, formula and exported code."""

import importlib
import pkgutil

from tutor.layers import families

# Importing a family registers its layers.
for _module in pkgutil.iter_modules(families.__path__):
    importlib.import_module(f"{families.__name__}.{_module.name}")
