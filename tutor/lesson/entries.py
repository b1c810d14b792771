"""One entry of a tensor, opened into the entries that it is made from."""

from dataclasses import dataclass
from itertools import islice

from tutor.algebra.expressions import Expr, keys_in, walk
from tutor.lesson.notation import display
from tutor.lesson.worked import WorkedExercise
from tutor.solver.solution import work_of
from tutor.solver.tracing import MAX_TRACED_WORK, entry_key, split_entry_key, trace

MAX_LENGTH_IN_SYMBOLS = 14
MAX_LENGTH_IN_NUMBERS = 130


@dataclass(frozen=True)
class Opened:
    # The entries that it uses, such as value/W[0,1].
    sources: list[str]
    working: str


def can_open(worked: WorkedExercise, key: str) -> bool:
    cell = worked.sheet[key]
    if not cell.shape or cell.formula is None or not worked.graph or not worked.solution.has_numbers:
        return False
    return work_of(worked.textbook.line(key), worked.sheet) <= MAX_TRACED_WORK


def open_entry(worked: WorkedExercise, key: str, at: tuple[int, ...], *, with_result: bool) -> Opened:
    notation, entry = worked.notation, entry_key(key, at)
    expr: Expr = trace(worked.textbook.line(key), worked.solution.numbers)[at].expr
    length = sum(1 for _ in islice(walk(expr), 20_000))
    if length == 20_000:
        return Opened([], "This entry is made from too many others to list.")
    sources = [each for each in keys_in(expr) if split_entry_key(each)[1]]
    if length > MAX_LENGTH_IN_NUMBERS:
        return Opened(sources, f"This entry is made from the {len(sources)} entries that are lit.")
    symbols = notation.symbols(expr) if length <= MAX_LENGTH_IN_SYMBOLS else ""
    result = notation.entry_result(key, at) if with_result else ""
    return Opened(sources, display(notation.symbol(entry), symbols, notation.numbers(expr), result))
