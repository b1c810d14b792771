"""Dropout."""

from tutor.algebra.expressions import Expr
from tutor.algebra.figures import exactly
from tutor.layers.layer import Layer, LayerType, register


class Dropout(LayerType):
    family = "dropout"
    settings = keras_settings = "rate"
    torch_settings = "rate inplace"

    def formula(self, layer: Layer, x: Expr, weights: Expr, bias: Expr | None) -> Expr:
        """It does nothing at test time. Training multiplies by a mask of its own."""
        return x

    def arguments(self, layer: Layer) -> list[str]:
        return [exactly(layer.rate)]

    def torch_calls(self, layer: Layer, inputs: int) -> list[str]:
        return [self.torch_call(layer, f"{float(layer.rate):g}")]

    def keras_calls(self, layer: Layer) -> list[str]:
        return [self.keras_call(layer, f"{float(layer.rate):g}")]


register(Dropout("dropout", "Dropout", "Dropout"))
