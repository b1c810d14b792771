"""A small dense network, as neurons and the weights between them."""

from dataclasses import dataclass, field

from tutor.algebra.expressions import Expr, Ref, operands, walk
from tutor.algebra.operations.names import Op
from tutor.autodiff.graph import Graph, node_of
from tutor.drawing.layout import Point

MAX_NEURONS = 8
_COLUMN, _ROW = 210, 84
Entry = tuple[str, tuple[int, ...]]


@dataclass(frozen=True)
class Neuron:
    entry: Entry
    at: Point


@dataclass(frozen=True)
class Synapse:
    entry: Entry
    start: Point
    end: Point
    # Too many labels would hide each other.
    labelled: bool


@dataclass
class Network:
    width: float = 0
    height: float = 0
    columns: list[tuple[str, float]] = field(default_factory=list)
    neurons: list[Neuron] = field(default_factory=list)
    synapses: list[Synapse] = field(default_factory=list)


@dataclass(frozen=True)
class _Dense:
    source: str
    weights: str
    target: str
    # Whether the weights' first index is that of the source.
    source_first: bool


def _dense_layers(graph: Graph) -> list[_Dense]:
    def parameter(expr: Expr) -> str | None:
        name = node_of(next(iter(operands(expr, Op.TRANSPOSE)), expr))
        return name if name in graph.parameters else None

    layers = []
    for node in graph.gates:
        for left, right in filter(None, (operands(part, Op.MATMUL) for part in walk(node.written or Ref("")))):
            weights, other = (left, right) if parameter(left) else (right, left)
            name, source = parameter(weights), node_of(other)
            if name and source and len(graph[source].shape) == 1 and len(node.shape) <= 1:
                layers.append(
                    _Dense(source, name, node.name, (weights is right) != bool(operands(weights, Op.TRANSPOSE)))
                )
    return layers


def draw_neurons(graph: Graph) -> Network | None:
    """None unless the model is a chain of small dense layers."""
    layers = _dense_layers(graph)
    # A column shows what the next layer takes in, which is usually this layer's activation.
    names = [layer.source for layer in layers] + [layer.target for layer in layers[-1:]]
    sizes = [size for name in names if isinstance(size := (*graph[name].shape, 1)[0], int) and size <= MAX_NEURONS]
    chained = all(
        graph.between((layer.target,), name) and graph[layer.target].shape == graph[name].shape
        for layer, name in zip(layers, names[1:], strict=True)
    )
    if not layers or len(sizes) < len(names) or not chained:
        return None
    network = Network(_COLUMN * len(layers) + 100, _ROW * max(sizes) + 24)

    def at(column: int, row: int) -> Point:
        return 50 + column * _COLUMN, 24 + _ROW * (row + (max(sizes) - sizes[column] + 1) / 2)

    for column, name in enumerate(names):
        network.columns.append((name, at(column, 0)[0]))
        network.neurons += [
            Neuron((name, (row,) * len(graph[name].shape)), at(column, row)) for row in range(sizes[column])
        ]
    for column, layer in enumerate(layers):
        for i in range(sizes[column]):
            for j in range(sizes[column + 1]):
                index = (i,) if len(graph[layer.weights].shape) == 1 else (i, j) if layer.source_first else (j, i)
                labelled = sizes[column] * sizes[column + 1] <= 9
                network.synapses.append(Synapse((layer.weights, index), at(column, i), at(column + 1, j), labelled))
    return network
