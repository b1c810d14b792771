"""Layer lists, such as conv2d(20, kernel=5), relu, maxpool2d(2). Shapes here always have their channels first."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from math import prod
from typing import Literal

from tutor.algebra.errors import ShapeError, Unreadable
from tutor.algebra.expressions import Expr, Gate, Option, Ref, call
from tutor.algebra.figures import exactly
from tutor.algebra.operations.convolution import check_fit, per_axis
from tutor.algebra.operations.windows import Sizes, Window
from tutor.algebra.reading import check_length
from tutor.algebra.reading.functions import apply, whole_option
from tutor.algebra.reading.parser import Argument, Parser
from tutor.algebra.reading.tokens import tokenise
from tutor.algebra.reading.vocabulary import Vocabulary
from tutor.algebra.shapes import describe
from tutor.engine.solution import constant

MOST_LAYERS = 200
LARGEST_SIZE = 1_000_000


@dataclass(frozen=True)
class LayerType:
    family: Literal["conv", "pool", "dense", "flatten", "activation", "dropout"]
    # In the order that they may be given by position. The first `required` of them have no default.
    settings: tuple[str, ...] = ()
    required: int = 0
    # How many axes its window slides along.
    axes: int = 0
    torch: str = ""
    keras: str = ""


_CONV = ("units", "kernel", "stride", "padding", "dilation", "bias", "weights")
_POOL = ("kernel", "stride", "padding")
LAYER_TYPES = {
    **{f"conv{n}d": LayerType("conv", _CONV, 2, n, f"Conv{n}d", f"Conv{n}D") for n in (1, 2)},
    **{f"maxpool{n}d": LayerType("pool", _POOL, 1, n, f"MaxPool{n}d", f"MaxPooling{n}D") for n in (1, 2)},
    **{f"avgpool{n}d": LayerType("pool", _POOL, 1, n, f"AvgPool{n}d", f"AveragePooling{n}D") for n in (1, 2)},
    "dense": LayerType("dense", ("units", "bias", "weights"), 1, torch="Linear", keras="Dense"),
    "flatten": LayerType("flatten", torch="Flatten", keras="Flatten"),
    "dropout": LayerType("dropout", ("rate",), torch="Dropout", keras="Dropout"),
    **{name.lower(): LayerType("activation", torch=name) for name in ("ReLU", "Sigmoid", "Tanh", "Softmax")},
}
_SAME, _VALID = (re.compile(rf"""padding\s*=\s*["']?{word}["']?""") for word in ("same", "valid"))
_OTHER_NAMES = {"linear": "dense"} | {row.keras.lower(): name for name, row in LAYER_TYPES.items() if row.keras}
_OTHER_SETTINGS = {
    **dict.fromkeys(("size", "kernel_size", "pool_size"), "kernel"),
    **dict.fromkeys(("filters", "out_channels", "out_features"), "units"),
    **{"strides": "stride", "use_bias": "bias", "p": "rate", "weight": "weights"},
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


def read_layers(text: str) -> list[Layer]:
    """Layers parted by new lines, semicolons, commas or arrows."""
    check_length(text)
    found = re.findall(r"[^\s,;(→>-][^\n,;(→>]*(?:\((?:[^()]|\([^()]*\))*\)?)?", text.replace("->", "→"))
    if not found:
        raise Unreadable("Write at least one layer, such as conv2d(8, kernel=3).")
    return [read_layer(part) for part in found]


def read_layer(text: str) -> Layer:
    check_length(text)
    head, bracket, rest = text.strip().partition("(")
    written = head.strip().rpartition(".")[2].lower().replace("_", "")
    name = _OTHER_NAMES.get(written, written)
    if name not in LAYER_TYPES:
        near = difflib.get_close_matches(name[:40], LAYER_TYPES, n=1)
        advice = f"Did you mean {near[0]}?" if near else f"The layers are {', '.join(LAYER_TYPES)}."
        raise Unreadable(f"“{head.strip()[:40]}” is not a layer. {advice}")
    keeps_size = _SAME.search(rest)
    layer = _layer(name, _settings(name, _VALID.sub("padding=0", _SAME.sub("padding=0", rest)) if bracket else ")"))
    if not keeps_size or layer.window is None:
        return layer
    if max(layer.window.stride) > 1 or not all(reach % 2 for reach in layer.window.reach):
        raise Unreadable("padding=same needs stride 1 and an odd kernel. Otherwise, give the padding as a number.")
    return replace(layer, window=replace(layer.window, padding=tuple(reach // 2 for reach in layer.window.reach)))


def _settings(name: str, rest: str) -> dict[str, Argument]:
    """The arguments are read by the one grammar, as those of a gate called `layer`."""
    row = LAYER_TYPES[name]
    settings: dict[str, Argument] = {}
    vocabulary = Vocabulary(gates={"layer": Gate("layer", ("a", "b"), Ref("a"))})

    def note(function: str, primes: int, arguments: list[Argument], options: dict[str, Argument]) -> Expr:
        if function != "layer":
            return apply(vocabulary, function, primes, arguments, options)
        if len(arguments) > len(row.settings):
            raise Unreadable(f"{name} takes {', '.join(row.settings) or 'no settings'}.")
        settings.update(zip(row.settings, arguments, strict=False))
        for key, value in options.items():
            key = _OTHER_SETTINGS.get(key, key)
            if key not in row.settings or key in settings:
                raise Unreadable(
                    f"{name} takes {', '.join(row.settings) or 'no settings'}, once each, not “{key[:40]}”."
                )
            settings[key] = value
        return Ref("layer")

    try:
        if Parser(tokenise(f"layer({rest}", vocabulary), note).formula() != Ref("layer"):
            raise Unreadable(f"Something follows {name}(…). Write one layer a line.")
    except Unreadable as error:
        raise Unreadable(str(error)) from None  # Its column is that of the stand-in text.
    if missing := [key for key in row.settings[: row.required] if key not in settings]:
        example = {"conv": "(8, kernel=3)", "pool": "(2)"}.get(row.family, "(10)")
        raise Unreadable(f"{name} needs its {missing[0]}, as in {name}{example}.")
    return settings


def _layer(name: str, settings: dict[str, Argument]) -> Layer:
    row = LAYER_TYPES[name]
    fractions = {key: _fraction(key, settings.pop(key)) for key in ("rate", "weights") if key in settings}
    whole: dict[str, Option] = {key: whole_option(key, value) for key, value in settings.items()}
    if any(abs(n) > LARGEST_SIZE for value in whole.values() for n in (value if isinstance(value, tuple) else [value])):
        raise Unreadable(f"A layer's sizes are past the limit of {LARGEST_SIZE:,}.")
    layer = Layer(name, bias=bool(whole.get("bias", True)), weights=fractions.get("weights"))
    if "units" in whole:
        layer = replace(layer, units=per_axis("the number of outputs", whole["units"], 1)[0])
    if "rate" in fractions:
        if not 0 <= fractions["rate"] < 1:
            raise Unreadable("A dropout rate is at least 0, and less than 1.")
        layer = replace(layer, rate=fractions["rate"])
    if not row.axes:
        return layer
    window = Window(
        per_axis("the kernel", whole["kernel"], row.axes),
        per_axis("stride", whole.get("stride", whole["kernel"] if row.family == "pool" else 1), row.axes),
        per_axis("padding", whole.get("padding", 0), row.axes, least=0),
        per_axis("dilation", whole.get("dilation", 1), row.axes),
    )
    return replace(layer, window=window)


def _fraction(key: str, value: Argument) -> Fraction:
    if isinstance(value, int | tuple):
        raise Unreadable(f"{key}= takes one number.")
    return constant(value)
