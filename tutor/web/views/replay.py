"""One student's attempt at one of its steps, with everything that they did there."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from tutor.attempts.grading import Markbook, in_words
from tutor.attempts.progress import Standing, mark_of
from tutor.classes.assigned import AssignedSitting
from tutor.lesson.lesson import Placed, stage_title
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
    sitting: AssignedSitting
    key: str
    in_words = staticmethod(in_words)
    text_digest = staticmethod(text_digest)

    @property
    def book(self) -> Markbook:
        return self.sitting.markbook

    @cached_property
    def placed(self) -> Placed:
        """The step that was asked for, or else the first that needs a person, or else the very first."""
        asked = self.book.asked
        named = (placed for placed in asked if placed.key == self.key)
        return next(named, None) or next(filter(self.book.needs_review, asked), asked[0])

    @property
    def position(self) -> int:
        return next(n for n, placed in enumerate(self.book.asked) if placed is self.placed)

    @property
    def numbers(self) -> dict[str, int]:
        return self.sitting.step_numbers

    @property
    def stages(self) -> list[tuple[str, list[Placed]]]:
        groups = groupby(self.book.asked, lambda placed: (placed.part.id, placed.step.stage))
        return [(stage_title(stage), list(steps)) for (_, stage), steps in groups]

    def state(self, placed: Placed) -> str:
        standing, share = self.sitting.progress[placed], self.book.share(placed)
        if self.book.needs_review(placed):
            return "review"
        if share:
            return "full" if share == 1 else "part"
        return "none" if standing.done or standing.wrong or placed.key in self.book.overridden else "ahead"

    @cached_property
    def events(self) -> list[Event]:
        standing, terms, events = Standing(), self.sitting.terms, []
        for response in self.sitting.store.responses(self.sitting.attempt.id):
            if response.step == self.placed.key:
                counted, move = not standing.done, Move.of(response)
                standing.add(move, terms.tries_at(self.placed.step), shows_steps=terms.shows_steps)
                events.append(Event(response, mark_of(move) if move.verdict else None, standing.hints, counted))
        return events

    @cached_property
    def late(self) -> list[tuple[Placed, LateAnswer]]:
        late = LateAnswerStore(self.sitting.store.database).of(self.sitting.attempt.id)
        return [(placed, late[placed.key]) for placed in self.book.asked if placed.key in late]

    @property
    def unsent(self) -> str:
        """What was typed and never checked."""
        draft = self.sitting.drafts.get(self.placed.key, "")
        return "" if any(event.response.text == draft for event in self.events) else draft.strip()

    @cached_property
    def figure(self) -> Figure:
        part, step = self.placed.part, self.placed.step
        faults = {place for event in self.events if event.mark for place in event.mark.places}
        return Figure(part, set(part.worked.sheet.cells), step.scope or part.worked.first_pass, step.focus, faults)

    @property
    def grids(self) -> list[Grid]:
        return [grid(self.placed.part.worked, key, known=True) for key in self.figure.statement.tensors[:12]]
