"""The class view: a problem's own graph, coloured by where students fail."""

from dataclasses import dataclass, field
from functools import cached_property

from tutor.attempts.grading import ANTICIPATED
from tutor.attempts.session import step_numbers
from tutor.classes.insight import Insight, StepRecord
from tutor.drawing.graph import EdgeShape
from tutor.lesson.answers import ChoiceAnswer, PathsAnswer
from tutor.lesson.lesson import Lesson, Part, PlacedStep
from tutor.lesson.marks import literal
from tutor.mistakes import TITLES
from tutor.solver.labels import node_latex, scope_title
from tutor.web.views.figure import Figure

# A share of students below the first of these is heat 0, and one at or above the last is heat 3.
BANDS = (0.1, 0.25, 0.5)
MAX_STEPS, MAX_MISTAKES, MAX_UNMATCHED_STEPS = 5, 12, 12
_FORMS = {"number": "as a number", "tensor": "in numbers", "formula": "as a formula"}


def heat(rate: float) -> str:
    return f"heat-{sum(rate >= band for band in BANDS)}"


def _spot(placed: PlacedStep) -> tuple[str, str] | None:
    """The node or edge that a step is about, and which of its numbers: its value, gradient or update."""
    step, worked = placed.step, placed.part.worked
    if isinstance(step.answer, PathsAnswer):
        return step.answer.start, "gradient"
    if step.cell not in worked.sheet or not step.focus:
        return None
    cell = worked.sheet[step.cell]
    edges = [place for place in step.focus if ">" in place]
    if cell.role == "local" and len(edges) == 1:
        return edges[0], "gradient"
    slot = "update" if step.stage == "update" else "value" if cell.role == "value" else "gradient"
    return step.focus[0], slot


@dataclass
class HeatFigure(Figure):
    """In place of each number, the share of students who failed at the hardest step that asks about it."""

    rates: dict[tuple[str, str], float] = field(default_factory=dict)
    is_heat_map = True

    def worst(self, place: str) -> float | None:
        return max((rate for (where, _), rate in self.rates.items() if where == place), default=None)

    def state(self, place: str) -> str:
        return "" if (rate := self.worst(place)) is None else heat(rate)

    def _percent(self, place: str, slot: str) -> str:
        return f"{self.rates[place, slot]:.0%}" if (place, slot) in self.rates else ""

    def value(self, name: str) -> str:
        return self._percent(name, "value")

    def has_value(self, name: str) -> bool:
        return True

    def gradient(self, name: str) -> str:
        return self._percent(name, "gradient")

    def updated(self, name: str) -> str:
        return self._percent(name, "update")

    def local(self, edge: EdgeShape) -> str:
        return self._percent(f"{edge.source}>{edge.target}", "gradient")

    @property
    def title(self) -> str:
        return ""

    @property
    def crowded(self) -> bool:
        return False


@dataclass
class HeatPage:
    lesson: Lesson
    mode: str
    insight: Insight
    heat = staticmethod(heat)
    max_mistakes, max_unmatched_steps = MAX_MISTAKES, MAX_UNMATCHED_STEPS

    @cached_property
    def numbers(self) -> dict[str, str]:
        word = "Question" if self.mode == "exam" else "Step"
        return {key: f"{word} {number}" for key, number in step_numbers(self.lesson, self.mode).items()}

    @cached_property
    def figures(self) -> list[HeatFigure]:
        drawn = (part for part in self.lesson.parts if {"graph", "volumes"} & set(part.figures))
        return [figure for figure in map(self._figure, drawn) if figure.rates]

    def _figure(self, part: Part) -> HeatFigure:
        rates: dict[tuple[str, str], float] = {}
        for record in self.insight.steps.values():
            if record.placed and record.placed.part is part and (spot := _spot(record.placed)):
                rates[spot] = max(rates.get(spot, 0), record.rate)
        return HeatFigure(part, set(part.worked.sheet.cells), part.worked.first_pass, rates=rates)

    @property
    def hardest(self) -> list[StepRecord]:
        failed = (record for record in self.insight.steps.values() if record.failed)
        return sorted(failed, key=lambda record: (-record.failed, -record.rate))[:MAX_STEPS]

    def is_choice(self, key: str) -> bool:
        return key in self.lesson.by_key and isinstance(self.lesson.by_key[key].step.answer, ChoiceAnswer)

    @staticmethod
    def asks(placed: PlacedStep) -> str:
        """A step in a few words of Markdown."""
        step, scope = placed.step, scope_title(placed.step.cell)
        if isinstance(step.answer, PathsAnswer) and placed.part.worked.graph:
            what = f"The paths from ${node_latex(placed.part.worked.graph, step.answer.start)}$"
        elif step.label and step.answer and step.answer.kind in _FORMS and placed.part.worked.graph:
            what = f"${step.label}$, {_FORMS[step.answer.kind]}"
        else:
            what = (step.prompt or placed.part.text or placed.part.title).strip().split("\n\n")[0]
        where = ", ".join(filter(None, (placed.part.title, scope)))
        return what + (f" ({literal(where)})" if where else "")

    @staticmethod
    def title(mistake: str) -> str:
        return (
            f"Your anticipated answer, {mistake.removeprefix(ANTICIPATED)}"
            if mistake.startswith(ANTICIPATED)
            else TITLES[mistake]
        )
