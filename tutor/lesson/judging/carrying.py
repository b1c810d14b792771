"""The values that a student may fairly reach for a cell, from the numbers that they wrote or were shown before it."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import prod

import numpy as np

from tutor.algebra.arithmetic import FLOAT, Value, floats
from tutor.algebra.errors import FormulaError
from tutor.algebra.evaluation import evaluate
from tutor.algebra.shapes import entries
from tutor.engine.sheet import Cell, Values, rerun
from tutor.lesson.marks import Work
from tutor.lesson.worked import Worked

MOST_COMBINATIONS = 36
MOST_SHOWN_ENTRIES = 400


def their_values(worked: Worked, key: str, work: Work, errors: Mapping[str, Value]) -> Values:
    """The sheet as the student has it: their own numbers where they gave some, and the rest computed from those."""
    held = {each: value for each, value in {**work.rounded, **errors}.items() if each != key}
    try:
        return rerun(worked.sheet.feeding([key]), worked.solution.numbers, FLOAT, held)
    except FormulaError:
        return worked.solution.numbers


def fair_values(worked: Worked, key: str, work: Work, errors: Mapping[str, Value]) -> list[Value]:
    """At each earlier cell a student may carry on with what they typed, what the page shows, or their calculator's
    full value. That is too many ways to list, so each cell keeps its first way and its two extremes."""
    truth = worked.solution.numbers
    ways: dict[str, list[Value]] = {}
    for cell in worked.sheet.feeding([key]):
        if cell.key in errors and cell.key != key:
            ways[cell.key] = [errors[cell.key]]
            continue
        carried = list(_computed(cell, ways, truth)) if ways.keys() & set(cell.inputs) else [truth[cell.key]]
        if cell.key == key:
            return carried
        written = [work.rounded[cell.key]] if cell.key in work.rounded else []
        if cell.key in work.shown and entries(cell.shape) <= MOST_SHOWN_ENTRIES:
            written.append(_as_shown(worked, cell))
        extremes = [extreme(carried, key=np.sum) for extreme in (min, max) if carried]
        distinct = list({floats(way).tobytes(): way for way in (*written, *carried[:1], *extremes)}.values())
        if len(distinct) != 1 or np.any(distinct[0] != truth[cell.key]):
            ways[cell.key] = distinct
    raise AssertionError("A cell is the last of those that feed it.")


def _computed(cell: Cell, ways: Mapping[str, list[Value]], truth: Values) -> Iterator[Value]:
    assert cell.formula is not None
    choices = [ways.get(key, [truth[key]]) for key in cell.inputs]
    if not all(choices):
        return
    combinations: Iterator[tuple[Value, ...]] = product(*choices)
    if prod(map(len, choices)) > MOST_COMBINATIONS:
        # Everything as typed, as shown, and so on; then everything at its lowest, and at its highest.
        alike = [tuple(choice[min(n, len(choice) - 1)] for choice in choices) for n in range(5)]
        combinations = iter([*alike, *(tuple(end(choice, key=np.sum) for choice in choices) for end in (min, max))])
    for combination in combinations:
        try:
            yield evaluate(cell.formula, dict(zip(cell.inputs, combination, strict=True)).__getitem__, FLOAT)
        except FormulaError:
            continue


def _as_shown(worked: Worked, cell: Cell) -> Value:
    shape = np.shape(worked.solution.numbers[cell.key])
    return floats([Fraction(worked.notation.text(cell.key, at)) for at in np.ndindex(shape)]).reshape(shape)[()]
