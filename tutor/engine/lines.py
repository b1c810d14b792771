"""A large scalar model, worked a line at a time: each equation is one gate, with a local derivative for each input."""

from dataclasses import replace

from tutor.algebra.derivatives import bindings, slope_rule
from tutor.algebra.expressions import Call, Expr, Ref, call, combine, keys_in, substitute
from tutor.algebra.tidy import tidy
from tutor.engine.backprop import Pass, partial
from tutor.engine.graph import Graph, Node, node_of
from tutor.engine.sheet import Site


def by_lines(graph: Graph) -> Graph:
    """The graph of named nodes alone. The single gates stay in `gates_within`, and are still what is computed."""
    nodes = {}
    for node in (node for node in graph.nodes.values() if node.named):
        if node.written is not None and not all(graph[source].named for source in node.sources):
            node = replace(node, gate=call("line", *filter(node_of, map(Ref, keys_in(node.written)))))
        nodes[node.name] = node
    return replace(graph, nodes=nodes, gates_within={node.name: node for node in graph.gates})


class LinePass(Pass):
    """The slopes of the gates within a line stay cells of their own, so that a slip in any one can be named."""

    def _send_back(self, node: Node, position: int, source: str) -> Ref:
        if node.gate is None or node.gate.op != "line":
            return super()._send_back(node, position, source)
        edge, place = (source, node.name), f"{node.name}/{source}"
        routes = self._routes(self.graph.gates_within[node.name], edge)
        local = self._local(node, source, place, combine("add", *routes), Site("both-edges", edge=edge))
        parts: dict[str, Expr] = {
            "gate": self._gate(node),
            "out": self.values[node.name],
            "g": self.gradients[node.name],
            "local": local,
        }
        flow = call("multiply", parts["g"], local)
        label = partial(self._latex(self.graph.loss), self._latex(source))
        return self.sheet.derive(
            f"flow/{place}{self.suffix}", "flow", label, flow, node=source, site=Site("flow", parts, position, edge)
        )

    def _routes(self, inner: Node, edge: tuple[str, str]) -> list[Expr]:
        """For each place that the source appears under this gate, the product of the slopes down to it."""
        routes: list[Expr] = []
        for position, below in inner.wires:
            onward = [] if self.graph[below].named else self._routes(self.graph[below], edge)
            if below == edge[0] or onward:
                slope = self._inner_slope(inner, position, below, edge)
                routes += [call("multiply", slope, route) for route in onward] or [slope]
        return routes

    def _inner_slope(self, inner: Node, position: int, below: str, edge: tuple[str, str]) -> Ref:
        key = f"inner/{inner.name}/{position + 1}/{edge[0]}{self.suffix}"
        gate: Call = self._gate(inner)
        parts: dict[str, Expr] = {"gate": gate, "out": self.values[inner.name], **bindings(gate, position)}
        slope = tidy(substitute(slope_rule(gate, position), parts))
        label = partial(self._latex(inner.name), self._latex(below))
        return self.sheet.derive(key, "local", label, slope, node=edge[0], site=Site("slope", parts, position, edge))
