"""When no known mistake gives a wrong formula, show numbers at which it fails, for the student to check."""

import numpy as np

from tutor.algebra.arithmetic import FLOAT, Value
from tutor.algebra.errors import Undefined
from tutor.algebra.expressions import Expr, Ref, keys_in
from tutor.algebra.figures import numeral_latex, rounded
from tutor.algebra.names import name_latex
from tutor.lesson.judging.equivalence import Difference
from tutor.lesson.worked import WorkedExercise

MAX_NAMES = 16
MAX_ENTRIES = 48


def evidence(worked: WorkedExercise, key: str, answer: Expr, difference: Difference) -> str:
    point = difference.point
    try:
        where = _values_of_names(worked, key, answer, difference)
        if difference.undefined:
            return f"{where} yours has no value: {difference.undefined}. A formula has to hold for all values."
        theirs, ours = (np.asarray(point.value(expr, FLOAT)) for expr in (answer, Ref(key)))
    except Undefined:
        return "That is not the same formula: at some numbers it comes out differently."
    at = np.unravel_index(np.argmax(np.abs(theirs - ours)), ours.shape)
    which = f"entry {list(map(int, at))} of yours" if at else "yours"
    opening = f"The shape is right. {where} {which}" if at else f"{where} {which}"
    figures = next((n for n in range(3, 16) if _short(theirs[at], n) != _short(ours[at], n)), None)
    if figures is None:
        return f"{opening} is very near the true value, but not equal to it."
    return f"{opening} comes to ${_short(theirs[at], figures)}$, but it should come to ${_short(ours[at], figures)}$."


def _values_of_names(worked: WorkedExercise, key: str, answer: Expr, difference: Difference) -> str:
    """The names of both formulas, in the sheet's order, so that the list does not spell out the true one."""
    sheet, point = worked.sheet, difference.point
    leaves = [cell.key for cell in sheet.feeding([key]) if cell.given]
    names = {*_names_in_true_formula(worked, key), *keys_in(answer)}
    if len(leaves) <= 4 and not any(sheet[leaf].shape for leaf in leaves):
        names.update(leaves)
    keys = [each for each in sheet.cells if each in names]
    if not keys:
        return "Here,"
    values = point.values(keys, FLOAT)
    if (
        len(keys) > MAX_NAMES
        or sum(np.size(values[each]) for each in keys) > MAX_ENTRIES
        or any(np.ndim(values[each]) > 2 for each in keys)
    ):
        sizes = ", ".join(f"${name_latex(name)} = {size}$" for name, size in point.sizes.items())
        return f"On random numbers with {sizes}," if sizes else "On random numbers,"
    return f"Where {', '.join(f'${worked.notation.label(each)} = {_matrix(values[each])}$' for each in keys)},"


def _names_in_true_formula(worked: WorkedExercise, key: str) -> set[str]:
    """The givens and the named values that the cell is computed from. For an update, the gradient too."""
    sheet, graph = worked.sheet, worked.graph
    if graph is None or sheet[key].role == "update":
        return set(sheet[key].inputs)
    named = {
        each for each, cell in sheet.cells.items() if cell.given or (cell.role == "value" and graph[cell.node].named)
    }
    return {used for cell in sheet.feeding([key], known=named) for used in cell.inputs if used in named}


def _matrix(value: Value) -> str:
    if not np.ndim(value):
        return _short(value)
    rows = np.reshape(value, (len(value), -1))
    return r"\begin{bmatrix}" + r" \\ ".join(" & ".join(map(_short, row)) for row in rows) + r"\end{bmatrix}"


def _short(value: Value, figures: int = 3) -> str:
    return numeral_latex(rounded(float(np.asarray(value)), figures))
