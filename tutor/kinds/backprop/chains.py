"""One entry's gradient as a chain of scalar factors, as if the network had been written out neuron by neuron."""

import re
from collections.abc import Iterator

import numpy as np

from tutor.algebra.arithmetic import FLOAT, Value
from tutor.algebra.expressions import Call, Expr, Ref, call, combine, keys_in, size, substitute, walk
from tutor.algebra.operations.names import Op
from tutor.algebra.shapes import entries, in_numbers
from tutor.algebra.symbolic import differentiate
from tutor.autodiff.graph import Graph
from tutor.autodiff.keys import gradient_key, parse_key, value_key
from tutor.autodiff.sheet import Cell, CellOrigin, Sheet, given_value
from tutor.kinds.spec import refuse
from tutor.solver.labels import node_latex, partial
from tutor.solver.plan import Plan
from tutor.solver.textbook import Textbook
from tutor.solver.tracing import entry_key, split_entry_key, trace

MAX_PATHS = 6
MAX_ENTRIES = 400
MAX_SYMBOLS = 200


def chain_key(text: str) -> str:
    return gradient_key(text.replace(" ", "").replace("][", ","))


def add_entry_chains(wanted: list[str], sheet: Sheet, graph: Graph, plan: Plan) -> None:
    for position, text in enumerate(wanted):
        key = chain_key(text)
        if not re.fullmatch(r"grad/\w+\[[0-9]{1,6}(,[0-9]{1,6})*\]", key):
            raise refuse("An entry is written as W[0, 1], counting from 0.", "entries", position)
        name, at = split_entry_key(parse_key(key).name)
        small = all(
            isinstance(n, int) and entries(node.shape) <= MAX_ENTRIES
            for node in graph.nodes.values()
            for n in node.shape
        )
        if not small or graph.outside_loss:
            raise refuse(
                f"Entries can be followed to a loss through tensors of up to {MAX_ENTRIES} numbers.", "entries"
            )
        if name not in graph.parameters or at not in np.ndindex(in_numbers(graph[name].shape)):
            raise refuse(f"{text} is not an entry of a parameter. Entries count from 0.", "entries", position)
        label = partial(node_latex(graph, graph.loss), _latex(graph, name, at))
        terms = []
        for row, suffix in enumerate(plan.suffixes(1), 1):
            loss = f"{{{node_latex(graph, graph.loss)}}}^{{({row})}}" if plan.rows else node_latex(graph, graph.loss)
            paths = _Chains(sheet, graph, suffix, loss).paths(entry_key(value_key(name), at), position)
            total = combine("add", *(combine("multiply", *path[::-1]) for path in paths))
            in_row = partial(loss, _latex(graph, name, at))
            terms.append(sheet.derive(key + suffix, "gradient", in_row, total, node=name, site=CellOrigin("paths")))
        if plan.rows:
            formula, site = plan.join_rows(terms)
            sheet.derive(key, "gradient", label, formula, node=name, site=site)


def _latex(graph: Graph, name: str, at: tuple[int, ...]) -> str:
    return node_latex(graph, name) + (f"[{', '.join(map(str, at))}]" if at else "")


def _index_or_zeros(cell: Cell) -> Value:
    """Only an index's numbers decide which entries a line uses."""
    if cell.given and cell.given.limit is not None and cell.given.numbers:
        return given_value(cell, FLOAT)
    return np.zeros(in_numbers(cell.shape))


class _Chains:
    def __init__(self, sheet: Sheet, graph: Graph, suffix: str, loss: str) -> None:
        self.sheet, self.graph, self.suffix = sheet, graph, suffix
        # In LaTeX. With rows of data, it is this row's loss.
        self.loss = loss
        # Each entry of each named line, as a formula in the entries before it.
        self.formulas: dict[str, Expr] = {}
        textbook = Textbook(Sheet(dict(sheet.cells)), graph)
        for name in graph.between(graph.wrt, graph.output):
            if graph[name].written is not None:
                key = value_key(name, suffix)
                line = textbook.line(key)
                terms: Value = np.asarray(trace(line, {used: _index_or_zeros(sheet[used]) for used in keys_in(line)}))
                self.formulas |= {entry_key(key, at): terms[at].expr for at in np.ndindex(terms.shape)}

    def paths(self, start: str, position: int) -> list[list[Ref]]:
        found = []
        for path in self._onward(start, position):
            found.append(path)
            if len(found) > MAX_PATHS:
                raise refuse(f"This entry reaches the loss along more than {MAX_PATHS} paths.", "entries", position)
        return found

    def _onward(self, entry: str, position: int) -> Iterator[list[Ref]]:
        if entry == value_key(self.graph.output, self.suffix):
            yield []
        for user, formula in self.formulas.items():
            if entry in keys_in(formula):
                if size(formula) > MAX_SYMBOLS or any(
                    isinstance(p, Call) and p.op == Op.MAX and p.args[2:] for p in walk(formula)
                ):
                    raise refuse(
                        "An entry cannot be followed through a max-pool or a very long line.", "entries", position
                    )
                yield from ([self._factor(user, entry), *rest] for rest in self._onward(user, position))

    def _factor(self, user: str, entry: str) -> Ref:
        (top, top_at), (bottom, bottom_at) = split_entry_key(user), split_entry_key(entry)
        gate, source = self.sheet[top].node, self.sheet[bottom].node
        key = f"factor/{entry_key(gate, top_at)}/{entry_key(source, bottom_at)}{self.suffix}"
        if key in self.sheet:
            return Ref(key)
        derivative = differentiate(self.formulas[user], entry)
        indexed = {each: split_entry_key(each) for each in keys_in(derivative)}
        derivative = substitute(
            derivative, {each: call("index", Ref(cell), at=at) for each, (cell, at) in indexed.items() if at}
        )
        top_latex = self.loss if gate == self.graph.loss else _latex(self.graph, gate, top_at)
        label = partial(top_latex, _latex(self.graph, source, bottom_at))
        return self.sheet.derive(
            key, "local", label, derivative, node=source, site=CellOrigin("factor", edge=(source, gate))
        )
