"""Convolutional layers."""

from tutor.algebra.expressions import Expr, call
from tutor.algebra.operations.windows import Sizes
from tutor.layers.layer import Layer, register, sizes_text
from tutor.layers.sliding import SlidingLayer, window_of


class Convolution(SlidingLayer):
    family = "conv"
    has_weights = True
    settings = "units kernel stride padding dilation bias weights"
    torch_settings = "inputs units kernel stride padding dilation groups bias"
    keras_settings = "units kernel stride padding data_format dilation groups activation bias"
    keyword_settings = "inputs activation input_shape"
    required_settings = "units kernel"
    example = "(8, kernel=3)"
    shape_hint = "Each kernel makes one channel. Along each axis, count the places where the kernel fits."
    count_hint = "A kernel reaches through all the input's channels, and the same kernel is used at every position."

    def output(self, layer: Layer, shape: Sizes) -> Sizes:
        return (layer.units, *self.positions(layer, shape, "kernel"))

    def weight_shape(self, layer: Layer, shape: Sizes) -> Sizes:
        return (layer.units, shape[0], *window_of(layer).size)

    def formula(self, layer: Layer, x: Expr, weights: Expr, bias: Expr | None) -> Expr:
        window, args = window_of(layer), (x, weights) if bias is None else (x, weights, bias)
        return call(self.name, *args, stride=window.stride, padding=window.padding, dilation=window.dilation)

    def arguments(self, layer: Layer) -> list[str]:
        window = window_of(layer)
        return [str(layer.units), f"kernel={sizes_text(window.size)}", *self.window_arguments(window)]

    def torch_calls(self, layer: Layer, inputs: int) -> list[str]:
        window = window_of(layer)
        kernel = f"kernel_size={sizes_text(window.size)}"
        return [self.torch_call(layer, str(inputs), str(layer.units), kernel, *self.window_arguments(window))]


register(*(Convolution(f"conv{n}d", f"Conv{n}d", f"Conv{n}D", n) for n in (1, 2)))
