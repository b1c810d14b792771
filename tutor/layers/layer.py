"""A layer with its settings, and what every type of layer can do. Shapes here always have their channels first."""

from dataclasses import dataclass
from fractions import Fraction
from math import prod
from typing import ClassVar

from tutor.algebra.expressions import Expr, call
from tutor.algebra.figures import exactly
from tutor.algebra.operations.windows import Sizes, Window

MAX_LAYERS = 200
MAX_SIZE = 1_000_000


@dataclass(frozen=True)
class Layer:
    """Plain data, which is stored with lessons. Its `type` has the behaviour."""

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
        settings = self.type.arguments(self)
        if not self.bias:
            settings.append("bias=False")
        if self.weights is not None:
            settings.append(f"weights={exactly(self.weights)}")
        if self.activation:
            settings.append(f"activation={self.activation}")
        return f"{self.name}({', '.join(settings)})" if settings else self.name

    @property
    def type(self) -> "LayerType":
        return LAYER_TYPES[self.name]

    def output(self, shape: Sizes) -> Sizes:
        """Raises `ShapeError` if the layer cannot take this input."""
        return self.type.output(self, shape)

    def weight_shape(self, shape: Sizes) -> Sizes | None:
        return self.type.weight_shape(self, shape)

    def parameters(self, shape: Sizes) -> tuple[int, int]:
        """How many weights and biases it has, on this input."""
        weights = self.weight_shape(shape)
        if weights is None:
            return 0, 0
        return prod(weights), weights[0] if self.bias else 0

    def formula(self, x: Expr, weights: Expr, bias: Expr | None = None) -> Expr:
        """What the layer does to one example, in the table's own operations."""
        return self.type.formula(self, x, weights, bias)


@dataclass(frozen=True)
class LayerType:
    """The defaults are those of a layer that has no settings, and acts on each number alone."""

    name: str
    torch: str
    keras: str = ""
    # How many axes its window slides along.
    axes: int = 0

    family: ClassVar[str]
    has_weights: ClassVar[bool] = False
    # The settings, in the order that they may be given by position: here, in PyTorch and in Keras.
    settings: ClassVar[str] = ""
    torch_settings: ClassVar[str] = ""
    keras_settings: ClassVar[str] = ""
    keyword_settings: ClassVar[str] = ""
    required_settings: ClassVar[str] = ""
    example: ClassVar[str] = ""
    shape_hint: ClassVar[str] = "This layer acts on each number alone."
    count_hint: ClassVar[str] = ""

    def output(self, layer: Layer, shape: Sizes) -> Sizes:
        return shape

    def weight_shape(self, layer: Layer, shape: Sizes) -> Sizes | None:
        """Its first size is also the number of biases."""
        return None

    def formula(self, layer: Layer, x: Expr, weights: Expr, bias: Expr | None) -> Expr:
        return call(self.name, x)

    def arguments(self, layer: Layer) -> list[str]:
        """As they are written here."""
        return []

    def torch_calls(self, layer: Layer, inputs: int) -> list[str]:
        return [self.torch_call(layer)]

    def keras_calls(self, layer: Layer) -> list[str]:
        return [self.keras_call(layer)]

    def torch_call(self, layer: Layer, *arguments: str) -> str:
        if not layer.bias:
            arguments += ("bias=False",)
        return f"{self.torch}({', '.join(arguments)})"

    def keras_call(self, layer: Layer, *arguments: str) -> str:
        if not layer.bias:
            arguments += ("use_bias=False",)
        if layer.activation:
            arguments += (f'activation="{layer.activation}"',)
        return f"{self.keras}({', '.join(arguments)})"


LAYER_TYPES: dict[str, LayerType] = {}


def register(*types: LayerType) -> None:
    LAYER_TYPES.update({each.name: each for each in types})


def sizes_text(sizes: Sizes) -> str:
    return str(sizes[0] if len(set(sizes)) == 1 else sizes)
