"""An answer that is a formula with parameters, and a setting of them for each of some functions.

It is marked by putting each setting in, so every family that works is right.
"""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tutor.algebra.arithmetic import FLOAT, Value
from tutor.algebra.errors import Undefined, Unreadable
from tutor.algebra.evaluation import evaluate
from tutor.algebra.expressions import Expr, Ref
from tutor.algebra.latex import Typeset, typeset
from tutor.algebra.names import name_latex
from tutor.algebra.reading.formulas import check_length, read
from tutor.algebra.reading.vocabulary import Vocabulary
from tutor.lesson.answers.base import Answer, Reading
from tutor.lesson.answers.number import read_number
from tutor.lesson.marks import Mark, StudentWork
from tutor.lesson.worked import WorkedExercise

# Uneven, so that no periodic function or kink can hide between them.
POINTS = np.random.default_rng(0).uniform(-8, 8, 60)


def read_function(text: str, parameters: tuple[str, ...] = ()) -> Expr:
    """A formula in x. A parameter called beta1 may also be typed as b1."""
    short = {name.replace("beta", "b"): name for name in parameters}
    names: dict[str, Expr] = {typed: Ref(name) for typed, name in short.items()}
    expr, shape = read(text, Vocabulary(names | {name: Ref(name) for name in ("x", *parameters)}))
    if shape:
        raise Unreadable("This has to give one number for each x.")
    return expr


def function_latex(expr: Expr) -> str:
    return typeset(expr, lambda key: Typeset(name_latex(key))).latex


def heights(expr: Expr, xs: Value, settings: dict[str, Value] | None = None) -> Value:
    """NaN wherever the function has no value."""

    def at(x: float) -> float:
        try:
            return float(evaluate(expr, {**(settings or {}), "x": np.float64(x)}.__getitem__, FLOAT))
        except Undefined:
            return np.nan

    return np.array([at(x) for x in xs])


@dataclass(frozen=True)
class FamilyAnswer(Answer):
    parameters: tuple[str, ...]
    members: tuple[Expr, ...]
    # One answer that works.
    example: str
    kind: Literal["family"] = "family"

    @property
    def member_latex(self) -> list[str]:
        return [function_latex(member) for member in self.members]

    @property
    def parameter_latex(self) -> str:
        return ", ".join(map(name_latex, self.parameters))

    def read(self, text: str, worked: WorkedExercise) -> Reading:
        check_length(text)
        formula, *rows = re.split(r"[\t;\n]", re.sub(r"^\s*f\s*(\([^()=]*\))?\s*=", "", text).strip("\n;"))
        family = read_function(formula, self.parameters)
        if len(rows) != len(self.members) or not all(map(str.strip, rows)):
            raise Unreadable(f"After the formula, give a setting for each of the {len(self.members)} functions.")
        return Reading(function_latex(family), (family, [self._setting(row) for row in rows]))

    def _setting(self, text: str) -> dict[str, Value]:
        entries = re.sub(r"^\((.*,.*)\)$", r"\1", text.strip()).split(",")
        if len(entries) != len(self.parameters) or "=" in text:
            raise Unreadable(f"A setting is just the values of {', '.join(self.parameters)}, in order, with commas.")
        values = (read_number(entry, Vocabulary())[1].value for entry in entries)
        return dict(zip(self.parameters, values, strict=True))

    def mark(self, reading: Reading, worked: WorkedExercise, work: StudentWork) -> Mark:
        family, settings = reading.value
        rough = False
        for member, setting in zip(self.members, settings, strict=True):
            wanted = heights(member, POINTS)
            xs, wanted = POINTS[np.isfinite(wanted)], wanted[np.isfinite(wanted)]
            got = heights(family, xs, setting)
            errors = np.nan_to_num(np.abs(got - wanted) / (1 + np.abs(wanted)), nan=np.inf)
            if errors.max() > 0.02:
                n = int(np.argmax(errors > 0.02))
                theirs = f"gives ${got[n]:.4g}$" if np.isfinite(got[n]) else "has no value"
                return Mark(
                    "wrong",
                    f"Your setting for ${function_latex(member)}$ does not give it. "
                    f"At $x = {xs[n]:.4g}$ your family {theirs}, and the function is ${wanted[n]:.4g}$.",
                )
            rough |= errors.max() > 1e-9
        if rough:
            return Mark("invalid", "That is very near, but it has to be exact. Write settings as fractions or roots.")
        return Mark("correct")

    def model(self, worked: WorkedExercise) -> str:
        return self.example

    def guidance(self, worked: WorkedExercise) -> str:
        names = ", ".join(f"`{name}`" for name in ("x", *self.parameters))
        return f"A formula in {names}. Then, for each function, the parameters' values with commas between them."
