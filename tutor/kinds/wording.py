"""Steps and prose that several kinds write alike."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tutor.algebra.expressions import Expr, keys_in
from tutor.lesson.lesson import Step
from tutor.lesson.notation import display, inline
from tutor.lesson.worked import WorkedExercise


def calculation(worked: WorkedExercise, prompt: str, idea: str, step: Step) -> Step:
    """A step that asks for a cell. Its hints go from the idea, to the rule, to the numbers."""
    notation, formula = worked.notation, worked.sheet.formula(step.cell)
    label, result = notation.label(step.cell), notation.result(step.cell)
    symbols, numbers = notation.symbols(formula), notation.numbers(formula)
    return replace(
        step,
        prompt=prompt,
        label=label,
        hints=tuple(dict.fromkeys((idea, display(label, symbols), display(label, numbers)))),
        graded_hints=hints_short_of_numbers(formula),
        working=f"{idea}\n\n{display(label, symbols, numbers, result)}",
        summary=inline(label, result),
    )


def hints_short_of_numbers(formula: Expr) -> int:
    """Of the idea, the formula and the formula in numbers. Arithmetic is an answer, and so is a constant formula."""
    return 2 if keys_in(formula) else 1


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """In Markdown. The cells are Markdown too."""
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, ["---"] * len(header), *rows))


def as_maths(words: str) -> str:
    """Someone's own words, as LaTeX that can only be text."""
    return r"\text{" + re.sub(r"[^\w .,:;=<>≤()/+?!-]|_", " ", words) + "}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
