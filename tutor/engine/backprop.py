"""Backpropagation: one walk forward through the graph, and one walk back, each writing cells on a sheet.

Nothing here knows any particular operation, or any number. The table of operations supplies each gate's derivative,
and running the sheet supplies the numbers, whether for one scalar or for a batch of images.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from tutor.algebra.derivatives import ARGUMENTS, bindings, slope_rule
from tutor.algebra.expressions import ONE, ZERO, Call, Expr, Ref, call, combine, number, rebuild, substitute
from tutor.algebra.operations import options_of, row_of
from tutor.algebra.reading import rule, settle
from tutor.algebra.reading.vocabulary import Vocabulary
from tutor.algebra.shapes import Shape, axes_of
from tutor.algebra.tidy import tidy
from tutor.engine.graph import Graph, Node, value_key
from tutor.engine.sheet import Sheet, Site


def partial(of: str, by: str) -> str:
    return rf"\frac{{\partial {of}}}{{\partial {by}}}"


@dataclass
class Pass:
    """One trip through the graph, for one row of data at one step of descent."""

    sheet: Sheet
    graph: Graph
    # The cell that holds each leaf, and in time each gate.
    values: dict[str, Ref]
    # Tells this pass's cells from those of other passes.
    suffix: str = ""
    # Set above the output's name where there are several rows.
    superscript: str = ""
    gradients: dict[str, Ref] = field(default_factory=dict)

    def forward(self) -> Ref:
        """Compute every gate from its inputs, and return the output."""
        for node in self.graph.single_gates:
            gate = self._gate(node)
            key, site = value_key(node.name, self.suffix), Site("forward", {"gate": gate})
            self.values[node.name] = self.sheet.derive(
                key, "value", self._latex(node.name), gate, node.name, node.name, site
            )
        return self.values[self.graph.output]

    def backward(self, upstream: Expr = ONE) -> Mapping[str, Ref]:
        """Find the gradient of every node that lies between a differentiated leaf and the output."""
        arriving: dict[str, list[Expr]] = defaultdict(list)
        arriving[self.graph.output].append(upstream)
        # In reverse order, every use of a node has sent its share back before the node's own turn comes.
        for node in reversed(self.graph.nodes.values()):
            if node.name not in self.graph.active and node.name not in self.graph.wrt:
                continue
            self._gather(node, arriving[node.name][::-1])
            for position, source in reversed(node.wires):
                if source in self.graph.active:
                    arriving[source].append(self._send_back(node, position, source))
            self._join_repeated_inputs(node)
        return self.gradients

    def _gather(self, node: Node, flows: list[Expr]) -> None:
        """A node moves the output along every path that leaves it, so its gradient is the sum over its uses."""
        loss, value = self.graph.loss, self.values[node.name]
        total = combine("add", *flows) if flows or not node.shape else call("spread", ZERO, value)
        label = partial(self._latex(loss), self._latex(node.name))
        site = Site("paths", {"of": self.values[self.graph.output], "by": value})
        key = f"grad/{node.name}{self.suffix}"
        self.gradients[node.name] = self.sheet.derive(
            key, "gradient", label, total, f"d{loss}/d{node.name}", node.name, site
        )

    def _send_back(self, node: Node, position: int, source: str) -> Ref:
        """The chain rule along one edge: the gradient that arrived at the gate, times the gate's own derivative."""
        gate, edge = self._gate(node), (source, node.name)
        parts: dict[str, Expr] = {"gate": gate, "out": self.values[node.name], "g": self.gradients[node.name]}
        place = f"{node.name}/{source}" + (f".{position + 1}" if _uses(node, source) > 1 else "")
        if row_of(gate).elementwise:
            parts |= bindings(gate, position)
            slope = tidy(substitute(slope_rule(gate, position), parts))
            local = self._local(node, source, place, slope, Site("slope", parts, position, edge))
            parts = {**parts, "local": local}
            flow: Expr = call("multiply", parts["g"], local)
        else:
            parts |= dict(zip(ARGUMENTS, gate.args, strict=False))
            flow = self._tensor_rule(gate, position, parts)
        flow = unbroadcast(flow, self.sheet, self.graph[source].shape)
        label = partial(self._latex(self.graph.loss), self._latex(source))
        site = Site("flow", parts, position, edge)
        return self.sheet.derive(f"flow/{place}{self.suffix}", "flow", label, flow, node=source, site=site)

    def _local(self, node: Node, source: str, place: str, slope: Expr, site: Site) -> Ref:
        label = partial(self._latex(node.name), self._latex(source))
        return self.sheet.derive(
            f"local/{place}{self.suffix}", "local", label, slope, f"d{node.name}/d{source}", source, site
        )

    def _join_repeated_inputs(self, node: Node) -> None:
        """x * x has two edges from x, but only one thing can be meant by its derivative by x: their sum."""
        for source in node.sources:
            keys = [f"local/{node.name}/{source}.{position + 1}{self.suffix}" for position, _ in node.wires]
            if slopes := [Ref(key) for key in keys if key in self.sheet]:
                site = Site("both-edges", {"gate": self._gate(node)}, edge=(source, node.name))
                self._local(node, source, f"{node.name}/{source}", combine("add", *slopes), site)

    def _tensor_rule(self, gate: Call, position: int, parts: Mapping[str, Expr]) -> Expr:
        back = row_of(gate).back
        assert back is not None
        text = back(*map(self.sheet.shape_of, gate.args), **options_of(gate))[position]
        flow, _ = settle(substitute(rule(text), parts), Vocabulary(shape_by_key=lambda key: self.sheet[key].shape))
        return rebuild(flow, self._counted)

    def _counted(self, part: Expr) -> Expr:
        """The n of a mean, as a number or by the names of its sizes."""
        if not (isinstance(part, Call) and part.op == "count"):
            return part
        shape = self.sheet.shape_of(part.args[0])
        sizes = (shape[axis] for axis in axes_of(shape, dict(part.options).get("axis")))
        return tidy(combine("multiply", *(number(n) if isinstance(n, int) else Ref(f"size/{n}") for n in sizes)))

    def _gate(self, node: Node) -> Call:
        assert node.gate is not None
        gate = substitute(node.gate, {value_key(source): self.values[source] for source in node.sources})
        assert isinstance(gate, Call)
        return gate

    def _latex(self, name: str) -> str:
        marked = self.superscript and name == self.graph.loss
        return f"{{{self.graph.latex(name)}}}^{{{self.superscript}}}" if marked else self.graph.latex(name)


def _uses(node: Node, source: str) -> int:
    return sum(name == source for _, name in node.wires)


def unbroadcast(gradient: Expr, sheet: Sheet, shape: Shape) -> Expr:
    """An argument that was stretched to fit was used many times over, so the gradients of its copies add up."""
    full = sheet.shape_of(gradient)
    if full == shape:
        return gradient
    if not shape:
        return call("sum", gradient)
    added = tuple(range(len(full) - len(shape)))
    if added:
        gradient = call("sum", gradient, axis=added if added[1:] else 0)
    stretched = tuple(axis for axis, size in enumerate(shape) if size != full[len(added) + axis])
    if stretched:
        gradient = call("sum", gradient, axis=stretched if stretched[1:] else stretched[0], keepdims=True)
    return gradient
