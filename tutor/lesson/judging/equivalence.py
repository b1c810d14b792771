"""Whether a formula is the same function of the leaves as a cell is."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from tutor.algebra.arithmetic import FLOAT, QUICK, THOROUGH, Arithmetic, Value
from tutor.algebra.errors import TooLarge, Undefined
from tutor.algebra.expressions import Expr, Ref, keys_in, operands, walk
from tutor.algebra.operations.names import Op
from tutor.autodiff.sheet import Cell, Sheet
from tutor.lesson.judging.points import Point
from tutor.solver.solution import sheet_work, work_of

# Tensor formulas that take more operations than this are compared in floating point.
MAX_PRECISE_WORK = 4_000


@dataclass(frozen=True)
class Difference:
    point: Point
    # Why the answer has no value there, if it has none.
    undefined: Undefined | None = None


def find_difference(sheet: Sheet, key: str, answer: Expr, points: Iterable[Point]) -> Difference | None:
    """A point at which the two differ. Raises `Undefined` if the answer has a value nowhere."""
    cells = sheet.feeding([key, *keys_in(answer)])
    precise = (
        not any(cell.shape for cell in cells) or sheet_work(sheet, cells) + work_of(answer, sheet) <= MAX_PRECISE_WORK
    )
    used = [key, *keys_in(answer)]
    agreed, failure, at_a_tie, gap = 0, None, None, None
    for point in points:
        try:
            point.values(used, QUICK if precise else FLOAT)
        except Undefined:
            continue
        try:
            same = _same_precisely(point, key, answer) if precise else _same_in_floats(point, key, answer)
        except Undefined as error:
            failure = error
            # Far out, a right formula can overflow. At ordinary numbers it has to have a value.
            if point.style != "wide" and not point.moved and not isinstance(error, TooLarge):
                gap = gap or Difference(point, error)
            continue
        if same:
            agreed += 1
        elif any(np.any(point.value(a, FLOAT) == point.value(b, FLOAT)) for a, b in _contests(cells)):
            # Conventions for a tie in a max differ, so a tie decides nothing while other points can.
            at_a_tie = at_a_tie or Difference(point)
        else:
            return Difference(point)
    if not agreed and not at_a_tie:
        raise failure or Undefined("it has no value at any of the numbers that were tried")
    return gap or (None if agreed else at_a_tie)


def _contests(cells: list[Cell]) -> list[tuple[Expr, ...]]:
    """The pairs of values that a max or a min chooses between."""
    parts = (part for cell in cells if cell.formula is not None for part in walk(cell.formula))
    return list(filter(None, (operands(part, Op.BEATS) for part in parts)))


def _same_precisely(point: Point, key: str, answer: Expr) -> bool:
    """A difference counts only if it is still there in 400 digits. Rounding noise is not, nor is a true zero's."""
    try:
        if _within(point, key, answer, QUICK, floor=0):
            return True
    except Undefined:
        pass
    return _within(point, key, answer, THOROUGH, floor=1e-300)


def _within(point: Point, key: str, answer: Expr, m: Arithmetic, floor: float) -> bool:
    ours, theirs = point.value(Ref(key), m), point.value(answer, m)
    pairs = zip(np.ravel(ours), np.ravel(theirs), strict=True) if point.sheet[key].shape else [(ours, theirs)]
    return all(a == b or abs(a - b) <= max(abs(a), abs(b)) * 1e-22 + floor for a, b in pairs)


def _same_in_floats(point: Point, key: str, answer: Expr) -> bool:
    return point.style == "wide" or close(point.value(Ref(key), FLOAT), point.value(answer, FLOAT))


def close(a: Value, b: Value, tolerance: float = 1e-7) -> bool:
    """Equal but for floating-point noise."""
    if isinstance(a, float) and isinstance(b, float):
        return bool(abs(a - b) <= tolerance * max(abs(a), abs(b)) + 1e-13)
    if np.shape(a) != np.shape(b):
        return False
    return bool(np.abs(a - b).max() <= tolerance * max(np.abs(a).max(), np.abs(b).max()) + 1e-13)


def matches(
    answer: Expr, other: Callable[[Point], Value | None], points: Iterable[Point], tolerance: float = 1e-7
) -> bool:
    """Whether the answer is some other function, such as a known mistake, at all the ordinary points."""
    compared = 0
    for point in points:
        if point.style == "wide":
            continue
        try:
            theirs, value = point.value(answer, FLOAT), other(point)
        except Undefined:
            continue
        if value is None:
            continue
        if not close(theirs, value, tolerance):
            return False
        compared += 1
    return compared >= 3
