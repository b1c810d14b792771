"""Read layers as we write them, conv2d(16, 5), as PyTorch does, nn.Conv2d(3, 16, 5), or as Keras does, Conv2D(16, 5).

The three give their arguments in different orders, so the spelling of the name says which is meant.
"""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from tutor.algebra.errors import ShapeError, Unreadable
from tutor.algebra.operations.convolution import per_axis
from tutor.algebra.operations.windows import Sizes, Window
from tutor.algebra.reading.formulas import check_length, read_tree
from tutor.algebra.reading.splitting import split_outside_brackets
from tutor.algebra.reading.vocabulary import Vocabulary
from tutor.algebra.shapes import dimensions
from tutor.algebra.suggestions import closest, with_suggestion
from tutor.layers.layer import LAYER_TYPES, MAX_SIZE, Layer, LayerType
from tutor.layers.network import written_shape
from tutor.solver.solution import constant

# Words such as "same", "true" and "none" are in lower case.
Argument = Fraction | tuple[int, ...] | str

# Settings that we do not have, and the values at which they change nothing.
_DEFAULTS_ONLY: dict[str, tuple[Argument, ...]] = {
    "groups": (Fraction(1),),
    "dilation": (Fraction(1),),
    "start_dim": (Fraction(1),),
    "end_dim": (Fraction(-1),),
    "dim": (Fraction(1), Fraction(-1)),
    "ceil_mode": ("false",),
    "data_format": ("none",),
    "padding_mode": ("zeros",),
    "inplace": ("true", "false"),
}
_OTHER_SETTINGS = {
    **dict.fromkeys(("size", "kernel_size", "pool_size"), "kernel"),
    **dict.fromkeys(("filters", "out_channels", "out_features"), "units"),
    **dict.fromkeys(("in_channels", "in_features", "input_dim"), "inputs"),
    **{"strides": "stride", "dilation_rate": "dilation", "use_bias": "bias", "p": "rate", "weight": "weights"},
}
_LAYER = re.compile(r"(?P<library>(?:\w+\.)*)(?P<name>[^()]*?)\s*(?:\((?P<arguments>.*)\))?", re.DOTALL)
_SEQUENTIAL = re.compile(r"\s*(?:[\w.]+\s*=\s*)?[\w.]*Sequential\(\s*\[?(?P<layers>.*?)\]?\s*\)\s*", re.DOTALL)


@dataclass(frozen=True)
class WrittenLayer:
    """A layer as it was written, before its input is known."""

    layer: Layer
    # What the text says of the input: PyTorch's first argument, and Keras's input_shape.
    inputs: int | None = None
    input_shape: Sizes | None = None
    same_padding: bool = False
    in_keras: bool = False

    def on(self, shape: Sizes) -> Layer:
        """Raises `ShapeError` if the text disagrees with this input."""
        layer, channels_last = self.layer, written_shape(shape, channels_last=True)
        if self.input_shape not in (None, shape, channels_last):
            raise ShapeError(f"input_shape does not match the input, which is {dimensions(channels_last)}")
        if self.same_padding and layer.window and len(shape) == layer.type.axes + 1:
            layer = replace(layer, window=_with_same_padding(layer.window, shape[1:]))
        layer.output(shape)
        if self.inputs not in (None, shape[0]):
            noun = "input channels" if layer.window else "inputs"
            raise ShapeError(f"this {layer.type.torch} takes {self.inputs} {noun}, but it is given {shape[0]}")
        return layer


def _with_same_padding(window: Window, space: Sizes) -> Window:
    """The output is the input over the stride, rounded up. Keras puts an odd pixel on one side, and we pad both."""
    padding = []
    for size, reach, stride in zip(space, window.reach, window.stride, strict=True):
        outputs = -(-size // stride)
        total = max((outputs - 1) * stride + reach - size, 0)
        padding.append((total + 1) // 2)
    return replace(window, padding=tuple(padding))


def read_layers(text: str) -> list[WrittenLayer]:
    """Layers separated by new lines, semicolons, commas or arrows. An activation= becomes a layer of its own."""
    check_length(text)
    text = re.sub(r"#.*", "", text)
    if sequential := _SEQUENTIAL.fullmatch(text):
        text = sequential["layers"]
    layers = []
    for _, piece in split_outside_brackets(text, r"[\n,;→]|-*>"):
        if piece := piece.strip().lstrip("- "):
            written = read_layer(piece)
            layers.append(replace(written, layer=replace(written.layer, activation="")))
            if written.layer.activation:
                layers.append(WrittenLayer(Layer(written.layer.activation)))
    if not layers:
        raise Unreadable("Write at least one layer, such as conv2d(8, kernel=3).")
    return layers


def fit_layers(written: list[WrittenLayer], shape: Sizes) -> list[Layer]:
    layers = []
    for each in written:
        layers.append(each.on(shape))
        shape = layers[-1].output(shape)
    return layers


def read_layer(text: str) -> WrittenLayer:
    check_length(text)
    match = _LAYER.fullmatch(text.strip())
    if match is None:
        raise Unreadable("Write one layer a line, with its settings in brackets, as in conv2d(8, kernel=3).")
    written, (by_position, by_name) = match["name"], _arguments(match["arguments"] or "")
    if written.lower() == "activation" and len(by_position) == 1 and not by_name:
        return WrittenLayer(Layer(_activation(by_position[0])))
    kind = _layer_type(written)
    library = _library(match["library"], written, kind, len(by_position))
    order = {"torch": kind.torch_settings, "keras": kind.keras_settings, "own": kind.settings}[library].split()
    settings = _bound(written, order, by_position, by_name)
    if library == "keras" and kind.family == "pool":
        settings.setdefault("kernel", Fraction(2))
    if library == "torch" and kind.family == "conv" and "kernel" not in settings:
        raise Unreadable(
            f"{written} takes input channels, output channels and a kernel size, as in {written}(3, 16, 5)."
            f" Without the input channels, write {kind.name}(16, kernel=5)."
        )
    return replace(_layer(kind, _supported(kind, settings)), in_keras=library == "keras")


def _layer_type(written: str) -> LayerType:
    plain = written.lower().replace("_", "")
    for kind in LAYER_TYPES.values():
        if plain and plain in (kind.name, kind.torch.lower(), kind.keras.lower()):
            return kind
    message, listed = f"“{written[:40]}” is not a layer.", f"The layers are {', '.join(LAYER_TYPES)}."
    raise Unreadable(with_suggestion(message, closest(plain, LAYER_TYPES), listed))


def _library(prefix: str, written: str, kind: LayerType, by_position: int) -> Literal["torch", "keras", "own"]:
    """Whose order the arguments are in."""
    modules = prefix.split(".")
    if "nn" in modules or written == kind.torch:
        # One number alone, as in Linear(10), can only be the outputs.
        return "own" if by_position == 1 and "units" in kind.required_settings else "torch"
    if "keras" in modules or "layers" in modules or written == kind.keras or re.fullmatch(r"[A-Z]\w+\dD", written):
        return "keras"
    return "own"


def _bound(
    written: str, order: list[str], by_position: list[Argument], by_name: list[tuple[str, Argument]]
) -> dict[str, Argument]:
    if len(by_position) > len(order):
        raise Unreadable(f"{written} takes {', '.join(order) or 'no settings'}.")
    settings = dict(zip(order, by_position, strict=False))
    for key, value in by_name:
        key = _OTHER_SETTINGS.get(key, key)
        if key in settings:
            raise Unreadable(f"{written} is given its {key} twice. By position, it takes {', '.join(order)}.")
        settings[key] = value
    return settings


def _supported(kind: LayerType, settings: dict[str, Argument]) -> dict[str, Argument]:
    known = f"{kind.settings} {kind.keyword_settings}".split()
    for key, value in settings.items():
        if key not in known and key not in _DEFAULTS_ONLY:
            raise Unreadable(f"{kind.name} takes {', '.join(known) or 'no settings'}, not “{key[:40]}”.")
        if (key not in known or key == "dim") and value not in _DEFAULTS_ONLY[key]:
            raise Unreadable(f"{kind.name} is supported only with {key} at its default.")
    return {key: value for key, value in settings.items() if key in known and value != "none"}


def _arguments(text: str) -> tuple[list[Argument], list[tuple[str, Argument]]]:
    by_position, by_name = [], []
    if text.strip():
        for _, piece in split_outside_brackets(text.strip().removesuffix(","), ","):
            if named := re.fullmatch(r"\s*(\w+)\s*=(.*)", piece, re.DOTALL):
                by_name.append((named[1], _argument(named[2].strip())))
            elif by_name:
                raise Unreadable(f"Name the setting “{piece.strip()[:40]}”, since it comes after one that is named.")
            else:
                by_position.append(_argument(piece.strip()))
    return by_position, by_name


def _argument(text: str) -> Argument:
    if word := re.fullmatch(r"""["'‘“]?([a-zA-Z_]{3,})["'’”]?""", text):
        return word[1].lower()
    if re.fullmatch(r"[(\[](\s*\d{1,9}\s*,)+\s*\d{0,9}\s*[)\]]|\d{1,9}(\s*[x×]\s*\d{1,9})+", text):
        return tuple(map(int, re.findall(r"\d+", text)))
    try:
        return constant(read_tree(text, Vocabulary()))
    except Unreadable as error:
        raise Unreadable(str(error)) from None  # Its column is counted from the start of this one argument.


def _layer(kind: LayerType, settings: dict[str, Argument]) -> WrittenLayer:
    for key in kind.required_settings.split():
        if key not in settings:
            raise Unreadable(f"{kind.name} needs its {key}, as in {kind.name}{kind.example}.")
    layer = Layer(kind.name, bias=_bias(settings.get("bias", "true")))
    if settings.get("activation", "linear") != "linear":
        layer = replace(layer, activation=_activation(settings["activation"]))
    if "units" in settings:
        layer = replace(layer, units=_sizes("the number of outputs", settings["units"], 1)[0])
    if "weights" in settings:
        layer = replace(layer, weights=_number("weights", settings["weights"]))
    if "rate" in settings:
        layer = replace(layer, rate=_number("rate", settings["rate"]))
        if not 0 <= layer.rate < 1:
            raise Unreadable("A dropout rate is at least 0, and less than 1.")
    if kind.axes:
        layer = replace(layer, window=_window(kind, settings))
    inputs = _sizes("the number of inputs", settings["inputs"], 1)[0] if "inputs" in settings else None
    input_shape = settings.get("input_shape")
    if input_shape is not None and not isinstance(input_shape, tuple):
        raise Unreadable("input_shape is a list of sizes, as in (28, 28, 1).")
    return WrittenLayer(layer, inputs, input_shape, same_padding=settings.get("padding") == "same")


def _window(kind: LayerType, settings: dict[str, Argument]) -> Window:
    padding = settings.get("padding", "valid")
    stride = settings.get("stride", settings["kernel"] if kind.family == "pool" else Fraction(1))
    window = Window(
        _sizes("the kernel", settings["kernel"], kind.axes),
        _sizes("stride", stride, kind.axes),
        _sizes("padding", Fraction(0) if padding in ("valid", "same") else padding, kind.axes, least=0),
        _sizes("dilation", settings.get("dilation", Fraction(1)), kind.axes),
    )
    if padding == "same" and any(by == 1 and n % 2 == 0 for by, n in zip(window.stride, window.reach, strict=True)):
        raise Unreadable("At stride 1, padding=same needs an odd kernel. Otherwise, give the padding as a number.")
    return window


def _sizes(noun: str, value: Argument, axes: int, least: int = 1) -> Sizes:
    if isinstance(value, str) or (isinstance(value, Fraction) and value.denominator != 1):
        raise Unreadable(f"Give {noun} as a whole number, not “{str(value)[:40]}”.")
    sizes = per_axis(noun, value if isinstance(value, tuple) else int(value), axes, least)
    if max(sizes) > MAX_SIZE:
        raise Unreadable(f"A layer's sizes are past the limit of {MAX_SIZE:,}.")
    return sizes


def _number(key: str, value: Argument) -> Fraction:
    if not isinstance(value, Fraction):
        raise Unreadable(f"{key}= takes one number.")
    return value


def _bias(value: Argument) -> bool:
    if value not in ("true", "false", Fraction(0), Fraction(1)):
        raise Unreadable("bias is True or False. To give a layer's inputs and its outputs, write nn.Linear(128, 10).")
    return value in ("true", Fraction(1))


def _activation(value: Argument) -> str:
    if value not in _activations():
        raise Unreadable(
            f"An activation is one of {', '.join(_activations())}. "
            "To give a layer's inputs and its outputs, write nn.Linear(128, 10)."
        )
    return str(value)


def _activations() -> list[str]:
    return [name for name, kind in LAYER_TYPES.items() if kind.family == "activation"]
