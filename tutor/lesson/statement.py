"""What an exercise gives: its equations, its numbers and its update rule, each as a line of LaTeX."""

from dataclasses import dataclass, field

from tutor.algebra.expressions import Call, Ref
from tutor.algebra.latex import Typeset, typeset
from tutor.algebra.names import name_latex
from tutor.autodiff.graph import Graph
from tutor.autodiff.keys import parse_key, setting_key, value_key
from tutor.autodiff.optimizers import Update, formula
from tutor.autodiff.sheet import Cell
from tutor.lesson.notation import inline, shape_latex
from tutor.lesson.worked import WorkedExercise
from tutor.solver.labels import partial

_DOMAINS = {
    "positive": "positive",
    "probability": "between 0 and 1",
    "onehot": "one-hot",
    "binary": "0 or 1",
    "integer": "whole",
    "distribution": "adding up to 1",
}


@dataclass
class Statement:
    equations: list[str] = field(default_factory=list)
    # The nested gates, under the names that they were given.
    nested: list[str] = field(default_factory=list)
    givens: list[str] = field(default_factory=list)
    # Given cells that are too large for a line.
    tensors: list[str] = field(default_factory=list)
    rule: list[str] = field(default_factory=list)


def statement_of(worked: WorkedExercise) -> Statement:
    statement, notation = Statement(), worked.notation
    if worked.graph:
        _add_equations(statement, worked, worked.graph)
    if worked.plan.update and not worked.plan.update.plain:
        statement.rule = _rule(worked, worked.plan.update)
    rows: dict[int, list[str]] = {}
    for key, cell in worked.sheet.cells.items():
        if not cell.given or not cell.name or cell.given.domain == "size":
            continue
        label, row = notation.label(key), parse_key(key).row
        if not worked.solution.has_numbers:
            statement.givens += filter(None, [_described(label, cell)] if row in (None, 1) else [])
        elif not notation.result(key):
            statement.tensors.append(key)
        elif row:
            rows.setdefault(row, []).append(inline(label, notation.value(key)))
        else:
            statement.givens.append(inline(label, notation.value(key)))
    statement.givens += [rf"\text{{example {row}: }}" + r",\ ".join(values) for row, values in rows.items()]
    return statement


def _described(label: str, cell: Cell) -> str:
    space = rf" \in \mathbb{{R}}^{{{shape_latex(cell.shape)}}}" if cell.shape else ""
    domain = _DOMAINS.get(cell.given.domain) if cell.given else None
    if domain is None:
        return label + space if space else ""
    return label + space + rf"\text{{{', ' if space else ' is '}{domain}}}"


def _add_equations(statement: Statement, worked: WorkedExercise, graph: Graph) -> None:
    notation = worked.notation
    for gate in graph.own_gates.values():
        sides = (Call("gate", tuple(map(Ref, gate.parameters)), gate=gate), gate.body)
        statement.equations.append(
            " = ".join(typeset(side, lambda key: Typeset(name_latex(key))).latex for side in sides)
        )
    for node in graph.gates:
        key = value_key(node.name, worked.first_pass)
        label = notation.label(key).replace("^{(1)}", "^{(i)}")
        if node.written is None:
            statement.nested.append(f"{label} = {notation.symbols(worked.sheet.formula(key))}")
        else:
            statement.equations.append(f"{label} = {notation.symbols(worked.in_first_pass(node.written))}")
    if worked.plan.rows:
        share = rf"\frac{{1}}{{{worked.plan.rows}}}" if worked.plan.reduce == "mean" else ""
        row = notation.label(value_key(graph.output, worked.first_pass)).replace("^{(1)}", "^{(i)}")
        statement.equations.append(rf"{notation.label(value_key(graph.output))} = {share}\sum_i {row}")
    statement.equations += [f"{notation.symbol(key)} = {notation.label(key)}" for key in worked.nicknames.values()]


def _rule(worked: WorkedExercise, update: Update) -> list[str]:
    """The rule for any weight w."""
    assert worked.graph is not None
    lines, direction = update.lines()

    def latex(text: str, own: str = "") -> str:
        def symbol(key: str) -> Typeset:
            setting = setting_key(key)
            return Typeset(
                worked.notation.label(setting) if setting in worked.sheet else name_latex(own if key == "old" else key)
            )

        return typeset(formula(text, {}), symbol).latex

    state = [line.name for line in lines if line.kind == "state"]
    return [
        f"g = {partial(name_latex(worked.graph.loss), 'w')}",
        *(rf"{name_latex(line.name)} \leftarrow {latex(line.formula, line.name)}" for line in lines),
        rf"w \leftarrow {latex(f'w - rate * ({direction})')}",
        *([rf"\text{{at first, }} {' = '.join(state)} = 0"] if state else []),
        *([r"t \text{ counts the steps from 1}"] if update.rule == "adam" else []),
    ]
