"""Mistakes of a student who multiplies out each path from a node to the output, and then adds the paths.

The sheet shares the cells that paths have in common. Here each path is written out, so that one alone can be wrong.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from tutor.algebra.expressions import Call, Expr, combine, keys_in, operands, substitute
from tutor.algebra.operations.names import Op
from tutor.mistakes.mistake import MistakeSite, Rule
from tutor.mistakes.trials import Trial, trials

MAX_PATHS = 6
MAX_CELLS = 120


@dataclass(frozen=True)
class Path:
    # The formula of each cell on it. At a node with several uses, that is what one use sends back.
    formulas: dict[str, Expr]

    def written_out(self, key: str, swapped: Mapping[str, Expr]) -> Expr:
        formula = swapped.get(key, self.formulas[key])
        inner = (used for used in keys_in(formula) if used in self.formulas)
        return substitute(formula, {used: self.written_out(used, swapped) for used in inner})


def path_trials(rules: list[Rule], places: list[MistakeSite]) -> Iterator[Trial]:
    """`places` start with the gradient that is asked for."""
    backward = {place.cell.key: place for place in places if _is_backward(place)}
    if not places or places[0].site.kind != "paths" or len(backward) > MAX_CELLS:
        return
    key = places[0].cell.key
    paths = list(islice(_paths([key], backward), MAX_PATHS + 1))
    if not 1 < len(paths) <= MAX_PATHS:
        return
    products = [path.written_out(key, {}) for path in paths]
    fork = next(place for place in backward.values() if _uses(place))
    as_one_sum = replace(fork, cell=replace(fork.cell, formula=Call("add", tuple(products))))
    for trial in trials(rules, [as_one_sum]):
        yield replace(trial, swapped={key: trial.swapped[fork.cell.key]})
    for trial in trials(rules, (place for place in backward.values() if not _uses(place))):
        through = [n for n, path in enumerate(paths) if trial.swapped.keys() & path.formulas.keys()]
        if len(through) > 1:
            for n in through:
                terms = [*products[:n], paths[n].written_out(key, trial.swapped), *products[n + 1 :]]
                yield replace(trial, swapped={key: combine("add", *terms)}, on_one_path=True)


def _is_backward(place: MistakeSite) -> bool:
    return place.cell.role in ("local", "flow", "gradient") and place.site.kind != "answer"


def _uses(place: MistakeSite) -> tuple[Expr, ...]:
    """What each use sends back, if this is the sum over several."""
    return operands(place.formula, Op.ADD) if place.site.kind in ("paths", "both-edges") else ()


def _paths(keys: Iterable[str], places: Mapping[str, MistakeSite]) -> Iterator[Path]:
    """Every way of choosing one use at each node that these cells are computed from."""
    first, *rest = [*(key for key in keys if key in places), ""]
    if not first:
        yield Path({})
        return
    for formula in _uses(places[first]) or [places[first].formula]:
        for path in _paths([*keys_in(formula), *rest], places):
            yield Path({**path.formulas, first: formula})
