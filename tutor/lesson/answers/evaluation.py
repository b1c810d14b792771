"""Tensors that are entered in a layout of their own: a confusion matrix, and the points of a ROC curve."""

from dataclasses import dataclass
from typing import Literal

from tutor.lesson.answers.tensor import TensorAnswer
from tutor.lesson.worked import WorkedExercise


@dataclass(frozen=True)
class ConfusionAnswer(TensorAnswer):
    """TP, FN, FP and TN, in that order."""

    kind: Literal["confusion"] = "confusion"  # type: ignore[assignment]

    def guidance(self, worked: WorkedExercise) -> str:
        return "Four whole numbers: TP, FN, FP and TN."


@dataclass(frozen=True)
class PointsAnswer(TensorAnswer):
    """One row for each threshold: the false positive rate, then the true positive rate."""

    thresholds: tuple[str, ...] = ()
    # How many negatives and positives there are, which sets the grid that a point can lie on.
    grid: tuple[int, int] = (1, 1)
    kind: Literal["points"] = "points"  # type: ignore[assignment]

    def guidance(self, worked: WorkedExercise) -> str:
        return "For each threshold, the false positive rate and then the true positive rate. Fractions are fine."
