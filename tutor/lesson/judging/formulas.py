"""Whether a formula is right."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from tutor.algebra.arithmetic import FLOAT, Value
from tutor.algebra.errors import Undefined
from tutor.algebra.evaluation import evaluate, evaluate_constant
from tutor.algebra.expressions import Expr, Number, Ref, keys_in, walk
from tutor.algebra.figures import is_whole, numeral_latex, rounded
from tutor.algebra.names import name_latex
from tutor.algebra.shapes import describe
from tutor.engine.sheet import Cell, Values, given_value, rerun
from tutor.lesson.judging.diagnosis import named, suspects
from tutor.lesson.judging.equivalence import Difference, close, find_difference, matches
from tutor.lesson.judging.points import Point
from tutor.lesson.marks import Mark, Work
from tutor.lesson.worked import Worked
from tutor.mistakes import Trial, trials


@dataclass
class FormulaJudge:
    worked: Worked
    key: str
    answer: Expr
    work: Work

    def mark(self) -> Mark:
        """Raises `Undefined` for a formula that has a value nowhere."""
        sheet = self.worked.sheet
        shape, wanted = sheet.shape_of(self.answer), sheet[self.key].shape
        if shape != wanted:
            message = f"Yours is {describe(shape)}, but ${self.label}$ is {describe(wanted)}."
            return self._diagnosed() or Mark("wrong", message)
        difference = find_difference(sheet, self.key, self.answer, self.worked.probes.points(self.key, self.answer))
        if difference is None:
            return Mark("correct")
        return (
            self._followed()
            or self._numbers_for_symbols()
            or self._diagnosed(difference.point)
            or Mark("wrong", self._evidence(difference))
        )

    @property
    def label(self) -> str:
        return self.worked.notation.label(self.key)

    @property
    def points(self) -> Iterator[Point]:
        return self.worked.probes.points(self.key, Ref(self.key))

    @cached_property
    def feeding(self) -> list[Cell]:
        return self.worked.sheet.feeding([self.key])

    @cached_property
    def errors(self) -> dict[str, Expr]:
        earlier = self.work.wrong_formulas
        return {cell.key: earlier[cell.key] for cell in self.feeding[:-1] if cell.key in earlier}

    def _theirs(self, point: Point) -> Values:
        """The sheet at a point, with the student's earlier wrong formulas in place of the right ones."""
        values = point.values([self.key, *(key for error in self.errors.values() for key in keys_in(error))], FLOAT)
        for key, error in self.errors.items():
            held = {key: evaluate(error, values.__getitem__, FLOAT)}
            values = rerun(self.feeding, values, FLOAT, held)
        return values

    def _followed(self) -> Mark | None:
        if not self.errors or not matches(self.answer, lambda point: self._theirs(point)[self.key], self.points):
            return None
        origin = f"your formula for ${self.worked.notation.label(list(self.errors)[-1])}$"
        is_one_guess = not keys_in(self.answer) and list(self.work.wrong_formulas.values()).count(self.answer) > 1
        if is_one_guess or matches(self.answer, lambda point: 0 * point.value(self.answer, FLOAT), self.points):
            return Mark("wrong", f"This follows from {origin}, but that error left nothing to work out here.")
        return Mark("follows", f"This is not the true formula, but it follows correctly from {origin}.")

    def _numbers_for_symbols(self) -> Mark | None:
        """The right idea in a form that cannot be marked right. It is sent back at no cost."""
        solution, sheet = self.worked.solution, self.worked.sheet
        if not keys_in(self.answer) and solution.has_numbers and not sheet[self.key].shape and self.worked.graph:
            value = float(evaluate_constant(self.answer, FLOAT))
            if not is_whole(value) and close(value, solution.numbers[self.key], 5e-3):
                return Mark(
                    "invalid", "That is its value at this problem's numbers. Give a formula that holds for any."
                )
        settings = {
            cell.key: given_value(cell, FLOAT)
            for cell in self.feeding
            if cell.role == "setting" and cell.given and cell.given.numbers and cell.key not in keys_in(self.answer)
        }

        def with_settings(point: Point) -> Value:
            return rerun(self.feeding, point.values([self.key], FLOAT), FLOAT, settings)[self.key]

        if settings and matches(self.answer, with_settings, self.points):
            names = ", ".join(f"{sheet[key].name} for ${self.worked.notation.label(key)}$" for key in settings)
            return Mark("invalid", f"Right for these settings, but keep them as symbols: type {names}.")
        ours = {part for cell in self.feeding for part in walk(sheet.formula(cell.key)) if isinstance(part, Number)}
        decimals = any(
            isinstance(part, Number) and part.value.denominator >= 50 and part not in ours for part in walk(self.answer)
        )
        if decimals and matches(self.answer, lambda point: point.value(Ref(self.key), FLOAT), self.points, 2e-3):
            return Mark("invalid", "A formula has to be exact. Write its constants as fractions or logs, not rounded.")
        return None

    def _diagnosed(self, *telling: Point) -> Mark | None:
        """Most trials fail at once at a `telling` point, where the answer is known to be wrong."""
        sheet = self.worked.sheet
        cells = suspects(sheet, self.key, {*self.work.right_formulas, *self.work.wrong_formulas})
        known: dict[int, Values] = {}

        def values_at(point: Point) -> Values:
            if id(point) not in known:
                # A wrong formula may use a cell that the right one does not, such as the output's own value.
                point.values(used, FLOAT)
                known[id(point)] = self._theirs(point)
            return known[id(point)]

        def gives_the_answer(trial: Trial) -> bool:
            return matches(
                self.answer, lambda point: trial.result(cells, values_at(point), FLOAT), chain(telling, self.points)
            )

        candidates = list(trials(sheet, cells, asked=sheet[self.key])) if cells else []
        used = {key for trial in candidates for wrong in trial.swapped.values() for key in keys_in(wrong)}
        # A difference too small for floating point to see would match every trial that changes nothing.
        if not candidates or matches(
            self.answer, lambda point: values_at(point)[self.key], chain(telling, self.points)
        ):
            return None
        found = list(filter(gives_the_answer, candidates))
        return named(self.worked, found, cells, None) if found else None

    def _evidence(self, difference: Difference) -> str:
        """No cause is known, so show a place where the formula fails."""
        point, sheet, notation = difference.point, self.worked.sheet, self.worked.notation
        leaves = [cell.key for cell in self.feeding if cell.given]
        used = keys_in(self.answer)
        keys = list(dict.fromkeys([*leaves, *used])) if len(leaves) <= 4 or not used else used
        if sheet[self.key].shape or any(sheet[key].shape for key in keys):
            return self._entry_evidence(difference)
        try:
            values = point.values([self.key, *keys], FLOAT)
            where = ", ".join(f"${notation.label(key)} = {_short(values[key])}$" for key in keys[:8])
            opening = f"Where {where}, yours" if where else "Yours"
            if difference.undefined:
                return f"{opening} has no value: {difference.undefined}. A formula has to hold for all values."
            theirs, ours = point.value(self.answer, FLOAT), values[self.key]
        except Undefined:
            return "That is not the same formula: at some numbers it comes out differently."
        figures = next((n for n in range(3, 16) if _short(theirs, n) != _short(ours, n)), None)
        if figures is None:
            return f"{opening} is very near the true value, but not equal to it."
        return f"{opening} comes to ${_short(theirs, figures)}$, but it should come to ${_short(ours, figures)}$."

    def _entry_evidence(self, difference: Difference) -> str:
        point = difference.point
        sizes = ", ".join(f"${name_latex(name)} = {size}$" for name, size in point.sizes.items())
        opening = f"The shape is right. But on random numbers{f' with {sizes}' * bool(sizes)}"
        try:
            theirs, ours = (np.asarray(point.value(expr, FLOAT)) for expr in (self.answer, Ref(self.key)))
        except Undefined as error:
            return f"{opening}, yours has no value: {difference.undefined or error}."
        at = np.unravel_index(np.argmax(np.abs(theirs - ours)), ours.shape)
        which = f"entry {list(map(int, at))} of yours" if at else "yours"
        return (
            f"{opening}, {which} comes to ${_short(theirs[at], 4)}$, where it should come to ${_short(ours[at], 4)}$."
        )


def _short(value: Value, figures: int = 3) -> str:
    return numeral_latex(rounded(float(np.asarray(value)), figures))
