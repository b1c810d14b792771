"""Where a class goes wrong in one problem, from each student's first attempt."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from tutor.lesson.lesson import Lesson, PlacedStep


@dataclass
class StepRecord:
    key: str
    # None for a step that only some students' numbers lead to.
    placed: PlacedStep | None
    met: int
    # Of those who met it: wrong at their first try, or gave up with no answer.
    wrong: int
    left: int

    @property
    def failed(self) -> int:
        return self.wrong + self.left

    @property
    def rate(self) -> float:
        return self.failed / (self.met or 1)


@dataclass
class MistakeCount:
    """A named mistake."""

    id: str
    # The attempts that it turns up in, each with a step at which it does.
    attempts: dict[str, str] = field(default_factory=dict)
    steps: Counter[str] = field(default_factory=Counter)

    def add(self, attempt: str, key: str) -> None:
        self.attempts.setdefault(attempt, key)
        self.steps[key] += 1

    @property
    def example(self) -> tuple[str, str]:
        """An attempt, and its step."""
        return next(iter(self.attempts.items()))


@dataclass
class Unmatched:
    """The wrong answers at one step that matched no known mistake."""

    students: int = 0
    # By the answer without its spaces, and the true number: as it was first written, and in whose attempt.
    examples: dict[tuple[str, str], tuple[str, str]] = field(default_factory=dict)
    counts: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, attempt: str, answers: list[tuple[str, str]]) -> None:
        self.students += 1
        for which, text in {(text.replace(" ", ""), truth): text for text, truth in answers}.items():
            self.examples.setdefault(which, (text, attempt))
            self.counts[which] += 1

    def commonest(self, most: int) -> list[tuple[str, str, str, int]]:
        """Each with an attempt that has it, the true number if it is a number, and how many students gave it."""
        return [(*self.examples[which], which[1], count) for which, count in self.counts.most_common(most)]


@dataclass(frozen=True)
class Insight:
    students: int
    steps: dict[str, StepRecord]
    # Both with the commonest first.
    mistakes: list[MistakeCount]
    unmatched: list[tuple[str, Unmatched]]


def insight(lesson: Lesson, outcomes: Iterable[tuple[str, dict[str, Any]]]) -> Insight:
    students, met, wrong, left = 0, Counter[str](), Counter[str](), Counter[str]()
    mistakes: dict[str, MistakeCount] = {}
    unmatched: dict[str, Unmatched] = defaultdict(Unmatched)
    for attempt, outcome in outcomes:
        if not outcome.get("met"):
            continue
        students += 1
        met.update(outcome["met"])
        left.update(outcome["left"])
        wrong.update(outcome["wrong"].keys())
        for key, ids in outcome["wrong"].items():
            for id in ids:
                (mistakes.get(id) or mistakes.setdefault(id, MistakeCount(id))).add(attempt, key)
        for key, texts in outcome["unmatched"].items():
            unmatched[key].add(attempt, texts)
    keys = [key for key in dict.fromkeys([*lesson.by_key, *met]) if key in met]
    return Insight(
        students,
        {key: StepRecord(key, lesson.by_key.get(key), met[key], wrong[key], left[key]) for key in keys},
        sorted(mistakes.values(), key=lambda mistake: -len(mistake.attempts)),
        sorted(unmatched.items(), key=lambda pair: -pair[1].students),
    )
