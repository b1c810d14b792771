"""The forward pass: compute each gate from its inputs, in order."""

from collections.abc import Mapping
from dataclasses import dataclass

from tutor.algebra.expressions import Call, Ref, substitute
from tutor.autodiff.graph import Graph, Node
from tutor.autodiff.keys import value_key
from tutor.autodiff.sheet import CellOrigin, Sheet


@dataclass(frozen=True)
class Pass:
    """One run of the graph, on one example at one step of descent."""

    sheet: Sheet
    graph: Graph
    # By node, the cell that holds its value.
    values: dict[str, Ref]
    # Tells this pass's cells from those of other passes.
    suffix: str = ""

    @property
    def output(self) -> Ref:
        return self.values[self.graph.output]

    def gate(self, node: Node) -> Call:
        """A node's operation, applied to this pass's values."""
        assert node.gate is not None
        inputs = {value_key(source): self.values[source] for source in node.sources}
        return node.gate.on(*(substitute(argument, inputs) for argument in node.gate.args))


def forward(sheet: Sheet, graph: Graph, leaves: Mapping[str, Ref], suffix: str = "") -> Pass:
    """`leaves` are the cells of the inputs and the parameters."""
    run = Pass(sheet, graph, dict(leaves), suffix)
    for node in graph.single_gates:
        gate = run.gate(node)
        site = CellOrigin("forward", {"gate": gate})
        run.values[node.name] = sheet.record(value_key(node.name, suffix), "value", gate, node.name, site)
    return run
