from itertools import combinations

from tests.support import lesson_of
from tutor.drawing.graph import draw_graph


def recurrence(lines):
    return "\n".join(f"h{n + 1} = tanh(w*h{n} + u*x)" for n in range(lines))


def test_a_graph_with_many_long_edges_is_laid_out_without_graphviz(monkeypatch):
    monkeypatch.delattr("pygraphviz.AGraph")
    text = f"title: T\nmodel: {recurrence(45).splitlines()}\ninputs: {{x: 1, h0: 1}}\nparameters: {{w: 1, u: 1}}"
    picture = draw_graph(lesson_of(text).parts[0].worked.graph)
    nodes = picture.nodes
    assert all(nodes[edge.source].left + nodes[edge.source].width < nodes[edge.target].left for edge in picture.edges)
    for one, other in combinations(nodes.values(), 2):
        assert abs(one.y - other.y) > 60 or abs(one.left - other.left) > max(one.width, other.width)
    assert all(0 < node.y < picture.height and node.left + node.width < picture.width for node in nodes.values())
