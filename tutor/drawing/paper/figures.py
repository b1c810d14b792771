"""Figures other than the graph, for paper. Dashes and hollow dots tell things apart without colour."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from tutor.drawing.classifier import ROC_AXES, ClassifierView
from tutor.drawing.paper.svg import GRADIENT, INK, UPDATE, VALUE, WASH, WIRE, add, add_text, canvas
from tutor.drawing.part_view import PartView
from tutor.drawing.pictures import connections_of, curves_of, tree_of
from tutor.drawing.plots import Axes
from tutor.drawing.table import HISTOGRAM, TableView
from tutor.drawing.trees import HEIGHT
from tutor.lesson.answers import PointsAnswer
from tutor.lesson.marks import literal

# Each line's name in a caption, its colour and its dashes.
_SERIES = (
    ("Solid", VALUE, "none"),
    ("Dashed", GRADIENT, "7 4"),
    ("Dotted", UPDATE, "2 3"),
    ("Dash-dot", WIRE, "10 3 2 3"),
)
_RULE = "#dfe1e5"
_HISTOGRAMS_IN_A_ROW = 5
# Room for the name of an axis.
_MARGIN = 20


@dataclass(frozen=True)
class Drawing:
    svg: Element
    # In Markdown.
    caption: str


def drawings_of(view: PartView) -> list[Drawing]:
    draw = {
        "curves": _curves,
        "connections": _connections,
        "tree": _grown_tree,
        "classifier": _classifier,
        "table": _table,
    }
    return [drawing for name in view.part.figures if name in draw for drawing in draw[name](view)]


def roc_grid(answer: PointsAnswer) -> Drawing:
    """Somewhere to plot, with a dot wherever a point can lie."""
    root = _roc()
    negatives, positives = answer.grid
    for across in range(negatives + 1):
        for up in range(positives + 1):
            add(root, "circle", cx=ROC_AXES.x(across / negatives), cy=ROC_AXES.y(up / positives), r=1.5, fill=WIRE)
    return Drawing(root, "")


def _curves(view: PartView) -> Iterator[Drawing]:
    axes, curves = curves_of(view)
    root = _plot(axes, "x")
    yield Drawing(root, _add_series(root, ((f"${label}$", path) for label, path in curves)))


def _connections(view: PartView) -> Iterator[Drawing]:
    layer = connections_of(view)
    # An output whose window starts in the padding lies beyond the inputs.
    left, right = min(0, layer.outputs[0] - 14), max(layer.width, layer.outputs[-1] + 14)
    root = canvas(right - left, 110, left)
    for start, end, weight in layer.lines:
        _add_line(root, f"M{start},16 L{end},94", weight or 0)
    for y, row in ((16, layer.inputs), (94, layer.outputs)):
        for x in row:
            add(root, "circle", cx=x, cy=y, r=11, fill=WASH, stroke=WIRE)
    caption = "Inputs above, and one output channel below."
    yield Drawing(root, caption if layer.complete else f"{caption} Only its first output is drawn.")


def _grown_tree(view: PartView) -> Iterator[Drawing]:
    if view.part.data["tree"]["cell"] in view.visible:
        yield _tree(view, "The whole tree.")


def _tree(view: PartView, caption: str) -> Drawing:
    tree = tree_of(view)
    root = canvas(tree.width, tree.height)
    for parent, child, branch in tree.branches:
        path = f"M{parent.x},{parent.y + HEIGHT} v12 H{child.x} V{child.y}"
        add(root, "path", d=path, fill="none", stroke=WIRE)
        add(root, "rect", x=child.x - 2, y=child.y - 24, width=4, height=16, fill="white")
        add_text(root, branch, child.x, child.y - 12, 13)
    for box in tree.boxes:
        size = {"width": box.width, "height": HEIGHT, "rx": 18 if box.state == "leaf" else 6}
        add(root, "rect", x=box.x - box.width / 2, y=box.y, fill=WASH, stroke=WIRE, **size)
        add_text(root, box.title, box.x, box.y + 19, 14)
        add_text(root, box.note, box.x, box.y + 36, 13, fill=WIRE)
    return Drawing(root, caption)


def _classifier(view: PartView) -> Iterator[Drawing]:
    classifier = ClassifierView(view)
    if len(classifier.scores) == 2:
        strip = classifier.strip
        root = canvas(strip.width, strip.height)
        _add_x_axis(root, strip)
        for name, x, y, _ in classifier.dots:
            _add_dot(root, x, y, 5, is_positive=name == "positives")
        yield Drawing(root, "The scores. Positives are filled, and negatives are hollow.")
    if classifier.exploring:
        root = _roc()
        curves = [("the full curve", classifier.full_curve)]
        if classifier.plotted:
            curves.append(("through the plotted points", classifier.trapezoids))
        caption = _add_series(root, curves)
        for x, y in classifier.plotted:
            add(root, "circle", cx=x, cy=y, r=3.5, fill=GRADIENT)
        yield Drawing(root, caption)


def _table(view: PartView) -> Iterator[Drawing]:
    table = TableView(view, {})
    positive, negative = map(literal, table.data["classes"])
    caption = f"Shaded: {positive}. Outlined: {negative}. Each class is scaled to the same area."
    yield Drawing(_histograms(table), caption)
    if "tree" in table.pictures:
        yield _tree(view, f"Each box counts its training rows, as {positive} : {negative}.")
    if "plane" in table.pictures:
        root = _plot(table.axes, *(table.data["names"][n] for n in table.plane))
        for outline, share in table.boxes:
            add(root, "path", d=outline, fill=VALUE if share > 0.5 else "none", fill_opacity=0.2, stroke=INK)
        for x, y, is_positive in table.dots:
            _add_dot(root, x, y, 2.3, is_positive=is_positive)
        yield Drawing(root, f"A tree's cuts in two features. Filled dots and shaded boxes are {positive}.")
    if "curves" in table.pictures:
        root = _roc()
        yield Drawing(root, f"On the held-out rows. {_add_series(root, table.curves.items())}")


def _histograms(table: TableView) -> Element:
    histograms, width, height = table.histograms, HISTOGRAM.width, HISTOGRAM.height + _MARGIN
    rows = -(-len(histograms) // _HISTOGRAMS_IN_A_ROW)
    root = canvas(width * min(len(histograms), _HISTOGRAMS_IN_A_ROW), height * rows)
    for n, histogram in enumerate(histograms):
        row, column = divmod(n, _HISTOGRAMS_IN_A_ROW)
        panel = add(root, "g", transform=f"translate({column * width} {row * height + _MARGIN})")
        add_text(panel, histogram.name[:20], width / 2, -4, 14)
        add(panel, "path", d=histogram.outlines[0], fill=VALUE, fill_opacity=0.4)
        add(panel, "path", d=histogram.outlines[1], fill="none", stroke=GRADIENT, stroke_width=1.3)
        add_text(panel, histogram.ends[0], HISTOGRAM.left, HISTOGRAM.bottom + 14, 12, text_anchor="start")
        add_text(panel, histogram.ends[1], HISTOGRAM.right, HISTOGRAM.bottom + 14, 12, text_anchor="end")
    return root


def _roc() -> Element:
    root = _plot(ROC_AXES, "False positive rate", "True positive rate")
    add(root, "path", d=ROC_AXES.line([0, 1], [0, 1]), stroke=WIRE, stroke_width=0.5)
    return root


def _plot(axes: Axes, across: str, up: str = "") -> Element:
    root = canvas(axes.width + _MARGIN, axes.height + _MARGIN, left=-_MARGIN)
    _add_x_axis(root, axes)
    add(root, "path", d=f"M{axes.left},{axes.top} V{axes.bottom}", stroke=WIRE)
    for y, text in axes.y_ticks:
        add(root, "path", d=f"M{axes.left},{y} H{axes.right}", stroke=_RULE)
        add_text(root, text, axes.left - 6, y + 4, 12, text_anchor="end")
    add_text(root, across, (axes.left + axes.right) / 2, axes.height + 12, 13)
    add_text(root, up, -(axes.top + axes.bottom) / 2, -4, 13, transform="rotate(-90)")
    return root


def _add_x_axis(root: Element, axes: Axes) -> None:
    add(root, "path", d=f"M{axes.left},{axes.bottom} H{axes.right}", stroke=WIRE)
    for x, text in axes.x_ticks:
        add(root, "path", d=f"M{x},{axes.top} V{axes.bottom}", stroke=_RULE)
        add_text(root, text, x, axes.bottom + 17, 12)


def _add_series(root: Element, curves: Iterable[tuple[str, str]]) -> str:
    """Draws each label's path, and gives the legend."""
    legend = []
    for n, (label, path) in enumerate(curves):
        _add_line(root, path, n)
        legend.append(f"{_SERIES[n][0]}: {label}.")
    return " ".join(legend)


def _add_line(parent: Element, path: str, series: int) -> None:
    _, colour, dashes = _SERIES[series % len(_SERIES)]
    add(parent, "path", d=path, fill="none", stroke=colour, stroke_width=2, stroke_dasharray=dashes)


def _add_dot(parent: Element, x: float, y: float, radius: float, *, is_positive: bool) -> None:
    colours = {"fill": VALUE} if is_positive else {"fill": "none", "stroke": GRADIENT}
    add(parent, "circle", cx=x, cy=y, r=radius, **colours)
