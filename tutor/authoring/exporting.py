"""Problems as files to hand out: the variants to print, and each format that they can be printed in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from tutor.authoring.fingerprints import fingerprint
from tutor.authoring.problem import Problem
from tutor.authoring.variants import Variant, has_same_numbers
from tutor.drawing.paper.handout import Handout, handout_of
from tutor.drawing.paper.pdf import check_length
from tutor.lesson.lesson import Lesson

MAX_VARIANTS = 300
# How long to look for numbers that differ.
DRAWS_PER_SHEET = 8
MAX_DRAWS_IN_VAIN = 60


@dataclass(frozen=True)
class Worksheet:
    lesson: Lesson
    variant: Variant
    is_repeat: bool = False

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.lesson)


def first_variant(count: int | None, seed: int | None, *, fresh: bool) -> Variant:
    """One sheet is the problem as written, variant 0. A set of them is numbered from 1."""
    return Variant(seed if seed is not None else int(count is not None or fresh), fresh)


def sheets_of(problem: Problem, first: Variant, count: int, *, for_pdf: bool) -> list[Worksheet]:
    """A variant that repeats an earlier one's numbers is skipped, unless there are too few others.

    Raises `ProblemError`, or `PaperError` as soon as the first shows that there are too many for a PDF.
    """
    distinct = [Worksheet(first.of(problem), first)]
    if for_pdf:
        check_length(handouts(distinct, is_key=False), copies=count)
    repeats: list[Worksheet] = []
    variant = first
    while len(distinct) < count:
        # The more that have been found, the longer the next one takes to turn up.
        patience = min(DRAWS_PER_SHEET * len(distinct), MAX_DRAWS_IN_VAIN)
        if variant.seed - distinct[-1].variant.seed >= patience and len(distinct) + len(repeats) >= count:
            break
        variant = replace(variant, seed=variant.seed + 1)
        lesson = variant.of(problem)
        if any(has_same_numbers(lesson, sheet.lesson) for sheet in distinct):
            repeats.append(Worksheet(lesson, variant, is_repeat=True))
        else:
            distinct.append(Worksheet(lesson, variant))
    return sorted([*distinct, *repeats][:count], key=lambda sheet: sheet.variant.seed)


def handouts(sheets: Sequence[Worksheet], *, is_key: bool) -> list[Handout]:
    return [
        handout_of(sheet.lesson, str(sheet.variant), is_key=is_key, fingerprint=sheet.fingerprint) for sheet in sheets
    ]


def count_repeats(sheets: Sequence[Worksheet]) -> int:
    """How many have the same numbers as another before them. None do in a problem with no numbers."""
    has_numbers = any(part.worked.solution.has_numbers and part.worked.sheet.cells for part in sheets[0].lesson.parts)
    return sum(sheet.is_repeat for sheet in sheets) if has_numbers else 0
