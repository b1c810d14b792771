"""An answer that is one number. Arithmetic is allowed, and names are not."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

import numpy as np

from tutor.algebra.arithmetic import EXACT, FLOAT, floats
from tutor.algebra.errors import FormulaError, TooLarge, Undefined, Unreadable
from tutor.algebra.evaluation import evaluate, evaluate_constant
from tutor.algebra.expressions import Expr, Number, keys_in
from tutor.algebra.figures import is_whole, numeral_latex, rounded
from tutor.algebra.latex import Typeset, typeset
from tutor.algebra.reading import Vocabulary, check_length, read
from tutor.algebra.reading.spelling import respell
from tutor.lesson.answers.base import Answer, Reading
from tutor.lesson.answers.naming import vocabulary_of, without_left_side
from tutor.lesson.judging.carrying import as_shown
from tutor.lesson.judging.numbers import NumberJudge, Written, figures_needed, tolerance
from tutor.lesson.marks import Mark, Verdict, Work
from tutor.lesson.worked import Worked

_NUMERAL = re.compile(r"[-+]?(\d*[.,]?\d*)(?:[eE]([-+]?\d+)|[*·]10\^[({]?([-+]?\d+)[)}]?)?")


def read_number(text: str, vocabulary: Vocabulary) -> tuple[Expr, Written]:
    # On paper, x is the times sign.
    text = re.sub(r"(?<=[\d)])(\s*)[xX](?=\s*\d)", r"\1*", text)
    expr, shape = read(text, vocabulary)
    if keys_in(expr) or shape:
        raise Unreadable("This step wants a number. Arithmetic is fine, but put the values in for the names.")
    value = float(evaluate_constant(expr, EXACT))
    if abs(value) > 1e300:
        raise TooLarge
    return expr, Written(floats(value)[()], _last_digit(text))


def _last_digit(text: str) -> float:
    match = _NUMERAL.fullmatch(respell(text)[0].replace(" ", ""))
    if not match or not re.search(r"\d", match[1]):
        return 0.0
    places = len(re.split("[.,]", match[1] + ".")[1])
    return float(Decimal(1).scaleb(min(int(match[2] or match[3] or 0), 300) - places))


class InNumbers(Answer):
    """What single numbers, tensors and sizes share: a cell to be judged against."""

    cell: str

    def mark(self, reading: Reading, worked: Worked, work: Work) -> Mark:
        return NumberJudge(worked, self.cell, reading.value, work).mark()

    def read_foreseen(self, text: str, worked: Worked) -> Reading:
        """It may be a formula in the problem's names, and then holds for every student's numbers."""
        try:
            return self.read(text, worked)
        except FormulaError:
            expr, _ = read(text, vocabulary_of(worked))
            return Reading("", Written(evaluate(expr, worked.solution.numbers.__getitem__, FLOAT)))

    def same(self, reading: Reading, foreseen: Reading, worked: Worked) -> bool:
        theirs, expected = reading.value.value, foreseen.value.value
        allowed = 2 * tolerance(expected, worked.figures, np.True_)
        return np.shape(theirs) == np.shape(expected) and bool(np.all(np.abs(theirs - expected) <= allowed))

    def record(self, reading: Reading, verdict: Verdict, worked: Worked, work: Work) -> None:
        value = reading.value.value
        fits = np.shape(value) == worked.sheet[self.cell].shape
        key, places = worked.places(self.cell)
        if key != self.cell and fits:
            # The student works on from their few entries, among the others that they were shown.
            value = np.array(as_shown(worked, key))
            value[tuple(np.transpose(places))] = reading.value.value
        work.rounded.pop(key, None)
        work.errors.pop(key, None)
        if fits:
            (work.rounded if verdict == "correct" else work.errors)[key] = value

    def guidance(self, worked: Worked) -> str:
        figures = int(np.max(figures_needed(worked, self.cell)))
        why = ", so that the change shows" if figures > worked.figures else ""
        return f"{figures} significant figures{why}; whole numbers exactly. Arithmetic is fine."

    def model_figures(self, worked: Worked) -> int:
        return int(np.max(figures_needed(worked, self.cell))) + 3


@dataclass(frozen=True)
class NumberAnswer(InNumbers):
    cell: str
    # A count, which can only be a whole number.
    count: bool = False
    kind: Literal["number"] = "number"

    def read(self, text: str, worked: Worked) -> Reading:
        check_length(text)
        truth = float(worked.solution.numbers[self.cell])
        vocabulary = replace(vocabulary_of(worked), thousands=self.count or (is_whole(truth) and abs(truth) >= 1000))
        try:
            expr, written = read_number(without_left_side(text), vocabulary)
        except Undefined as error:
            raise Unreadable(f"That has no value: {error}.") from None
        latex = typeset(expr, Typeset).latex
        result = "" if isinstance(expr, Number) else f" = {numeral_latex(rounded(float(written.value), 7))}"
        return Reading(latex + result, written)

    def model(self, worked: Worked) -> str:
        return rounded(float(worked.solution.numbers[self.cell]), self.model_figures(worked))

    def guidance(self, worked: Worked) -> str:
        return "A whole number. Arithmetic is fine." if self.count else super().guidance(worked)
