"""What a student can do in an attempt: answer, ask for a hint, be shown, hand in."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from tutor.algebra.reading import LONGEST
from tutor.course.progress import MARKS, Progress, visible_cells
from tutor.lesson.lesson import Lesson, Placed
from tutor.lesson.marking import Marker
from tutor.lesson.marks import Mark
from tutor.store.tables import Attempt, Response
from tutor.store.work import WorkStore

# Well past the longest answer that is read, so that one which is too long can still be trimmed rather than retyped.
LONGEST_KEPT = 10 * LONGEST


def exam_steps(lesson: Lesson) -> list[Placed]:
    return [placed for placed in lesson.steps if placed.step.answer and placed.step.answer.on_paper]


def start_attempt(store: WorkStore, student: str, problem: str, lesson: Lesson, mode: str = "guided") -> Attempt:
    return store.start(student, problem, lesson, mode, len(exam_steps(lesson) if mode == "exam" else lesson.steps))


@dataclass
class Sitting:
    """An attempt, as it stands at the start of one request."""

    store: WorkStore
    attempt: Attempt

    @cached_property
    def lesson(self) -> Lesson:
        return self.store.lesson(self.attempt.snapshot)

    @cached_property
    def progress(self) -> Progress:
        return Progress(self.lesson, self.store.responses(self.attempt.id))

    @cached_property
    def drafts(self) -> dict[str, str]:
        return self.store.drafts(self.attempt.id)

    @property
    def is_exam(self) -> bool:
        return self.attempt.mode == "exam"

    @property
    def solution_is_open(self) -> bool:
        return not self.is_exam or self.attempt.handed_in_at is not None

    def keep_drafts(self, texts: Mapping[str, str]) -> None:
        self.store.keep_drafts(self.attempt.id, {key: text[:LONGEST_KEPT] for key, text in texts.items()})

    def answer(self, placed: Placed, text: str, turn: int) -> None:
        """`turn` is how many responses the step had when its page was made. A resent form therefore counts once."""
        marker = Marker(self.lesson)
        marker.show(placed.part.id, visible_cells(self.lesson, placed, done=False))
        for earlier in self.lesson.steps[: placed.index]:
            standing = self.progress[earlier]
            # A wrong answer was put right before the student went on, so nothing follows from it.
            if earlier.part is placed.part and standing.mark and standing.mark.verdict == "correct":
                marker.recall(earlier.key, standing.text, "correct")
        self._append(self._response(placed, "answer", turn, text, marker.mark(placed.key, text)))

    def record(self, placed: Placed, text: str, mark: Mark) -> None:
        """An answer that the server itself produced and judged, such as a training run."""
        self._append(self._response(placed, "answer", None, text, mark))  # No form can send a turn of None.

    def hint(self, placed: Placed, turn: int) -> None:
        self._append(self._response(placed, "hint", turn))

    def reveal(self, placed: Placed, whole_stage: bool = False) -> Placed:
        """Returns the last step that was shown."""

        def in_stage(other: Placed) -> bool:
            return other.part is placed.part and other.step.stage == placed.step.stage

        shown = list(takewhile(in_stage, self.lesson.steps[placed.index :])) if whole_stage else [placed]
        self._append(*(self._response(each, "reveal" if each.step.answer else "seen", 0) for each in shown))
        return shown[-1]

    def unreadable(self, texts: Mapping[str, str]) -> dict[str, Mark]:
        """The answers on a sheet that cannot be read. Finding out tells nothing about whether any is right."""
        readings = {key: Marker(self.lesson).read(key, text) for key, text in texts.items() if text.strip()}
        return {key: reading for key, reading in readings.items() if isinstance(reading, Mark)}

    def hand_in(self, texts: Mapping[str, str]) -> None:
        marker, responses = Marker(self.lesson), []
        for placed in exam_steps(self.lesson):
            if (text := texts.get(placed.key, "")).strip():
                responses.append(self._response(placed, "answer", 0, text, marker.mark(placed.key, text)))
        self.store.append(self.attempt.id, responses, hand_in=True)

    def _append(self, *responses: Response) -> None:
        self.store.append(self.attempt.id, responses)

    def _response(
        self, placed: Placed, action: str, turn: int | None, text: str = "", mark: Mark | None = None
    ) -> Response:
        details = MARKS.dump_python(mark, mode="json", exclude={"verdict"}) if mark else {}
        return Response(
            attempt=self.attempt.id,
            step=placed.key,
            action=action,
            text=text[:LONGEST_KEPT],
            verdict=mark.verdict if mark else None,
            details=details,
            fingerprint=hashlib.sha256(repr((placed.key, action, turn, text)).encode()).hexdigest()[:24],
        )
