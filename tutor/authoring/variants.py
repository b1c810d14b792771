"""A variant's name, as it is printed on a sheet and typed back into a file of answers."""

import re
from dataclasses import dataclass

from tutor.authoring.building import build_lesson
from tutor.authoring.problem import Problem
from tutor.kinds.architecture.schema import Architecture
from tutor.kinds.backprop.schema import Backprop
from tutor.kinds.classifier.schema import Classifier
from tutor.kinds.question import Question
from tutor.kinds.sequence import Sequence
from tutor.kinds.spec import DEFAULT_SEED
from tutor.kinds.table.schema import Table
from tutor.kinds.tree.growing import Tree
from tutor.lesson.lesson import Lesson


@dataclass(frozen=True)
class Variant:
    """3 draws what the file leaves to chance, with seed 3. F3 redraws the fixed numbers too."""

    seed: int = DEFAULT_SEED
    fresh: bool = False

    def __str__(self) -> str:
        return f"{'F' * self.fresh}{self.seed}"

    def of(self, problem: Problem) -> Lesson:
        return build_lesson(problem, self.seed, fresh=self.fresh)


def read_variant(text: str) -> Variant:
    """Raises `ValueError`. A spreadsheet may have written 3 as 3.0."""
    match = re.fullmatch(r"(F?)\s*(-?\d{1,19})(?:[.,]0{1,2})?", text.strip().upper() or str(DEFAULT_SEED))
    if match is None:
        raise ValueError(f"The seed “{text[:20]}” is not a whole number, or F and a whole number.")
    return Variant(int(match[2]), bool(match[1]))


def has_same_numbers(one: Lesson, other: Lesson) -> bool:
    pairs = zip(one.parts, other.parts, strict=True)
    return all((a.worked.sheet, a.text, a.data) == (b.worked.sheet, b.text, b.data) for a, b in pairs)


def how_to_vary(problem: Problem, redraw: str) -> str:
    """Advice in Markdown. `redraw` says how to have the fixed numbers redrawn, and is empty if they already are."""
    advice = []
    for spec in (entry.spec for entry in problem.entries):
        if isinstance(spec, Backprop) or (isinstance(spec, Question) and spec.variables):
            advice += ["give a value a range, as in `{random: [1, 3], step: 0.5}`", redraw]
        elif isinstance(spec, Architecture) and not spec.vary:
            advice.append("add `vary: [input, units]`" + (f" and {redraw}" if redraw else ""))
        elif isinstance(spec, Architecture | Classifier | Sequence | Table | Tree):
            advice.append(redraw)
    ways = ", or ".join(way for way in dict.fromkeys(advice) if way)
    return f"To vary them, {ways}." if ways else "There is nothing more to vary in this problem."
