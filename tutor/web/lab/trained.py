"""A trained network's pictures and tables."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tutor.drawing.network_code import as_torch
from tutor.drawing.pixels import Picture, picture
from tutor.training.data import held_out
from tutor.training.model import layer_of, model_of
from tutor.training.one_image import OneImage
from tutor.training.report import Mistake, unpack_weights
from tutor.web.lab.inside import Inside, Reading, reading_of, some_of
from tutor.web.lab.run import RunView


@dataclass(frozen=True)
class GradientRow:
    layer: str
    # Before training and after it: the size, and its bar's length from 0 to 100.
    bars: list[tuple[float, float]]


class Trained:
    def __init__(self, view: RunView, packed: bytes) -> None:
        assert view.report is not None
        self.view, self.report, self.network = view, view.report, view.recipe.network
        self.model, self.weights = model_of(self.network), unpack_weights(packed, self.network)
        # The layers that have weights, by the name of those.
        self.layers = {
            name: f"{name[1:]}: {layer_of(self.network, name)}" for name in self.weights if name.startswith("W")
        }

    def read(self, image: np.ndarray) -> Reading:
        return reading_of(OneImage(self.model, self.weights, image))

    def inside(self, asked: Mapping[str, str]) -> Inside:
        """The worst mistake is shown first, since its gradients are the largest."""
        first = self.report.mistakes[0].image if self.report.mistakes else 0
        return Inside(self.model, self.weights, {"image": str(first), "layer": next(iter(self.layers))}, asked)

    @property
    def mistakes(self) -> list[tuple[Mistake, int, Picture]]:
        test = held_out()
        return [
            (each, int(test.labels[each.image]), picture(test.images[each.image] / 255, 1))
            for each in self.report.mistakes
        ]

    @property
    def confusion(self) -> list[list[tuple[int, int]]]:
        """Each count, with a heat from 0 to 4 for those that are mistakes."""
        counts = np.array(self.report.confusion)
        wrong = counts - np.diag(counts.diagonal())
        heat = np.round(4 * wrong / max(wrong.max(), 1)).astype(int)
        return [list(zip(*rows, strict=True)) for rows in zip(counts.tolist(), heat.tolist(), strict=True)]

    @property
    def filters(self) -> tuple[list[Picture], int]:
        """Some of the first layer's units, each laid out like the pixels that it weighs, and how many there are."""
        name = next(iter(self.layers))
        weights = self.weights[name]
        pixels = next(shape for shape in reversed(self.network.shapes[: int(name[1:])]) if shape[1:])
        squares = weights[:, 0] if weights.ndim == 4 else weights.reshape(-1, *pixels[1:])
        return [picture(square) for square in some_of(squares, 12_600)], len(squares)

    @property
    def gradients(self) -> list[GradientRow]:
        """On a log scale, which starts a factor of ten under the smallest."""
        sizes = self.report.gradient_sizes
        logs = [math.log10(size) for pair in sizes.values() for size in pair if size] or [0.0]
        low, span = min(logs) - 1, max(logs) - min(logs) + 1
        return [
            GradientRow(
                title, [(size, size and round(100 * (math.log10(size) - low) / span, 1)) for size in sizes[name]]
            )
            for name, title in self.layers.items()
        ]

    @property
    def code(self) -> str:
        return (
            f"import numpy as np\nimport torch\n{as_torch(self.network)}\n"
            f'arrays = np.load("run-{self.view.run.number}.npz")\n'
            "model.load_state_dict({name: torch.from_numpy(arrays[name]) for name in arrays})\n"
            "model.eval()  # Pixels go in as 0 to 1, where 1 is ink.\n"
        )
