"""Small pictures: a tree, some curves, and a sliding layer's connections."""

import math
from dataclasses import dataclass

import numpy as np

from tutor.drawing.part_view import PartView
from tutor.drawing.plots import Axes, span
from tutor.drawing.trees import TreePicture, draw_tree

SPACING = 46


def tree_of(figure: PartView) -> TreePicture:
    return draw_tree(figure.part.data["tree"], figure.visible)


def curves_of(figure: PartView) -> tuple[Axes, list[tuple[str, str]]]:
    """The axes, and each curve's label and path."""
    plot = figure.part.data["plot"]
    curves = [(curve["label"], [math.nan if y is None else y for y in curve["ys"]]) for curve in plot["curves"]]
    axes = Axes(tuple(plot["between"]), span(y for _, ys in curves for y in ys))
    return axes, [(label, axes.line(np.linspace(*axes.xs, len(ys)), ys)) for label, ys in curves]


@dataclass(frozen=True)
class Connections:
    width: float
    inputs: list[float]
    outputs: list[float]
    # From, to, and which of the window's weights it carries. A pool's lines carry none.
    lines: list[tuple[float, float, int | None]]
    # Until the shape is found, only the first window is drawn.
    complete: bool


def connections_of(figure: PartView) -> Connections:
    network = figure.part.network
    assert network is not None and network.layers[0].window is not None
    layer, window, complete = network.layers[0], network.layers[0].window, "shape/1" in figure.visible
    length, count = network.shapes[0][1], network.shapes[1][1] if complete else 1
    outputs, lines = [], []
    for n in range(min(count, 2 * length)):
        places = [n * window.stride[0] - window.padding[0] + k * window.dilation[0] for k in range(window.size[0])]
        outputs.append(SPACING * ((places[0] + places[-1]) / 2 + 0.5))
        lines += [
            (SPACING * (place + 0.5), outputs[-1], k if layer.type.has_weights else None)
            for k, place in enumerate(places[: 2 * length])
            if 0 <= place < length
        ]
    return Connections(SPACING * length, [SPACING * (n + 0.5) for n in range(length)], outputs, lines, complete)
