"""How often a single mistake is named, how often a junk number is given a cause, and what guessing earns.

    .venv/bin/python benchmarks/diagnosis.py [GRAPHS] [SEED]

The mistakes are made in `scalar_mistakes.py` and `tensor_mistakes.py`, with SymPy and NumPy. They use none of the
product's own rules. Numbers are typed to three significant figures, once with no earlier answer, and once after every
earlier step has been answered correctly.
"""

import json
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import permutations

import numpy as np
import scalar_mistakes
import tensor_mistakes
from mistaken import Mistaken, Problem, typed

from tutor.attempts.grading import Markbook
from tutor.attempts.progress import Progress
from tutor.attempts.rules import GradingRules
from tutor.attempts.session import asked_steps, details_of, mark_in_turn
from tutor.authoring.building import build_lesson
from tutor.authoring.library import Library
from tutor.authoring.problem import read_problem
from tutor.lesson.lesson import Lesson
from tutor.lesson.marking import Marker
from tutor.lesson.marks import Mark
from tutor.store.tables import Attempt
from tutor.store.work import Move

# Those of a new assignment.
DEFAULT_TERMS = GradingRules(tries=3, shows_steps=False, hint_cost=20, retry_cost=10, strict=True)
GUESSES = ("0", "2", "1")
JUNK_PER_GRAPH = 6
# A mistake that changes the answer by less could be rounding.
MIN_CHANGE = 0.05


def marked(lesson: Lesson, key: str, text: str, *, after_right_steps: bool = False) -> Mark:
    marker = Marker(lesson)
    if after_right_steps:
        for placed in lesson.steps[: lesson.by_key[key].index]:
            answer, worked = placed.step.answer, placed.part.worked
            if answer and answer.kind in ("number", "tensor"):
                marker.recall(placed.key, typed(worked.solution.numbers[placed.step.cell]), "correct")
            elif answer and answer.kind == "formula":
                marker.recall(placed.key, answer.model(worked), "correct")
    return marker.mark(key, text)


def changes_the_answer(mistaken: Mistaken, problem: Problem) -> bool:
    if np.shape(mistaken.value) != np.shape(problem.gradient):
        return True
    change = np.abs(mistaken.value - problem.gradient).max()
    return bool(change > MIN_CHANGE * np.abs(problem.gradient).max() and np.abs(mistaken.value).max() > 1e-9)


def junk(truth: float, rng: random.Random) -> Iterator[str]:
    """Of the true answer's order of magnitude, which is where a chance match is likeliest."""
    for _ in range(JUNK_PER_GRAPH):
        factor = rng.choice((-1, 1)) * 10 ** rng.uniform(-1, 1)
        if abs(factor - 1) > MIN_CHANGE:
            yield typed(truth * factor)


def diagnose(graphs: int, seed: int) -> tuple[dict[tuple[str, str, str], list[bool]], list[bool]]:
    """Whether each mistake was named, by graph, mistake and form of answer, and whether each junk number was."""
    rng = random.Random(seed)
    named, blamed = defaultdict(list), []
    for n in range(graphs):
        kind, maker = ("tensor", tensor_mistakes) if n % 3 == 2 else ("scalar", scalar_mistakes)
        problem = maker.random_problem(rng)
        lesson = build_lesson(read_problem(problem.text.encode(), "random"))
        formula, number = f"formula/{problem.weight}", f"grad/{problem.weight}"
        assert marked(lesson, formula, problem.formula).verdict == "correct", problem.text
        assert marked(lesson, number, typed(problem.gradient)).verdict == "correct", problem.text
        for mistaken in problem.mistakes:
            if not changes_the_answer(mistaken, problem):
                continue
            marks = {
                "formula": marked(lesson, formula, mistaken.formula, after_right_steps=formula in lesson.by_key),
                "number": marked(lesson, number, typed(mistaken.value)),
                "number, after": marked(lesson, number, typed(mistaken.value), after_right_steps=True),
            }
            for form, mark in marks.items():
                named[kind, mistaken.name, form].append(bool(set(mark.mistakes) & set(mistaken.ids)))
        if kind == "scalar":
            for text in junk(float(problem.gradient), rng):
                blamed.append(bool(marked(lesson, number, text, after_right_steps=rng.random() < 0.5).mistakes))
    return named, blamed


def guessing_score(lesson: Lesson, guesses: tuple[str, ...], rules: GradingRules = DEFAULT_TERMS) -> float:
    """For trying the same answers in turn at every step, and then skipping it."""
    progress = Progress(lesson, [], rules)
    for placed in asked_steps(lesson, "guided"):
        for text in guesses:
            if not progress[placed].done:
                mark = mark_in_turn(progress, placed, text)
                progress.add(Move(placed.key, "answer", text, mark.verdict, json.dumps(details_of(mark))))
        if not progress[placed].done:
            progress.add(Move(placed.key, "skip", "", None, "{}"))
    return Markbook(Attempt(mode="guided"), progress).score


def report_guessing() -> dict[str, float]:
    lessons = [build_lesson(entry.sound(), 1, fresh=True) for entry in Library().catalog().values()]
    lessons = [lesson for lesson in lessons if asked_steps(lesson, "guided")]
    print(f"\nGuessing at every step of {len(lessons)} problems   average   worst of those with over five steps")
    figures = {}
    for guesses in permutations(GUESSES):
        scores = {lesson.id: guessing_score(lesson, guesses) for lesson in lessons}
        long = [lesson.id for lesson in lessons if len(asked_steps(lesson, "guided")) > 5]
        worst, average = max(long, key=scores.__getitem__), sum(scores.values()) / len(scores)
        print(f"{', '.join(guesses):41}{average:7.1%}   {scores[worst]:5.1%}  {worst}")
        if guesses == GUESSES:
            figures = {"guessing_average": round(average, 3), "guessing_worst": round(scores[worst], 3)}
    return figures


def main(graphs: int = 150, seed: int = 0) -> None:
    named, blamed = diagnose(graphs, seed)
    forms = ("formula", "number", "number, after")
    print(f"{'':44}" + "".join(f"{form:>16}" for form in forms))
    for kind, name in sorted({key[:2] for key in named}):
        counts = (named[kind, name, form] for form in forms)
        print(f"{kind:8}{name:36}" + "".join(f"{f'{sum(each)} of {len(each)}':>16}" for each in counts))
    totals = Counter(outcome for outcomes in named.values() for outcome in outcomes)
    print(f"Named: {totals[True]} of {totals.total()}. Junk given a cause: {sum(blamed)} of {len(blamed)}.")
    figures = {"named": round(totals[True] / totals.total(), 3), "junk_named": round(sum(blamed) / len(blamed), 3)}
    print(json.dumps(figures | report_guessing()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
