"""Where a student stands in a lesson, worked out from their responses alone."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import TypeAdapter

from tutor.lesson.lesson import Lesson, Placed
from tutor.lesson.marks import Mark
from tutor.store.tables import Response

MARKS = TypeAdapter(Mark)


@dataclass
class Standing:
    """How one step has gone."""

    responses: int = 0
    hints: int = 0
    wrong_tries: int = 0
    # The latest answer and its mark.
    text: str = ""
    mark: Mark | None = None
    revealed: bool = False
    done: bool = False

    def add(self, response: Response) -> None:
        self.responses += 1
        if self.done:  # A second tab may still have had the step open.
            return
        self.hints += response.action == "hint"
        self.revealed = response.action == "reveal"
        if response.action == "answer":
            self.text, self.mark = (
                response.text,
                MARKS.validate_python({"verdict": response.verdict, **response.details}),
            )
            self.wrong_tries += response.verdict == "wrong"
        self.done = response.action in ("reveal", "seen") or response.verdict in ("correct", "ungraded")

    @property
    def unaided(self) -> bool:
        """Right at the first try, with no hint."""
        return self.done and not (self.revealed or self.hints or self.wrong_tries)


class Progress:
    def __init__(self, lesson: Lesson, responses: Iterable[Response]) -> None:
        self.lesson = lesson
        self.standings: dict[str, Standing] = defaultdict(Standing)
        for response in responses:
            self.standings[response.step].add(response)

    def __getitem__(self, placed: Placed) -> Standing:
        return self.standings[placed.key]

    @property
    def reached(self) -> int:
        """The index of the first unfinished step, or the number of steps if there is none."""
        return next((placed.index for placed in self.lesson.steps if not self[placed].done), len(self.lesson.steps))


def visible_cells(lesson: Lesson, placed: Placed, done: bool) -> set[str]:
    """What may be on the page at a step: the givens, and whatever earlier steps earned or showed."""
    cells = given_cells(placed)
    for earlier in lesson.steps[: placed.index + 1]:
        if earlier.part is placed.part:
            cells.update(earlier.step.shows, earlier.step.earns if done or earlier is not placed else ())
    return cells


def given_cells(placed: Placed) -> set[str]:
    """A question's own answer may be stored as given, and is not given away."""
    sheet = placed.part.worked.sheet
    return {key for key, cell in sheet.cells.items() if cell.given and key != "answer"}
