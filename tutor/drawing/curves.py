"""Loss and accuracy against epochs."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tutor.drawing.plots import Axes, number_text
from tutor.training.loop import Point

_SMALLEST_LOSS = 1e-5


class _LogAxes(Axes):
    """Heights are the base-10 logarithms of what is plotted."""

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        low, high = self.ys
        units = (1,) if high - low > 3 else (1, 3) if high - low > 1.5 else (1, 2, 5)
        values = (float(f"{unit}e{power}") for power in range(math.floor(low), math.ceil(high)) for unit in units)
        return [(self.y(math.log10(value)), number_text(value)) for value in values if low <= math.log10(value) <= high]


@dataclass(frozen=True)
class Chart:
    axes: Axes
    height_of: Callable[[Point], float]

    def line(self, points: Sequence[Point]) -> str:
        return self.axes.line((point.at for point in points), map(self.height_of, points))

    def dot(self, point: Point) -> tuple[float, float]:
        return self.axes.x(point.at), self.axes.y(self.height_of(point))


def _log_loss(point: Point) -> float:
    return math.log10(max(point.loss, _SMALLEST_LOSS))


def loss_chart(epochs: float, points: Sequence[Point]) -> Chart:
    heights = [*map(_log_loss, points), -0.1, 0.4]
    return Chart(_LogAxes((0, epochs), (min(heights) - 0.05, max(heights) + 0.05)), _log_loss)


def accuracy_chart(epochs: float, training: Sequence[Point], validation: Sequence[Point]) -> Chart:
    """The first climb from guessing may start below the frame, so that the last few percent can be seen."""
    lowest = [point.accuracy for point in validation]
    if training:
        lowest.append(float(np.quantile([point.accuracy for point in training], 0.06)))
    low = min(lowest, default=0)
    return Chart(Axes((0, epochs), (max(0, 100 * low - 20 * (1 - low) - 0.2), 100)), lambda point: 100 * point.accuracy)
