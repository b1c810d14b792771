"""The whole working of a problem: a pass for each row of data at each step of descent, and the updates between."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from tutor.algebra.expressions import ONE, Expr, Ref, call, combine, number
from tutor.algebra.names import name_latex
from tutor.engine.backprop import Pass, partial
from tutor.engine.graph import Graph, value_key
from tutor.engine.lines import LinePass
from tutor.engine.model import size_names
from tutor.engine.sheet import Cell, Given, Role, Sheet, Site
from tutor.engine.updates import Descent, Update, add_settings

AFTER = "after"


@dataclass(frozen=True)
class Plan:
    """How often the graph is run, and what is done with the results."""

    rows: int = 0
    reduce: Literal["sum", "mean"] | None = None
    update: Update | None = None

    @property
    def steps(self) -> int:
        return self.update.steps if self.update else 1

    def suffixes(self, step: int | str) -> list[str]:
        """The key suffix of each pass at one step."""
        return [suffix(step, row + 1) for row in range(self.rows)] or [suffix(step)]

    def join_rows(self, terms: Sequence[Expr], parts: Mapping[str, Expr] = {}) -> tuple[Expr, Site]:
        """The formula and the site of a cell that sums or averages one cell from each row."""
        total, count = combine("add", *terms), number(len(terms))
        formula = call("divide", total, count) if self.reduce == "mean" else total
        return formula, Site(f"rows-{self.reduce}", {**parts, "total": total, "n": count})


def suffix(step: int | str = 1, row: int = 0) -> str:
    parts = [step if isinstance(step, str) else f"step{step}"] * (step != 1) + [f"row{row}"] * bool(row)
    return "@" + ".".join(parts) if parts else ""


def is_in_a_row(key: str) -> bool:
    return "row" in key.partition("@")[2]


@lru_cache(maxsize=4096)
def scope_title(key: str) -> str:
    """For a key that ends in @step2.row1, "Descent step 2, row 1"."""
    words = re.findall(r"(?:step|row)\d+|after", key.partition("@")[2])
    return (
        re.sub(r"(\d+)", r" \1", ", ".join(words))
        .replace("after", "after the update")
        .replace("step", "descent step")
        .capitalize()
    )


@dataclass
class _Writer:
    graph: Graph
    plan: Plan
    sheet: Sheet = field(default_factory=Sheet)
    shared: dict[str, Ref] = field(default_factory=dict)
    rows: list[dict[str, Ref]] = field(default_factory=list)

    def give(self, name: str, given: Given, row: int = 0) -> Ref:
        key = value_key(name, suffix(row=row))
        return self.sheet.add(
            Cell(key, "value", self.graph.latex(name), self.graph[name].shape, None, given, name, name)
        )

    def forward(self, step: int | str) -> list[Pass]:
        passes, walk = [], LinePass if self.graph.gates_within else Pass
        for row, (ending, leaves) in enumerate(zip(self.plan.suffixes(step), self.rows or [{}], strict=True)):
            passes.append(
                walk(self.sheet, self.graph, {**self.shared, **leaves}, ending, f"({row + 1})" * bool(leaves))
            )
        outputs = [each.forward() for each in passes]
        if self.rows:
            output = self.graph.output
            self._reduce(value_key(output, suffix(step)), "value", self.graph.latex(output), outputs, output, output)
        return passes

    def backward(self, passes: list[Pass], step: int, upstream: Expr) -> None:
        gradients = [each.backward(upstream) for each in passes]
        output, loss = self.graph.output, self.graph.loss
        for name in self.graph.wrt if self.rows else ():
            if name in self.shared:
                label, terms = partial(self.graph.latex(loss), self.graph.latex(name)), [row[name] for row in gradients]
                parts: dict[str, Expr] = {"of": Ref(value_key(output, suffix(step))), "by": self.shared[name]}
                self._reduce(f"grad/{name}{suffix(step)}", "gradient", label, terms, f"d{loss}/d{name}", name, parts)

    def _reduce(
        self, key: str, role: Role, label: str, terms: list[Ref], name: str, node: str, parts: Mapping[str, Expr] = {}
    ) -> None:
        formula, site = self.plan.join_rows(terms, parts)
        self.sheet.derive(key, role, label, formula, name, node, site)


def write_sheet(
    graph: Graph,
    plan: Plan,
    givens: Mapping[str, Given],
    rows: Sequence[Mapping[str, Given]] = (),
    upstream: Given | None = None,
) -> Sheet:
    writer = _Writer(graph, plan)
    sheet, output = writer.sheet, graph[graph.output]
    add_sizes(sheet, size_names(graph.nodes))
    writer.shared = {name: writer.give(name, given) for name, given in givens.items()}
    writer.rows = [{name: writer.give(name, given, n + 1) for name, given in row.items()} for n, row in enumerate(rows)]
    seed: Expr = ONE
    if upstream is not None:
        label = partial(graph.latex(graph.loss), graph.latex(output.name))
        name = f"d{graph.loss}/d{output.name}"
        seed = sheet.add(Cell("upstream", "gradient", label, output.shape, None, upstream, name, output.name))
    descents = []
    if plan.update:
        settings = add_settings(sheet, plan.update, set(graph.nodes))
        descents = [Descent(sheet, plan.update, settings, name) for name in graph.parameters]

    for step in range(1, plan.steps + 1):
        passes = writer.forward(step)
        if graph.wrt:
            writer.backward(passes, step, seed)
        for descent in descents:
            gradient = Ref(f"grad/{descent.name}{suffix(step)}")
            writer.shared[descent.name] = descent.step(writer.shared[descent.name], gradient, step)
    if descents and upstream is None:
        writer.forward(AFTER)
    return sheet


def add_sizes(sheet: Sheet, names: list[str]) -> None:
    for name in names:
        sheet.add(Cell(f"size/{name}", "setting", name_latex(name), given=Given(domain="size"), name=name))
