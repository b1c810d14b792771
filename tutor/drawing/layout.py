"""Graphviz places the nodes and routes the edges. It is given sizes and made-up ids, never anyone's text."""

import json
import threading
from dataclasses import dataclass
from functools import lru_cache

import graphviz
import pygraphviz

Point = tuple[float, float]
Edges = tuple[tuple[int, int, int], ...]
_POINTS_PER_INCH = 72
# Graphviz adds a node wherever an edge passes a column, and its time grows faster than the square of their number.
MAX_TOTAL_SPAN = 2_000
_LANE_HEIGHT = 10
# The Graphviz library keeps global state.
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Layout:
    width: float
    height: float
    centres: tuple[Point, ...]
    # For each edge, the points between its ends that take it round other nodes.
    bends: tuple[tuple[Point, ...], ...]


@lru_cache(maxsize=256)
def lay_out(sizes: tuple[Point, ...], edges: Edges, gap: float) -> Layout:
    """Left to right. Each edge is (from, to, weight), and leads to a later node. Heavier edges are kept straighter."""
    columns = _columns(len(sizes), edges)
    if sum(columns[target] - columns[source] for source, target, _ in edges) > MAX_TOTAL_SPAN:
        return _in_columns(sizes, edges, gap, columns)
    return _by_graphviz(sizes, edges, gap)


def _columns(count: int, edges: Edges) -> list[int]:
    """Each node stands as far to the right as its users allow."""
    depths = [0] * count
    for source, target, _ in sorted(edges, reverse=True):
        depths[source] = max(depths[source], depths[target] + 1)
    deepest = max(depths)
    return [deepest - depth for depth in depths]


def _in_columns(sizes: tuple[Point, ...], edges: Edges, gap: float, columns: list[int]) -> Layout:
    """Nodes are stacked in their columns. A node's long edges share a lane above them all."""
    long_sources = sorted({source for source, target, _ in edges if columns[target] - columns[source] > 1})
    lanes = {source: _LANE_HEIGHT * n for n, source in enumerate(long_sources)}
    width = max(node_width for node_width, _ in sizes)
    bottoms, centres = [float(_LANE_HEIGHT * len(lanes))] * (max(columns) + 1), []
    for column, (_, height) in zip(columns, sizes, strict=True):
        centres.append((column * (width + gap) + width / 2, bottoms[column] + height / 2))
        bottoms[column] += height
    bends: list[tuple[Point, ...]] = []
    for source, target, _ in edges:
        if columns[target] - columns[source] > 1:
            start, end = centres[source][0] + width / 2 + gap, centres[target][0] - width / 2 - gap
            bends.append(((start, lanes[source]), (end, lanes[source])))
        else:
            bends.append(())
    return Layout(len(bottoms) * (width + gap) - gap, max(bottoms), tuple(centres), tuple(bends))


def _by_graphviz(sizes: tuple[Point, ...], edges: Edges, gap: float) -> Layout:
    dot = graphviz.Digraph(
        # The limits keep a 500-node graph quick, at some cost in crossings.
        graph_attr={
            "rankdir": "LR",
            "ranksep": _inches(gap),
            "nodesep": "0.06",
            "splines": "polyline",
            "nslimit": "8",
            "mclimit": "0.5" if len(edges) > 200 else "2",
        },
        node_attr={"shape": "box", "label": "", "fixedsize": "true"},
        edge_attr={"arrowhead": "none", "tailport": "e", "headport": "w"},
    )
    for n, (width, height) in enumerate(sizes):
        dot.node(f"n{n}", width=_inches(width), height=_inches(height))
    for n, (source, target, weight) in enumerate(edges):
        dot.edge(f"n{source}", f"n{target}", id=f"e{n}", weight=str(weight))
    with _LOCK:
        placed = json.loads(pygraphviz.AGraph(string=dot.source).draw(format="json0", prog="dot"))
    *_, width, height = map(float, placed["bb"].split(","))

    def point(text: str) -> Point:
        x, y = map(float, text.split(","))
        return x, height - y

    centres = {node["name"]: point(node["pos"]) for node in placed["objects"]}
    # Every third control point is on the curve.
    routes = {edge["id"]: tuple(map(point, edge.get("pos", "").split()[3:-1:3])) for edge in placed.get("edges", [])}
    return Layout(
        width,
        height,
        tuple(centres[f"n{n}"] for n in range(len(sizes))),
        tuple(routes[f"e{n}"] for n in range(len(edges))),
    )


def _inches(points: float) -> str:
    return f"{points / _POINTS_PER_INCH:.3f}"
