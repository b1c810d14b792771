"""A classifier's scores, matrix and curve. Every position of the slider is worked out here."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from tutor.drawing.part_view import PartView
from tutor.drawing.plots import Axes, number_text, span

ROC_AXES = Axes((0, 1), (0, 1), width=300, height=282, left=36)
CLASSES = ("positives", "negatives")


@dataclass
class ClassifierView:
    figure: PartView

    @cached_property
    def scores(self) -> dict[str, np.ndarray]:
        """Of the classes whose scores may be seen."""
        numbers = self.figure.part.worked.solution.numbers
        return {name: numbers[f"scores/{name}"] for name in CLASSES if f"scores/{name}" in self.figure.visible}

    @cached_property
    def strip(self) -> Axes:
        every = [score for scores in self.scores.values() for score in scores]
        every += [float(Fraction(at)) for at in self.figure.part.data["thresholds"]]
        ends = (0, 1) if all(0 <= score <= 1 for score in every) else every
        return Axes(span(ends), (0, 1), width=400, height=116, left=14)

    @property
    def dots(self) -> list[tuple[str, float, float, str]]:
        """Each point's class, place and score. Neighbours are staggered, so that tied points can be counted."""
        found = []
        for name, scores in self.scores.items():
            xs = [self.strip.x(score) for score in sorted(scores)]
            for n, (x, score) in enumerate(zip(xs, sorted(scores), strict=True)):
                crowd = sum(x - other < 11 for other in xs[:n])
                y = (30 if name == "positives" else 70) + 10 * ((crowd + 1) // 2) * (-1) ** crowd
                found.append((name, x, y, number_text(score)))
        return found

    @property
    def exploring(self) -> bool:
        return "sweep" in self.figure.visible and len(self.scores) == 2

    @property
    def plotted(self) -> list[tuple[float, float]]:
        if "roc" not in self.figure.visible:
            return []
        return [(ROC_AXES.x(x), ROC_AXES.y(y)) for x, y in self.figure.part.worked.solution.numbers["roc"]]

    @property
    def trapezoids(self) -> str:
        corners = [(ROC_AXES.x(1), ROC_AXES.y(1)), *self.plotted, (ROC_AXES.x(0), ROC_AXES.y(0))]
        return "M" + "L".join(f"{x},{y}" for x, y in corners)

    @cached_property
    def stops(self) -> list[dict[str, Any]]:
        """A threshold at each score, and one above them all."""
        high, low = self.scores.values()
        thresholds = np.unique([*high, *low])
        return [self._stop(threshold, high, low) for threshold in (*thresholds, np.inf)]

    @property
    def full_curve(self) -> str:
        return "M" + "L".join(f"{stop['x']},{stop['y']}" for stop in self.stops)

    def _stop(self, threshold: float, high: np.ndarray, low: np.ndarray) -> dict[str, Any]:
        tp, fp = int(np.sum(high >= threshold)), int(np.sum(low >= threshold))
        where = f"At threshold {number_text(threshold)}" if tp + fp else "Above every score"
        precision = f"precision is {tp}/{tp + fp}" if tp + fp else "precision is undefined (0/0)"
        return {
            "cut": self.strip.x(threshold) if tp + fp else self.strip.right,
            "x": ROC_AXES.x(fp / len(low)),
            "y": ROC_AXES.y(tp / len(high)),
            "counts": [tp, len(high) - tp, fp, len(low) - fp],
            "says": f"{where}, {precision}, recall is {tp}/{len(high)} and the false positive rate is {fp}/{len(low)}.",
        }
