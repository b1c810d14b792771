"""A table lesson's pictures: histograms, a tree, its cuts in a plane, and two ROC curves."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tutor.drawing.classifier import ROC_AXES
from tutor.drawing.part_view import PartView
from tutor.drawing.plots import Axes, number_text, span

HISTOGRAM = Axes((0, 1), (0, 1), width=150, height=84, left=14, top=4)


@dataclass(frozen=True)
class Histogram:
    name: str
    ends: list[str]
    # The outline for the positives, and for the negatives.
    outlines: list[str]


@dataclass
class TableView:
    figure: PartView
    # The page's query, which may choose the plane.
    query: Mapping[str, str]

    @property
    def data(self) -> dict[str, Any]:
        return self.figure.part.data

    @property
    def pictures(self) -> list[str]:
        """Those that may be seen, the latest first."""
        waits_for = {"curves": "area/tree", "plane": "boxes", "tree": "leaves"}
        return [*(name for name, cell in waits_for.items() if cell in self.figure.visible), "histograms"]

    @property
    def histograms(self) -> list[Histogram]:
        found = []
        for name, histogram in zip(self.data["names"], self.data["histograms"], strict=True):
            # Each class is scaled to the same area, so that a rare class can still be seen.
            shares = np.array(histogram["counts"]) / np.sum(histogram["counts"], axis=1, keepdims=True)
            xs = np.repeat(np.linspace(0, 1, shares.shape[1] + 1), 2)
            outlines = [HISTOGRAM.line(xs, [0, *np.repeat(row / shares.max(), 2), 0]) for row in shares]
            found.append(Histogram(name, [number_text(end, 3) for end in histogram["range"]], outlines))
        return found

    @cached_property
    def plane(self) -> tuple[int, int]:
        choices = {str(n): n for n in range(len(self.data["names"]))}
        across, up = (
            choices.get(self.query.get(axis, ""), own)
            for axis, own in zip(("across", "up"), self.data["plane"], strict=True)
        )
        return across, up if up != across else (across + 1) % len(choices)

    @cached_property
    def axes(self) -> Axes:
        across, up = (span(self.data["histograms"][n]["range"]) for n in self.plane)
        return Axes(across, up, height=300)

    @property
    def boxes(self) -> list[tuple[str, float]]:
        """Each leaf's outline, and its share of positives."""
        found = []
        for *ends, share in self.data["cuts"]["{},{}".format(*sorted(self.plane))]:
            left, right, bottom, top = ends if self.plane[0] < self.plane[1] else ends[2:] + ends[:2]
            found.append((self.axes.line([left, right, right, left], [bottom, bottom, top, top]) + "Z", share))
        return found

    @property
    def dots(self) -> list[tuple[float, float, bool]]:
        across, up = self.plane
        return [(self.axes.x(row[across]), self.axes.y(row[up]), bool(row[-1])) for row in self.data["dots"]]

    @property
    def curves(self) -> dict[str, str]:
        return {name: ROC_AXES.line(*curve) for name, curve in self.data["curves"].items()}
