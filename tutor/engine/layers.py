"""Layer lists, such as conv2d(20, kernel=5), relu, maxpool2d(2). Shapes here always have their channels first."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import Literal

from tutor.algebra.errors import ShapeError
from tutor.algebra.expressions import Expr, call
from tutor.algebra.figures import exactly
from tutor.algebra.operations.convolution import check_fit
from tutor.algebra.operations.windows import Sizes, Window
from tutor.algebra.shapes import describe

MOST_LAYERS = 200
LARGEST_SIZE = 1_000_000


@dataclass(frozen=True)
class LayerType:
    family: Literal["conv", "pool", "dense", "flatten", "activation", "dropout"]
    # How many axes its window slides along.
    axes: int = 0
    torch: str = ""
    keras: str = ""


LAYER_TYPES = {
    **{f"conv{n}d": LayerType("conv", n, f"Conv{n}d", f"Conv{n}D") for n in (1, 2)},
    **{f"maxpool{n}d": LayerType("pool", n, f"MaxPool{n}d", f"MaxPooling{n}D") for n in (1, 2)},
    **{f"avgpool{n}d": LayerType("pool", n, f"AvgPool{n}d", f"AveragePooling{n}D") for n in (1, 2)},
    "dense": LayerType("dense", torch="Linear", keras="Dense"),
    "flatten": LayerType("flatten", torch="Flatten", keras="Flatten"),
    "dropout": LayerType("dropout", torch="Dropout", keras="Dropout"),
    **{name.lower(): LayerType("activation", torch=name) for name in ("ReLU", "Sigmoid", "Tanh", "Softmax")},
}


@dataclass(frozen=True)
class Layer:
    name: str
    # Output channels, or the outputs of a dense layer.
    units: int = 0
    window: Window | None = None
    bias: bool = True
    # The share that dropout drops.
    rate: Fraction = Fraction(1, 2)
    # One value for every weight, where a design sets them.
    weights: Fraction | None = None
    # Keras's activation=, which its summary does not count as a layer.
    activation: str = ""

    def __str__(self) -> str:
        """Text that reads back as this layer."""
        settings = [str(self.units)] if self.units else []
        if window := self.window:
            settings.append(("kernel=" if self.units else "") + sizes_text(window.size))
            usual = {"stride": self.usual_stride, "padding": (0,) * self.type.axes}
            for name in ("stride", "padding", "dilation"):
                if getattr(window, name) != usual.get(name, (1,) * self.type.axes):
                    settings.append(f"{name}={sizes_text(getattr(window, name))}")
        settings += [exactly(self.rate)] * (self.type.family == "dropout") + ["bias=False"] * (not self.bias)
        settings += [] if self.weights is None else [f"weights={exactly(self.weights)}"]
        if self.activation:
            settings.append(f"activation={self.activation}")
        return f"{self.name}({', '.join(settings)})" if settings else self.name

    @property
    def type(self) -> LayerType:
        return LAYER_TYPES[self.name]

    @property
    def usual_stride(self) -> Sizes:
        return self.window.size if self.window and not self.units else (1,) * self.type.axes

    def output(self, shape: Sizes) -> Sizes:
        """Raises `ShapeError` if the layer cannot take this input."""
        if self.window:
            if len(shape) != self.type.axes + 1:
                wanted = "channels and a length" if self.type.axes == 1 else "channels, a height and a width"
                raise ShapeError(f"{self.name} needs {wanted}, but its input is {describe(shape)}")
            check_fit(self.window, shape[1:], "kernel" if self.units else "pool's window")
            return (self.units or shape[0], *self.window.outputs(shape[1:]))
        if self.type.family == "dense" and len(shape) != 1:
            raise ShapeError(f"dense needs a vector, but its input is {describe(shape)}. Put flatten before it")
        return {"dense": (self.units,), "flatten": (prod(shape),)}.get(self.type.family, shape)

    def weight_shape(self, shape: Sizes) -> Sizes | None:
        return (self.units, shape[0], *(self.window.size if self.window else ())) if self.units else None

    def parameters(self, shape: Sizes) -> tuple[int, int]:
        """How many weights and biases it has, on this input."""
        weights = self.weight_shape(shape)
        return (prod(weights), self.units * self.bias) if weights else (0, 0)

    def formula(self, x: Expr, weights: Expr, bias: Expr | None = None) -> Expr:
        """What the layer does to one example, in the table's own operations. Dropout does nothing at test time."""
        biases = [] if bias is None else [bias]
        if (window := self.window) and self.units:
            return call(
                self.name, x, weights, *biases, stride=window.stride, padding=window.padding, dilation=window.dilation
            )
        if window:
            if any(window.padding):
                raise ShapeError("a padded pool can be counted, but not run")
            return call(self.name, x, size=window.size, stride=window.stride)
        if self.units:
            product = call("matmul", weights, x)
            return call("add", product, *biases) if biases else product
        return x if self.type.family == "dropout" else call(self.name, x)


@dataclass(frozen=True)
class Network:
    input: Sizes
    layers: tuple[Layer, ...]
    # Whether shapes are written with their channels last, as Keras does.
    channels_last: bool = False
    # Whether its author wrote the layers as Keras does.
    in_keras: bool = False

    @property
    def names(self) -> list[str]:
        """Each layer as students are shown it."""
        return [", ".join(keras_layers(layer)) if self.in_keras else str(layer) for layer in self.layers]

    @property
    def shapes(self) -> list[Sizes]:
        return shapes_through(self.layers, self.input)


def sizes_text(sizes: Sizes) -> str:
    return str(sizes[0] if len(set(sizes)) == 1 else sizes)


def written_shape(shape: Sizes, channels_last: bool) -> Sizes:
    return (*shape[1:], shape[0]) if channels_last else shape


def shapes_through(layers: Iterable[Layer], shape: Sizes) -> list[Sizes]:
    """The input's shape, then each layer's output's. Nothing is allocated."""
    shapes = [shape]
    for layer in layers:
        shapes.append(layer.output(shapes[-1]))
    return shapes


def keras_layers(layer: Layer) -> list[str]:
    """Keras's calls for it. Most paddings need a layer of their own."""
    if layer.type.family == "activation":
        return [f'Activation("{layer.name}")']
    before, args = [], [str(layer.units)] if layer.units else []
    if window := layer.window:
        args.append(sizes_text(window.size))
        args += [f"strides={sizes_text(window.stride)}"] * (window.stride != layer.usual_stride)
        args += [f"dilation_rate={sizes_text(window.dilation)}"] * (max(window.dilation) > 1)
        keeps_size = max(window.stride) == 1 and all(
            2 * pad + 1 == reach for pad, reach in zip(window.padding, window.reach, strict=True)
        )
        if any(window.padding) and keeps_size:
            args.append('padding="same"')
        elif any(window.padding):
            before = [f"ZeroPadding{layer.type.axes}D({sizes_text(window.padding)})"]
    args += ["use_bias=False"] * (not layer.bias) + [f"{float(layer.rate):g}"] * (layer.type.family == "dropout")
    if layer.activation:
        args.append(f'activation="{layer.activation}"')
    return [*before, f"{layer.type.keras}({', '.join(args)})"]
