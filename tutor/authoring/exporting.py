"""Problems as files to hand out: the variants to print, and each format that they can be printed in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tutor.authoring.fingerprints import fingerprint
from tutor.authoring.problem import Problem
from tutor.authoring.variants import Variant, has_same_numbers
from tutor.drawing.paper.handout import PRINTED_FIGURES, Handout, handout_of
from tutor.drawing.paper.pdf import check_length
from tutor.lesson.lesson import Lesson

MOST_VARIANTS = 300


@dataclass(frozen=True)
class Sheet:
    lesson: Lesson
    variant: Variant

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.lesson)


def variants_to_print(count: int | None, first: int | None, fresh: bool) -> list[Variant]:
    """One sheet is the problem as written, variant 0. A set of them is numbered from 1."""
    start = first if first is not None else int(count is not None or fresh)
    return [Variant(seed, fresh) for seed in range(start, start + (count or 1))]


def sheets_of(problem: Problem, variants: Sequence[Variant], for_pdf: bool) -> list[Sheet]:
    """Raises `ProblemError`, or `PaperError` as soon as the first shows that there are too many for a PDF."""
    sheets = [Sheet(variants[0].of(problem), variants[0])]
    if for_pdf:
        check_length(handouts(sheets, is_key=False), copies=len(variants))
    return sheets + [Sheet(variant.of(problem), variant) for variant in variants[1:]]


def handouts(sheets: Sequence[Sheet], is_key: bool) -> list[Handout]:
    return [handout_of(sheet.lesson, str(sheet.variant), is_key, sheet.fingerprint) for sheet in sheets]


def are_all_alike(sheets: Sequence[Sheet]) -> bool:
    """Whether these variants of one problem, which were meant to differ, have the same numbers."""
    has_numbers = any(part.worked.solution.has_numbers and part.worked.sheet.cells for part in sheets[0].lesson.parts)
    return len(sheets) > 1 and has_numbers and all(has_same_numbers(sheets[0].lesson, each.lesson) for each in sheets)


def unprinted_figures(lesson: Lesson) -> list[str]:
    return sorted({name for part in lesson.parts for name in part.figures} - set(PRINTED_FIGURES))
