"""What the editor shows beside the text: its errors, and one variant with everything given away."""

from dataclasses import dataclass
from functools import cached_property

from tutor.authoring.checking import Report, check_file
from tutor.authoring.document import Message, ProblemError
from tutor.authoring.variants import Variant, has_same_numbers, how_to_vary
from tutor.lesson.lesson import Lesson, Part, stage_title
from tutor.web.views.figure import Figure
from tutor.web.views.grids import Grid, grid

MAX_STEPS_SHOWN = 120


@dataclass
class Preview:
    report: Report
    variant: Variant
    stage_title = staticmethod(stage_title)

    @classmethod
    def of(cls, text: str, variant: Variant) -> "Preview":
        """Quick enough to keep up with typing, since it leaves the other variants for later."""
        return cls(check_file(text.encode(), "draft", variants=0), variant)

    @cached_property
    def _built(self) -> Lesson | ProblemError | None:
        if self.report.problem is None or self.variant == Variant():
            return self.report.lesson
        try:
            return self.variant.of(self.report.problem)
        except ProblemError as error:
            return error

    @property
    def lesson(self) -> Lesson | None:
        return self._built if isinstance(self._built, Lesson) else None

    @property
    def variant_errors(self) -> list[Message]:
        return self._built.messages if isinstance(self._built, ProblemError) else []

    @property
    def repeats_the_first(self) -> bool:
        usual, shown = self.report.lesson, self.lesson
        return usual is not None and shown is not None and shown is not usual and has_same_numbers(usual, shown)

    @property
    def variation_advice(self) -> str:
        assert self.report.problem is not None
        return how_to_vary(self.report.problem, redraw="" if self.variant.fresh else "tick “Redraw fixed numbers”")

    def figure(self, part: Part) -> Figure:
        return Figure(part, set(part.worked.sheet.cells), part.worked.first_pass)

    def grids(self, figure: Figure) -> list[Grid]:
        return [grid(figure.part.worked, key, known=True) for key in figure.statement.tensors[:12]]

    @property
    def max_steps(self) -> int:
        return MAX_STEPS_SHOWN
