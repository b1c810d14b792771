"""The keys of a classifier exercise, and the points that a student gets."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from tutor.algebra.arithmetic import FLOAT, Value, floats
from tutor.algebra.errors import Undefined
from tutor.algebra.evaluation import evaluate
from tutor.algebra.expressions import Call, Expr, Ref, keys_in, walk
from tutor.algebra.operations import operation_of
from tutor.algebra.reading.formulas import read
from tutor.algebra.reading.vocabulary import Vocabulary
from tutor.algebra.shapes import in_numbers
from tutor.kinds import values
from tutor.kinds.spec import Draw, Exercise, formula_at, refuse

Stage = Literal["scores", "matrix", "curve", "area", "explore"]
MAX_POINTS = 12
MAX_DRAWS = 150


class Classifier(Exercise):
    positives: values.Value
    negatives: values.Value
    score: str | None = None
    features: Annotated[list[values.Name], Field(max_length=6)] = []
    thresholds: Annotated[list[values.Scalar], Field(max_length=4)] = [Fraction(1, 2)]
    roc: Annotated[list[values.Scalar], Field(max_length=12)] = []
    area: list[Literal["trapezoids", "ranking"]] = ["ranking"]
    stages: list[Stage] = ["scores", "matrix", "curve", "area", "explore"]
    ask: list[str] = []


@dataclass(frozen=True)
class Points:
    # A formula in the features. With none, the points are their own scores.
    score: Expr | None
    # By class: a row of exact numbers for each point.
    rows: dict[str, Value]


def points_of(spec: Classifier, draw: Draw) -> Points:
    """Of many fresh draws, the first that makes a fair classifier."""
    score = _score(spec)
    if "trapezoids" in spec.area and not spec.roc:
        raise refuse("Trapezoids need the thresholds of the curve's points, as in roc: [0, 0.5, 1].", "area")
    varies = draw.fresh or spec.positives.range or spec.negatives.range
    draws = []
    for attempt in range(MAX_DRAWS if varies else 1):
        own = replace(draw, attempt=draw.attempt * MAX_DRAWS + attempt)
        draws.append(Points(score, {name: _rows(spec, name, own) for name in ("positives", "negatives")}))
        if not _flaws(spec, draws[-1]):
            return draws[-1]
    return min(draws, key=lambda points: _flaws(spec, points))


def _score(spec: Classifier) -> Expr | None:
    if (spec.score is None) != (not spec.features):
        raise refuse("score and features go together, as in score: sigmoid(x1 - x2) and features: [x1, x2].", "score")
    if spec.score is None:
        return None
    with formula_at("score"):
        score, _ = read(spec.score, Vocabulary({name: Ref(name) for name in spec.features}))
    if not keys_in(score) or not all(operation_of(part).elementwise for part in walk(score) if isinstance(part, Call)):
        raise refuse("The score is a formula in one point's features.", "score")
    return score


def _rows(spec: Classifier, name: str, draw: Draw) -> Value:
    value: values.ValueSpec = getattr(spec, name)
    numbers, width = value.given(name, draw).numbers, (len(spec.features),) if spec.features else ()
    if numbers is None or not value.shape or value.shape[1:] not in (width, () if width == (1,) else width):
        each = f"a list of {len(spec.features)} features" if spec.features else "a score"
        raise refuse(f"This is a list of points, each of them {each}.", name)
    if in_numbers(value.shape)[0] > MAX_POINTS:
        raise refuse(f"A class is past the limit of {MAX_POINTS} points.", name)
    return np.array(numbers, dtype=object).reshape(in_numbers(value.shape)[0], -1)


def _flaws(spec: Classifier, points: Points) -> int:
    """Better than chance but not perfect, with no score that rounding could carry over a threshold."""
    try:
        high, low = (_scores(spec, points, name) for name in points.rows)
    except Undefined:
        return 100
    area = np.mean(np.sign(high[:, None] - low) + 1) / 2
    gaps = np.abs(np.subtract.outer([*high, *low], floats([*spec.thresholds, *spec.roc])))
    rivals = np.abs(high[:, None] - low)
    near = sum(np.any((each > 0) & (each < 0.002)) for each in (gaps, rivals))
    counts = [(np.sum(high >= t), np.sum(high < t), np.sum(low >= t)) for t in floats(spec.thresholds)]
    telling = any(tp and fn and fp and fn != fp for tp, fn, fp in counts) or not counts
    return int(3 * near + (not 0.6 <= area <= 0.92) + (not telling))


def _scores(spec: Classifier, points: Points, name: str) -> Value:
    columns = floats(points.rows[name]).T
    if points.score is None:
        return columns[0]
    return evaluate(points.score, dict(zip(spec.features, columns, strict=True)).__getitem__, FLOAT)
