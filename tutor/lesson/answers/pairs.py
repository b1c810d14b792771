"""An answer that is a list of training pairs, in any order: the cat -> sat."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from tutor.algebra.errors import Unreadable
from tutor.algebra.reading.formulas import check_length
from tutor.lesson.answers.base import Answer, Reading
from tutor.lesson.marks import Mark, StudentWork, literal
from tutor.lesson.worked import WorkedExercise

Words = tuple[str, ...]
Pair = tuple[Words, Words]
_ARROW = re.compile(r"[-–—=]+>|→|⟶|\\to\b|:")


def words_of(text: str) -> Words:
    """Lower case, with no punctuation."""
    return tuple(re.findall(r"[^\W_]+(?:'[^\W_]+)?", text.lower().replace("’", "'")))


def spelt(pair: Pair) -> str:
    return " → ".join(map(" ".join, pair))


@dataclass(frozen=True)
class PairsAnswer(Answer):
    pairs: tuple[Pair, ...]
    sentence: Words
    kind: Literal["pairs"] = "pairs"

    def read(self, text: str, worked: WorkedExercise) -> Reading:
        check_length(text)
        pairs = []
        for line in filter(str.strip, re.split(r"[;\n]", text)):
            sides = [words_of(side) for side in _ARROW.split(line)]
            if len(sides) != 2 or not all(sides):
                raise Unreadable("Write each pair on a line of its own, as input -> target.")
            if unknown := [word for side in sides for word in side if word not in self.sentence]:
                raise Unreadable(f"“{unknown[0][:40]}” is not a word of the sentence.")
            pairs.append((sides[0], sides[1]))
        if not pairs:
            raise Unreadable("There is nothing here yet.")
        if len(self.pairs) == 1 < len(pairs):
            raise Unreadable("Write this as one pair: all the inputs in order, an arrow, and all the targets in order.")
        return Reading("", Counter(pairs))

    def mark(self, reading: Reading, worked: WorkedExercise, work: StudentWork) -> Mark:
        wanted = Counter(self.pairs)
        if extra := list(reading.value - wanted):
            return Mark("wrong", f"“{literal(spelt(extra[0]))}” {self._error(extra[0])}")
        if missing := (wanted - reading.value).total():
            return Mark("wrong", f"Those are right, but {missing} more can be cut from the sentence.")
        return Mark("correct")

    def _error(self, pair: Pair) -> str:
        if pair in self.pairs:
            return "is there more often than the sentence has it."
        for side, theirs, ours in zip(("input", "target"), pair, self.pairs[0], strict=True):
            if len(theirs) != len(ours):
                return f"does not fit: the length of its {side} is {len(theirs)}, and should be {len(ours)}."
        if pair[0] not in (given for given, _ in self.pairs):
            return "does not have an input that this network would be given."
        return "has the wrong target. A target is the word that comes next."

    def model(self, worked: WorkedExercise) -> str:
        return "; ".join(map(spelt, self.pairs))

    def guidance(self, worked: WorkedExercise) -> str:
        return (
            "As `input -> target`." if len(self.pairs) == 1 else "One pair a line, as `input -> target`, in any order."
        )
