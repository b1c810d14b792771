"""An answer in words. It is kept and shown beside a model answer, and never graded by machine."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from tutor.algebra.errors import Unreadable
from tutor.lesson.answers.base import Answer, Reading
from tutor.lesson.marks import Mark, Work
from tutor.lesson.worked import Worked

LONGEST = 10_000


@dataclass(frozen=True)
class WrittenAnswer(Answer):
    needs_review: ClassVar[bool] = True

    kind: Literal["written"] = "written"

    def read(self, text: str, worked: Worked) -> Reading:
        if not text.strip():
            raise Unreadable("There is nothing here yet.")
        if len(text) > LONGEST:
            raise Unreadable(f"This is {len(text):,} characters long. The limit is {LONGEST:,}.")
        return Reading("", text)

    def mark(self, reading: Reading, worked: Worked, work: Work) -> Mark:
        return Mark("ungraded", "A written answer is kept, and not graded. Compare it with the model answer.")

    def model(self, worked: Worked) -> str:
        return ""

    def guidance(self, worked: Worked) -> str:
        return "In your own words. It is not graded: you will compare it with a model answer."
