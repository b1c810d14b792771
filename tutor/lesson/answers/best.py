"""A choice of the option with the largest number. Where several tie, any one of them is right."""

from dataclasses import dataclass
from typing import Literal

from tutor.lesson.answers.base import Reading
from tutor.lesson.answers.choice import ChoiceAnswer
from tutor.lesson.marks import Mark, StudentWork
from tutor.lesson.worked import WorkedExercise


@dataclass(frozen=True)
class BestAnswer(ChoiceAnswer):
    # Each option's number.
    cells: tuple[str, ...] = ()
    kind: Literal["best"] = "best"  # type: ignore[assignment]

    @property
    def several(self) -> bool:
        return False

    def mark(self, reading: Reading, worked: WorkedExercise, work: StudentWork) -> Mark:
        position = list(self.lettered).index(reading.value[0])
        if self.options[position].right:
            return Mark("correct")
        numbers = {**worked.solution.numbers, **work.errors}
        theirs = [numbers[key] for key in self.cells]
        if work.errors.keys() & set(self.cells) and theirs[position] == max(theirs):
            return Mark("follows", "This is not the best choice, but it is the best by the numbers that you found.")
        return Mark("wrong", self.options[position].why)

    def model(self, worked: WorkedExercise) -> str:
        return next(letter for letter, option in self.lettered.items() if option.right)

    def guidance(self, worked: WorkedExercise) -> str:
        return "If several tie, choose any one of them."
