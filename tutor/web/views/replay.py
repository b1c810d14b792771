"""One student's attempt at one of its steps, with everything that they did there."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from tutor.attempts.grading import Markbook, in_words
from tutor.attempts.progress import StepStatus, mark_of
from tutor.classes.assigned import AssignedSession
from tutor.lesson.lesson import PlacedStep, stage_title
from tutor.lesson.marks import Mark
from tutor.store.late_answers import LateAnswer, LateAnswerStore
from tutor.store.tables import Response
from tutor.store.work import Move, text_digest
from tutor.web.views.figure import Figure
from tutor.web.views.grids import Grid, grid


@dataclass(frozen=True)
class Event:
    response: Response
    mark: Mark | None
    # Which hint it was, from 1.
    hint: int
    # False for one that came from another tab when the step was over.
    counted: bool


@dataclass
class ReplayPage:
    session: AssignedSession
    key: str
    in_words = staticmethod(in_words)
    text_digest = staticmethod(text_digest)

    @property
    def book(self) -> Markbook:
        return self.session.markbook

    @cached_property
    def placed(self) -> PlacedStep:
        """The step that was asked for, or else the first that needs a person, or else the very first."""
        asked = self.book.asked
        named = (placed for placed in asked if placed.key == self.key)
        return next(named, None) or next(filter(self.book.needs_review, asked), asked[0])

    @property
    def position(self) -> int:
        return next(n for n, placed in enumerate(self.book.asked) if placed is self.placed)

    @property
    def numbers(self) -> dict[str, int]:
        return self.session.step_numbers

    @property
    def stages(self) -> list[tuple[str, list[PlacedStep]]]:
        groups = groupby(self.book.asked, lambda placed: (placed.part.id, placed.step.stage))
        return [(stage_title(stage), list(steps)) for (_, stage), steps in groups]

    def state(self, placed: PlacedStep) -> str:
        status, share = self.session.progress[placed], self.book.share(placed)
        if self.book.needs_review(placed):
            return "review"
        if share:
            return "full" if share == 1 else "part"
        return "none" if status.done or status.wrong or placed.key in self.book.overridden else "ahead"

    @cached_property
    def events(self) -> list[Event]:
        status, rules, events = StepStatus(), self.session.rules, []
        for response in self.session.store.responses(self.session.attempt.id):
            if response.step == self.placed.key:
                counted, move = not status.done, Move.of(response)
                status.add(move, rules.tries_at(self.placed.step), shows_steps=rules.shows_steps)
                events.append(Event(response, mark_of(move) if move.verdict else None, status.hints, counted))
        return events

    @cached_property
    def late(self) -> list[tuple[PlacedStep, LateAnswer]]:
        late = LateAnswerStore(self.session.store.database).of(self.session.attempt.id)
        return [(placed, late[placed.key]) for placed in self.book.asked if placed.key in late]

    @property
    def unsent(self) -> str:
        """What was typed and never checked."""
        draft = self.session.drafts.get(self.placed.key, "")
        return "" if any(event.response.text == draft for event in self.events) else draft.strip()

    @cached_property
    def figure(self) -> Figure:
        part, step = self.placed.part, self.placed.step
        errors = {place for event in self.events if event.mark for place in event.mark.places}
        return Figure(part, set(part.worked.sheet.cells), step.scope or part.worked.first_pass, step.focus, errors)

    @property
    def grids(self) -> list[Grid]:
        return [grid(self.placed.part.worked, key, known=True) for key in self.figure.statement.tensors[:12]]
