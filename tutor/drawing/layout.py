"""Graphviz places the nodes and routes the edges. It is given sizes and made-up ids, never anyone's text."""

import json
import threading
from dataclasses import dataclass
from functools import lru_cache

import graphviz
import pygraphviz

Point = tuple[float, float]
_POINTS_PER_INCH = 72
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
def lay_out(sizes: tuple[Point, ...], edges: tuple[tuple[int, int, int], ...], gap: float) -> Layout:
    """Left to right. Each edge is (from, to, weight); heavier edges are kept straighter."""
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
