"""A computation graph as a file that stands alone: SVG, with no style sheet, or DOT."""

import unicodedata
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

import graphviz

from tutor.algebra.shapes import dimensions
from tutor.autodiff.graph import Graph
from tutor.autodiff.keys import gradient_key, value_key
from tutor.drawing.graph import EdgeShape, NodeShape, Picture, draw_graph, glyph_of
from tutor.drawing.paper.svg import GRADIENT, INK, UPDATE, VALUE, WASH, WIRE, add, add_text, canvas, set_attributes
from tutor.drawing.plain import plain
from tutor.lesson.worked import WorkedExercise
from tutor.solver.labels import node_latex

_ACCENTS = {"\u0302": "ˆ", "\u0304": "¯", "\u0303": "˜"}


@dataclass
class GraphFile:
    worked: WorkedExercise
    # Whether it shows the values and gradients of the first pass, or only the given values.
    solved: bool
    # Cells that it shows either way.
    shown: Container[str] = ()

    @property
    def graph(self) -> Graph:
        assert self.worked.graph is not None
        return self.worked.graph

    @cached_property
    def picture(self) -> Picture:
        return draw_graph(self.graph)

    def svg(self, left: float = 0, right: float | None = None) -> str:
        """The whole graph, or the strip of it between `left` and `right`."""
        root = canvas((right or self.picture.width) - left, self.picture.height, left)
        arrow = add(add(root, "defs"), "marker", id="arrow", refX=8, refY=4, orient="auto")
        set_attributes(arrow, markerWidth=9, markerHeight=8, markerUnits="userSpaceOnUse")
        add(arrow, "path", d="M0,0.5 L9,4 L0,7.5 z", fill=WIRE)
        for edge in self.picture.edges:
            self._edge(root, edge)
        for node in self.picture.nodes.values():
            self._node(root, node)
        return tostring(root, encoding="unicode")

    def strips(self, widest: float) -> list[tuple[float, float]]:
        """Cut between the columns of nodes, into pieces of about equal width."""
        nodes, width = self.picture.nodes.values(), self.picture.width
        gaps = {node.left + node.width + 22 for node in nodes}
        cuts = [x for x in gaps if x < width - 60 and not any(n.left - 8 < x < n.left + n.width + 16 for n in nodes)]
        pieces = int(width // widest) + 1
        chosen = {min(cuts, key=lambda x: abs(x - n * width / pieces)) for n in range(1, pieces) if cuts}
        ends = [0, *sorted(chosen), width]
        return list(pairwise(ends))

    def dot(self) -> str:
        dot = graphviz.Digraph(graph_attr={"rankdir": "LR"})
        ids = {name: f"n{n}" for n, name in enumerate(self.graph.nodes)}
        for name, node in self.graph.nodes.items():
            title = plain(node_latex(self.graph, name)) + (f"  ({glyph_of(node.gate)})" if node.gate else "")
            gradient = self._gradient(name)
            lines = filter(None, (title, self._value(name), gradient and f"gradient {gradient}"))
            label = graphviz.nohtml(r"\n".join(graphviz.escape(line).replace("&", "&amp;") for line in lines))
            colour = UPDATE if node.kind == "parameter" else INK
            dot.node(ids[name], label, shape="ellipse" if node.gate else "box", color=colour)
        dot.edges((ids[source], ids[node.name]) for node in self.graph.gates for _, source in node.wires)
        return str(dot.source)

    def _value(self, name: str) -> str:
        node = self.graph[name]
        if node.shape:
            return f"[{dimensions(node.shape)}]"
        in_pass = value_key(name, self.worked.first_pass)
        key = in_pass if in_pass in self.worked.sheet else value_key(name)
        return self._number(key) if self.solved or node.gate is None or key in self.shown else ""

    def _gradient(self, name: str) -> str:
        key = gradient_key(name, self.worked.first_pass)
        return self._number(key) if self.solved or key in self.shown else ""

    def _number(self, key: str) -> str:
        worked = self.worked
        is_a_number = key in worked.sheet and worked.solution.has_numbers and not worked.sheet[key].shape
        return worked.notation.text(key).replace("-", "−") if is_a_number else ""

    def _edge(self, root: Element, edge: EdgeShape) -> None:
        add(root, "path", d=edge.path, fill="none", stroke=WIRE, stroke_width=1.3, marker_end="url(#arrow)")
        add_text(root, edge.port, edge.port_at[0], edge.port_at[1] + 4, 13, fill=WIRE)

    def _node(self, root: Element, node: NodeShape) -> None:
        x, y = node.name_x, node.y
        if node.glyph:
            add(root, "path", d=f"M{node.left + node.gate_width:.1f},{y:.1f} h6", stroke=WIRE, stroke_width=1.3)
            add(root, "rect", x=node.left, y=y - 17, width=node.gate_width, height=34, rx=17, fill=WASH, stroke=WIRE)
            add_text(root, node.glyph, node.left + node.gate_width / 2, y + 4.5, 13 if len(node.glyph) > 2 else 17)
        else:
            box = add(root, "rect", x=node.left, y=y - 14, width=node.name_width, height=28, rx=6, fill="none")
            if node.kind == "parameter":
                set_attributes(box, stroke=UPDATE)
            else:
                set_attributes(box, stroke=WIRE, stroke_dasharray="3 3")
        _name(root, node)
        add_text(root, self._value(node.name), x, y - 21, 14, fill=VALUE)
        add_text(root, self._gradient(node.name), x, y + 31, 14, fill=GRADIENT)


def _name(root: Element, node: NodeShape) -> None:
    x, y, base = node.name_x, node.y, node.base
    # Maths fonts do not place an accent over its letter by themselves.
    accent = _ACCENTS.get(base[-1:], "")
    base = base[:-1] if accent else base
    if longest := max(len(node.subscript), len(node.superscript)):
        corner = x + node.name_width / 2 - 7 - 5.5 * longest
        add_text(root, base, corner, y + 5, 18, text_anchor="end")
        add_text(root, node.superscript, corner, y - 2, 12, text_anchor="start")
        add_text(root, node.subscript, corner, y + 9, 12, text_anchor="start")
        x = corner - 5
    else:
        add_text(root, base, x, y + 5, 18)
    is_tall = unicodedata.normalize("NFKC", base) not in "acegmnopqrsuvwxyzαγεημνπρστω"
    add_text(root, accent, x + 1.5, y + 5 - 4.5 * is_tall, 18)
