"""Answers given on the graph: wiring its gates, and picking its paths."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal

from tutor.algebra.errors import Unreadable
from tutor.algebra.expressions import Call
from tutor.algebra.operations import operation_of
from tutor.algebra.reading.formulas import check_length
from tutor.autodiff.graph import Edge, Graph, node_of
from tutor.lesson.answers.base import Answer, Reading
from tutor.lesson.marks import Mark, StudentWork
from tutor.lesson.worked import WorkedExercise
from tutor.solver.labels import node_latex

Wires = dict[str, list[str]]


def _graph(worked: WorkedExercise) -> Graph:
    assert worked.graph is not None
    return worked.graph


def split_wires(text: str) -> Wires:
    """x1: w1, x; h1: x1"""
    entries = (entry.partition(":") for entry in text.split(";") if entry.strip())
    return {gate.strip(): [source.strip() for source in sources.split(",")] for gate, _, sources in entries}


@dataclass(frozen=True)
class WiringAnswer(Answer):
    gates: tuple[str, ...]
    kind: Literal["wiring"] = "wiring"
    on_paper: ClassVar[bool] = False
    is_in_statement: ClassVar[bool] = True

    def text_from(self, values: list[str], worked: WorkedExercise) -> str:
        graph, chosen = _graph(worked), iter(values)
        return "; ".join(f"{gate}: {', '.join(next(chosen, '') for _ in graph[gate].wires)}" for gate in self.gates)

    def read(self, text: str, worked: WorkedExercise) -> Reading:
        check_length(text)
        graph, wires = _graph(worked), split_wires(text)
        for gate in self.gates:
            sources = wires.get(gate, [])
            if len(sources) != len(graph[gate].wires) or not all(source in graph.nodes for source in sources):
                raise Unreadable(f"The gate that makes {gate} still needs an input.")
        return Reading("", {gate: wires[gate] for gate in self.gates})

    def mark(self, reading: Reading, worked: WorkedExercise, work: StudentWork) -> Mark:
        graph = _graph(worked)
        for name in (name for name in self.gates if graph[name].named):
            right = self._unfolded(graph, name, self._true_wires(graph))
            if self._unfolded(graph, name, reading.value) == right:
                continue
            written = graph[name].written
            assert written is not None
            line = worked.notation.symbols(worked.in_first_pass(written))
            swapped = self._unfolded(graph, name, reading.value, sorted) == self._unfolded(
                graph, name, self._true_wires(graph), sorted
            )
            error = "has the right inputs, but in the wrong order" if swapped else "is not wired as its equation says"
            return Mark(
                "wrong", f"${node_latex(graph, name)}$ {error}: ${node_latex(graph, name)} = {line}$.", places=(name,)
            )
        return Mark("correct")

    def model(self, worked: WorkedExercise) -> str:
        return "; ".join(f"{gate}: {', '.join(sources)}" for gate, sources in self._true_wires(_graph(worked)).items())

    def guidance(self, worked: WorkedExercise) -> str:
        return "On the graph, choose a value and then the gate that it goes into. Or use these lists."

    def _true_wires(self, graph: Graph) -> Wires:
        return {gate: [source for _, source in graph[gate].wires] for gate in self.gates}

    def _unfolded(self, graph: Graph, name: str, wires: Wires, arrange: Callable[[list[str]], list[str]] = list) -> str:
        """A line's gates as one formula. Nested gates have no names of their own, so like ones can trade places."""
        unused = set(self.gates)

        def spell(gate_name: str) -> str:
            gate = graph[gate_name].gate
            assert isinstance(gate, Call)
            unused.discard(gate_name)
            sources, row = iter(wires[gate_name]), operation_of(gate)
            args = [inside(next(sources)) if node_of(arg) else repr(arg) for arg in gate.args]
            return f"{row.name}{gate.options}({', '.join(sorted(args) if row.commutative else arrange(args))})"

        def inside(source: str) -> str:
            return spell(source) if source in unused and not graph[source].named else source

        return spell(name)


@dataclass(frozen=True)
class PathsAnswer(Answer):
    """The edges of every path from one node to the output, written w>z, z>h."""

    start: str
    kind: Literal["paths"] = "paths"
    on_paper: ClassVar[bool] = False

    def text_from(self, values: list[str], worked: WorkedExercise) -> str:
        return ", ".join(values)

    def read(self, text: str, worked: WorkedExercise) -> Reading:
        graph = _graph(worked)
        edges: set[Edge] = set()
        for written in filter(str.strip, re.split(r"[,;]", text)):
            source, _, gate = (name.strip() for name in written.partition(">"))
            if gate not in graph.nodes or source not in graph[gate].sources:
                raise Unreadable(f"“{written.strip()[:40]}” is not an edge of this graph.")
            edges.add((source, gate))
        if not edges:
            raise Unreadable("Choose at least one edge.")
        return Reading("", edges)

    def mark(self, reading: Reading, worked: WorkedExercise, work: StudentWork) -> Mark:
        graph = _graph(worked)
        start = node_latex(graph, self.start)
        right, chosen = graph.edges_from(self.start), reading.value
        if extra := sorted(chosen - set(right)):
            source, gate = (node_latex(graph, name) for name in extra[0])
            message = f"A change in ${start}$ never travels from ${source}$ to ${gate}$ on its way to the output."
            return Mark("wrong", message, places=tuple(map(">".join, extra)))
        reached = {self.start}
        for source, gate in right:
            if source in reached and (source, gate) not in chosen:
                if any(other == source for other, _ in chosen):
                    name = node_latex(graph, source)
                    message = f"${name}$ is used more than once. Follow every edge that leaves it."
                    return Mark("wrong", message, ("path-missed",), (source,))
                end, output = node_latex(graph, source), node_latex(graph, graph.output)
                message = f"Your path stops at ${end}$. Carry on to ${output}$."
                return Mark("wrong", message, places=(source,))
            reached.add(gate)
        return Mark("correct")

    def model(self, worked: WorkedExercise) -> str:
        return ", ".join(map(">".join, _graph(worked).edges_from(self.start)))

    def guidance(self, worked: WorkedExercise) -> str:
        return "Choose edges on the graph, or in this list."
