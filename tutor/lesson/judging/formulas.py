"""Whether a formula is right."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from tutor.algebra.arithmetic import FLOAT, Value
from tutor.algebra.errors import ShapeError, Undefined
from tutor.algebra.evaluation import evaluate, evaluate_constant
from tutor.algebra.expressions import ONE, Expr, Number, Ref, call, keys_in, walk
from tutor.algebra.figures import is_whole
from tutor.algebra.shapes import describe
from tutor.autodiff.sheet import Cell, Values, given_value, rerun
from tutor.lesson.judging.diagnosis import named
from tutor.lesson.judging.equivalence import close, find_difference, matches
from tutor.lesson.judging.evidence import evidence
from tutor.lesson.judging.points import Point
from tutor.lesson.judging.search import find_mistakes
from tutor.lesson.marks import Mark, StudentWork
from tutor.lesson.worked import WorkedExercise
from tutor.mistakes import Trial


@dataclass
class FormulaJudge:
    worked: WorkedExercise
    key: str
    answer: Expr
    work: StudentWork

    def mark(self) -> Mark:
        """Raises `Undefined` for a formula that has a value nowhere."""
        sheet = self.worked.sheet
        shape, wanted = sheet.shape_of(self.answer), sheet[self.key].shape
        if shape != wanted:
            message = f"Yours is {describe(shape)}, but ${self.label}$ is {describe(wanted)}."
            if self._is_right_once_broadcast():
                name = sheet[self.key].node
                return Mark("invalid", f"{message} To repeat it, multiply it by `ones_like({name})`.")
            return self._diagnosed() or Mark("wrong", message)
        difference = find_difference(sheet, self.key, self.answer, self.worked.probes.points(self.key, self.answer))
        if difference is None:
            return Mark("correct")
        return (
            self._followed()
            or self._numbers_for_symbols()
            or self._diagnosed(difference.point)
            or Mark("wrong", evidence(self.worked, self.key, self.answer, difference))
        )

    def is_right(self) -> bool:
        sheet, points = self.worked.sheet, self.worked.probes.points(self.key, self.answer)
        if sheet.shape_of(self.answer) != sheet[self.key].shape:
            return False
        try:
            return find_difference(sheet, self.key, self.answer, points) is None
        except Undefined:
            return False

    def follows(self) -> bool:
        """Whether it is what the student's earlier wrong formulas lead to."""
        return bool(self.errors) and matches(self.answer, lambda point: self._theirs(point)[self.key], self.points)

    def _is_right_once_broadcast(self) -> bool:
        sheet, cell = self.worked.sheet, self.worked.sheet[self.key]
        repeated = call("multiply", self.answer, call("spread", ONE, Ref(self.key)))
        try:
            fits = cell.role == "gradient" and sheet.shape_of(repeated) == cell.shape
        except ShapeError:
            return False
        return fits and replace(self, answer=repeated).is_right()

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
        if not self.follows():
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
        known: dict[int, Values] = {}

        def values_at(point: Point) -> Values:
            if id(point) not in known:
                known[id(point)] = self._theirs(point)
            return known[id(point)]

        def gives_the_answer(trial: Trial, cells: list[Cell]) -> bool:
            # A wrong formula may use a cell that the right one does not, such as the output's own value.
            used = [key for wrong in trial.swapped.values() for key in keys_in(wrong)]

            def result(point: Point) -> Value | None:
                try:
                    point.values(used, FLOAT)
                    return trial.result(cells, values_at(point), FLOAT)
                except Undefined:
                    return None

            for point, theirs in at_telling_points:
                if (value := result(point)) is not None and not close(theirs, value):
                    return False
            return matches(self.answer, result, self.points)

        # A difference too small for floating point to see would match every trial that changes nothing.
        if matches(self.answer, lambda point: values_at(point)[self.key], chain(telling, self.points)):
            return None
        try:
            at_telling_points = [(point, point.value(self.answer, FLOAT)) for point in telling if point.style != "wide"]
        except Undefined:
            at_telling_points = []
        answered = {*self.work.right_formulas, *self.work.wrong_formulas}
        diagnosis = find_mistakes(self.worked, self.key, answered, gives_the_answer, keys_in(self.answer))
        return named(self.worked, diagnosis, None) if diagnosis else None
