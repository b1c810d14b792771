"""Each gate's value, slopes and plot, read off the table of operations."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from tutor.algebra.derivatives import ARGUMENTS, slope_rule
from tutor.algebra.errors import FormulaError
from tutor.algebra.expressions import Call, Expr, Ref, call, number, substitute, walk
from tutor.algebra.latex import Typeset, typeset
from tutor.algebra.operations import OPERATIONS, Operation, options_of, row_of
from tutor.algebra.operations.names import Op
from tutor.algebra.reading.functions import rule
from tutor.algebra.shapes import Shape
from tutor.algebra.tidy import tidy
from tutor.drawing.plots import Axes, span
from tutor.lesson.answers.family import heights
from tutor.solver.labels import partial

# Where a gate has a second input, it is held here for the plot.
SECOND_INPUT = 2
_TALLEST = 6
_ON_MATRICES = ("matmul", "transpose")


@dataclass(frozen=True)
class GateCard:
    id: str
    title: str
    value: str
    slopes: list[str]
    words: str
    axes: Axes | None = None
    # Path data for the value and for the slope.
    curves: tuple[str, str] = ("", "")
    has_second_input: bool = False


def _latex(expr: Expr, shapes: dict[str, Shape] | None = None) -> str:
    return typeset(expr, lambda key: Typeset("y" if key == "out" else key, shape=(shapes or {}).get(key, ()))).latex


def _title(row: Operation) -> str:
    noun = row.noun or row.name
    return noun if noun == "tanh" else noun[0].upper() + noun[1:]


def _words(row: Operation, gate: Call) -> str:
    convention = row.convention(**options_of(gate)) if row.convention and not row.options else ""
    return " ".join(filter(None, (row.forward_idea, row.backward_idea, convention)))


@cache
def scalar_gates() -> list[GateCard]:
    """Activations first. A row with no words for its slope is only a helper of other rows."""
    can_be_plotted = (row for row in OPERATIONS.values() if row.elementwise and row.arity[0] in (1, 2))
    rows = [row for row in can_be_plotted if row.noun or row.backward_idea]
    return [_scalar_card(row) for row in sorted(rows, key=lambda row: not row.activation)]


def _scalar_card(row: Operation) -> GateCard:
    names = ARGUMENTS[: row.arity[0]]
    gate = call(row.name, *map(Ref, names))
    slopes = [slope_rule(gate, position) for position in range(len(names))]
    if row.arity[1] is None:
        # The rule is written from the side of whichever input is in question.
        slopes[1] = substitute(slopes[1], {"a": Ref("b"), "b": Ref("a")})
    held: dict[str, Expr] = {"a": Ref("x"), "b": number(SECOND_INPUT)}
    xs = np.linspace(-4, 4, 161) + 1e-9
    ys = [heights(substitute(substitute(expr, {"out": gate}), held), xs) for expr in (gate, slopes[0])]
    # 1/a has a value where log has none, but it is no slope there.
    ys[1][np.isnan(ys[0])] = np.nan
    axes = Axes((-4, 4), span([0, *np.clip(np.concatenate(ys), -_TALLEST, _TALLEST)]), 300, 160, 34)
    return GateCard(
        row.name,
        _title(row),
        f"y = {_latex(gate)}",
        [f"{partial('y', name)} = {_latex(tidy(slope))}" for name, slope in zip(names, slopes, strict=True)],
        _words(row, gate),
        axes,
        (axes.line(xs, ys[0]), axes.line(xs, ys[1])),
        len(names) > 1,
    )


@cache
def tensor_gates() -> list[GateCard]:
    cards = {_title(row): _tensor_card(row) for row in reversed(OPERATIONS.values()) if row.back and row.backward_idea}
    return list(reversed(cards.values()))


def _tensor_card(row: Operation) -> GateCard:
    names = ARGUMENTS[: row.arity[0]]
    gate = call(row.name, *map(Ref, names))
    # Rules are shown for matrices where the gate is about them, and otherwise for vectors.
    shapes: dict[str, Shape] = dict.fromkeys(names, ("n", "n") if row.name in _ON_MATRICES else ("n",))
    try:
        value, slopes = _tensor_rules(row, gate, shapes)
    except (FormulaError, TypeError):  # It has options with no default, such as a window's size.
        value, slopes = "", []
    return GateCard(row.name, _title(row), value, slopes, _words(row, gate))


def _tensor_rules(row: Operation, gate: Call, shapes: dict[str, Shape]) -> tuple[str, list[str]]:
    assert row.back is not None
    made = row.shape(*shapes.values(), **options_of(gate))
    rules = [rule(text) for text in row.back(*shapes.values(), **options_of(gate))]
    parts = [part for each in rules for part in walk(each) if isinstance(part, Call)]
    if not all(row_of(part).written or part.op in (Op.SPREAD, Op.COUNT) for part in parts):
        return "", []
    every = {**shapes, "out": made, "g": made}
    slopes = [f"{partial('L', name)} = {_latex(each, every)}" for name, each in zip(shapes, rules, strict=False)]
    return f"y = {_latex(gate, every)}", slopes
