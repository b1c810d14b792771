"""A variant's name, as it is printed on a sheet and typed back into a file of answers."""

import re
from dataclasses import dataclass

from tutor.authoring.building import build_lesson
from tutor.authoring.problem import Problem
from tutor.kinds.spec import DEFAULT_SEED
from tutor.lesson.lesson import Lesson


@dataclass(frozen=True)
class Variant:
    """3 draws what the file leaves to chance, with seed 3. F3 redraws the fixed numbers too."""

    seed: int = DEFAULT_SEED
    fresh: bool = False

    def __str__(self) -> str:
        return f"{'F' * self.fresh}{self.seed}"

    def of(self, problem: Problem) -> Lesson:
        return build_lesson(problem, self.seed, self.fresh)


def read_variant(text: str) -> Variant:
    """Raises `ValueError`. A spreadsheet may have written 3 as 3.0."""
    match = re.fullmatch(r"(F?)\s*(-?\d{1,19})(?:[.,]0{1,2})?", text.strip().upper() or str(DEFAULT_SEED))
    if match is None:
        raise ValueError(f"The seed “{text[:20]}” is not a whole number, or F and a whole number.")
    return Variant(int(match[2]), bool(match[1]))


def has_same_numbers(one: Lesson, other: Lesson) -> bool:
    pairs = zip(one.parts, other.parts, strict=True)
    return all((a.worked.sheet, a.text, a.data) == (b.worked.sheet, b.text, b.data) for a, b in pairs)
