"""Mark right and wrong gradient formulas of the bundled problems, beside SymPy's `equals`.

    .venv/bin/python benchmarks/marking.py

Each answer is marked on a lesson fresh from its snapshot, so nothing computed for one answer helps the next. Our time
covers reading the text, the verdict, the diagnosis and the feedback. SymPy's covers `equals` alone: it is handed both
sides already parsed and written out in the leaves, and is stopped after 3 s. SymPy has no shapes, so tensor formulas
count towards `worst_ms` but not towards `speedup`.
"""

import gc
import json
import multiprocessing
import time
from collections.abc import Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

import sympy

from tutor.algebra.evaluation import evaluate
from tutor.algebra.expressions import Ref, keys_in
from tutor.algebra.symbolic import SYMBOLIC, symbol
from tutor.authoring.building import build_lesson
from tutor.authoring.library import Library
from tutor.autodiff.sheet import fill
from tutor.lesson.answers import FormulaAnswer
from tutor.lesson.lesson import Lesson
from tutor.lesson.marking import Marker
from tutor.lesson.snapshots import FORMAT, freeze, thaw

CAP_SECONDS = 3.0


@dataclass(frozen=True)
class Case:
    lesson: Lesson
    key: str
    text: str
    right: bool


def cases() -> Iterator[Case]:
    for entry in Library().catalog().values():
        lesson = build_lesson(entry.sound())
        for placed in lesson.steps:
            answer, worked = placed.step.answer, placed.part.worked
            if not isinstance(answer, FormulaAnswer) or not placed.step.key.startswith(("formula/", "slope/")):
                continue
            if not keys_in(answer.formula(worked)):
                continue
            taught = answer.model(worked)
            yield Case(lesson, placed.key, taught, right=True)
            yield from (
                Case(lesson, placed.key, wrong.format(taught), right=False) for wrong in ("-({})", "({}) / 2", "{} + 1")
            )
            # What a student gets who differentiates the whole function at once, and gathers it into one fraction.
            sides = in_the_leaves(Case(lesson, placed.key, taught, right=True))
            if sides and not sides[0].has(sympy.Piecewise, sympy.Max) and sympy.together(sides[0]) != sides[0]:
                yield Case(lesson, placed.key, str(sympy.together(sides[0])), right=True)


def in_the_leaves(case: Case) -> tuple[Any, Any] | None:
    """The key and the answer for SymPy, unless there are tensors in them."""
    part, answer = case.lesson.answers[case.key]
    assert isinstance(answer, FormulaAnswer)
    theirs = answer.read(case.text, part.worked).value
    cells = part.worked.sheet.feeding([answer.cell, *keys_in(theirs)])
    if any(cell.shape for cell in cells):
        return None
    values = {cell.key: symbol(cell.name) for cell in cells if cell.given}
    fill(cells, values, SYMBOLIC)
    key, given = (
        sympy.sympify(evaluate(expr, values.__getitem__, SYMBOLIC), strict=True) for expr in (Ref(answer.cell), theirs)
    )
    return key, given


def ours(case: Case) -> tuple[float, bool]:
    marker = Marker(thaw(freeze(case.lesson), FORMAT))
    gc.collect()
    start = time.perf_counter()
    verdict = marker.mark(case.key, case.text).verdict
    return time.perf_counter() - start, verdict == "correct"


def _equals(key: Any, given: Any, results: Connection) -> None:
    results.send("ready")
    start = time.perf_counter()
    verdict = key.equals(given)
    results.send((time.perf_counter() - start, verdict))


def sympys(key: Any, given: Any) -> tuple[float, bool | None]:
    """In a process of its own, which can be stopped, and which leaves nothing in SymPy's cache for the next case."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=_equals, args=(key, given, sender))
    process.start()
    receiver.recv()
    result: tuple[float, bool | None] = receiver.recv() if receiver.poll(CAP_SECONDS) else (CAP_SECONDS, None)
    process.kill()
    process.join()
    return result


def main() -> None:
    every = list(cases())
    # Neither side is charged for its first imports.
    ours(every[0]), sympy.sin(symbol("x")).equals(sympy.cos(symbol("x")) ** 2)
    our_total = their_total = worst = 0.0
    compared = our_errors = their_errors = undecided = 0
    for case in every:
        seconds, accepted = ours(case)
        worst, our_errors = max(worst, seconds), our_errors + (accepted != case.right)
        if sides := in_the_leaves(case):
            their_seconds, verdict = sympys(*sides)
            our_total, their_total, compared = our_total + seconds, their_total + their_seconds, compared + 1
            undecided += verdict is None
            their_errors += verdict is not None and verdict != case.right
    print(f"{len(every)} answers, {compared} of them scalar")
    print(f"ours   {our_total:7.2f} s   {our_errors} wrong verdicts")
    print(f"SymPy  {their_total:7.2f} s   {their_errors} wrong verdicts, {undecided} undecided or stopped")
    print(json.dumps({"speedup": round(their_total / our_total, 1), "worst_ms": round(1000 * worst, 1)}))


if __name__ == "__main__":
    main()
