"""The layer that turns a tensor into a vector."""

from math import prod

from tutor.algebra.operations.windows import Sizes
from tutor.layers.layer import Layer, LayerType, register


class Flatten(LayerType):
    family = "flatten"
    torch_settings = "start_dim end_dim"
    keyword_settings = "input_shape"
    shape_hint = "Flattening keeps every number, and lines them all up."

    def output(self, layer: Layer, shape: Sizes) -> Sizes:
        return (prod(shape),)


register(Flatten("flatten", "Flatten", "Flatten"))
