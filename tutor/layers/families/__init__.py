"""One module for each family of layers. A new module here is found by itself."""
