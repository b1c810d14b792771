"""What convolution and pooling share: a window that slides along the input."""

from tutor.algebra.errors import ShapeError
from tutor.algebra.operations.convolution import check_fit
from tutor.algebra.operations.windows import Sizes, Window
from tutor.algebra.shapes import describe
from tutor.layers.layer import Layer, LayerType, sizes_text


def window_of(layer: Layer) -> Window:
    assert layer.window is not None
    return layer.window


class SlidingLayer(LayerType):
    def default_stride(self, window: Window) -> Sizes:
        return (1,) * self.axes

    def positions(self, layer: Layer, shape: Sizes, noun: str) -> Sizes:
        """Along each axis, how many places the window fits in."""
        if len(shape) != self.axes + 1:
            wanted = "channels and a length" if self.axes == 1 else "channels, a height and a width"
            raise ShapeError(f"{self.name} needs {wanted}, but its input is {describe(shape)}")
        check_fit(window_of(layer), shape[1:], noun)
        return window_of(layer).outputs(shape[1:])

    def window_arguments(self, window: Window, **names: str) -> list[str]:
        """The settings that differ from their defaults. `names` says which to give, and what each is called."""
        defaults = {"stride": self.default_stride(window), "padding": (0,) * self.axes, "dilation": (1,) * self.axes}
        changed = [setting for setting in names or defaults if getattr(window, setting) != defaults[setting]]
        return [f"{names.get(setting, setting)}={sizes_text(getattr(window, setting))}" for setting in changed]

    def keras_calls(self, layer: Layer) -> list[str]:
        """Most paddings need a layer of their own."""
        window, before = window_of(layer), []
        arguments = [str(layer.units)] if layer.units else []
        arguments += [
            sizes_text(window.size),
            *self.window_arguments(window, stride="strides", dilation="dilation_rate"),
        ]
        is_centred = all(2 * pad + 1 == reach for pad, reach in zip(window.padding, window.reach, strict=True))
        if any(window.padding) and is_centred and max(window.stride) == 1:
            arguments.append('padding="same"')
        elif any(window.padding):
            before = [f"ZeroPadding{self.axes}D({sizes_text(window.padding)})"]
        return [*before, self.keras_call(layer, *arguments)]
