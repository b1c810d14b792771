"""A list of layers, with the shape of its input."""

from collections.abc import Iterable
from dataclasses import dataclass

from tutor.algebra.operations.windows import Sizes
from tutor.layers.layer import Layer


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
        return [", ".join(layer.type.keras_calls(layer)) if self.in_keras else str(layer) for layer in self.layers]

    @property
    def shapes(self) -> list[Sizes]:
        return shapes_through(self.layers, self.input)


def written_shape(shape: Sizes, *, channels_last: bool) -> Sizes:
    return (*shape[1:], shape[0]) if channels_last else shape


def shapes_through(layers: Iterable[Layer], shape: Sizes) -> list[Sizes]:
    """The input's shape, then each layer's output's. Nothing is allocated."""
    shapes = [shape]
    for layer in layers:
        shapes.append(layer.output(shapes[-1]))
    return shapes
