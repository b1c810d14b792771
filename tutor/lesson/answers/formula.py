"""An answer in symbols."""

from dataclasses import dataclass
from typing import Literal

from tutor.algebra.arithmetic import FLOAT
from tutor.algebra.errors import Unreadable
from tutor.algebra.expressions import Call, Expr, Number, Ref, call, combine, keys_in, number, rebuild, size
from tutor.algebra.operations import row_of
from tutor.algebra.reading import check_length, read
from tutor.engine.solution import work_of
from tutor.lesson.answers.base import Answer, Reading
from tutor.lesson.answers.naming import vocabulary_of, with_plain_names, without_left_side
from tutor.lesson.judging.equivalence import matches
from tutor.lesson.judging.formulas import FormulaJudge
from tutor.lesson.marks import Mark, Verdict, Work
from tutor.lesson.worked import Worked

_ARITHMETIC = ("add", "subtract", "multiply", "divide", "negate", "power")
MOST_SYMBOLS = 5_000
MOST_WORK = 300_000_000


@dataclass(frozen=True)
class FormulaAnswer(Answer):
    cell: str
    # The formula that the solution shows. Where there is none, the textbook form of the cell.
    shown: Expr | None = None
    # If there are any, the only names, functions and expressions that the answer may be built from.
    form: tuple[Expr, ...] = ()
    form_text: str = ""
    kind: Literal["formula"] = "formula"

    def read(self, text: str, worked: Worked) -> Reading:
        check_length(text)
        sheet, cell = worked.sheet, worked.sheet[self.cell]
        expr, _ = read(
            without_left_side(with_plain_names(text, worked)), vocabulary_of(worked, reduced=cell.role == "update")
        )
        shapes = any(each.shape for each in sheet.cells.values())
        if size(expr) > MOST_SYMBOLS or "loss" in keys_in(expr) or (shapes and work_of(expr, sheet) > MOST_WORK):
            raise Unreadable("This cannot be worked out from the problem's values. Look for a shorter way to write it.")
        for used in map(sheet.__getitem__, keys_in(expr)):
            if cell.inputs != ["upstream"] and (used.key == self.cell or (cell.name and used.name == cell.name)):
                raise Unreadable("That restates the question. Say what it equals.")
            if cell.role == "local" and used.role != "value":
                raise Unreadable("Write this gate's derivative from forward values, without other derivatives.")
        return Reading(worked.notation.symbols(expr), expr)

    def mark(self, reading: Reading, worked: Worked, work: Work) -> Mark:
        key, expr = self._over_rows(reading.value, worked)
        mark = FormulaJudge(worked, key, expr, work).mark()
        if mark.verdict == "correct" and self.form and not _built_from(reading.value, self.form):
            return Mark("invalid", f"That has the right value. Now write it from {self.form_text} alone.")
        return mark

    def same(self, reading: Reading, foreseen: Reading, worked: Worked) -> bool:
        points = list(worked.probes.points(self.cell, reading.value))
        return matches(reading.value, lambda point: point.value(foreseen.value, FLOAT), points)

    def formula(self, worked: Worked) -> Expr:
        return worked.textbook.in_full(self.cell) if self.shown is None else self.shown

    def model(self, worked: Worked) -> str:
        return worked.notation.source(self.formula(worked))

    def guidance(self, worked: Worked) -> str:
        if self.form:
            return f"A formula, from {self.form_text} alone."
        if any(cell.shape for cell in worked.sheet.cells.values()):
            return "A formula. Type `W^T` for a transpose, `W x` for a matrix product, `*` for entry by entry."
        return "A formula, as you would write it on paper."

    def record(self, reading: Reading, verdict: Verdict, worked: Worked, work: Work) -> None:
        key, expr = self._over_rows(reading.value, worked)
        work.wrong_formulas.pop(key, None)
        work.right_formulas.discard(key)
        if verdict == "correct":
            work.right_formulas.add(key)
        elif worked.sheet.shape_of(expr) == worked.sheet[key].shape:
            work.wrong_formulas[key] = expr

    def _over_rows(self, expr: Expr, worked: Worked) -> tuple[str, Expr]:
        """With several rows of data, a sum or mean of one row's scalar runs over the rows, and is about them all."""
        first, suffixes = worked.first_pass, worked.plan.suffixes(1)

        def in_row(part: Expr, suffix: str) -> Expr:
            return rebuild(part, lambda ref: Ref(ref.key.replace(first, suffix)) if isinstance(ref, Ref) else ref)

        def expand(part: Expr) -> Expr:
            if not isinstance(part, Call) or part.op not in ("sum", "mean") or worked.sheet.shape_of(part.args[0]):
                return part
            if size(part) * len(suffixes) > MOST_SYMBOLS:
                raise Unreadable("Written out for every row, this is too long to check. Give one row's formula.")
            total = combine("add", *(in_row(part.args[0], suffix) for suffix in suffixes))
            return total if part.op == "sum" else call("divide", total, number(len(suffixes)))

        expanded = rebuild(expr, expand) if worked.plan.rows else expr
        whole = self.cell.removesuffix(first)
        return (whole if expanded != expr and whole in worked.sheet else self.cell), expanded


def _built_from(expr: Expr, allowed: tuple[Expr, ...]) -> bool:
    """A bare function, allowed on anything, is listed as a call with no arguments."""
    if isinstance(expr, Number) or expr in allowed:
        return True
    if isinstance(expr, Ref):
        return False
    usable = row_of(expr).name in _ARITHMETIC or expr.on() in allowed
    return usable and all(_built_from(arg, allowed) for arg in expr.args)
