"""Each layer's sizes and counts as cells, so that they get hints, follow-through and diagnosis."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from tutor.algebra.expressions import ONE, ZERO, Expr, Ref, call, combine, substitute
from tutor.algebra.reading.functions import rule
from tutor.autodiff.sheet import Cell, CellOrigin, Given, Sheet
from tutor.kinds.architecture.resizing import resized
from tutor.kinds.architecture.schema import AXES, Architecture, network_of
from tutor.kinds.spec import Draw
from tutor.layers.layer import Layer
from tutor.layers.network import Network, written_shape
from tutor.lesson.worked import WorkedExercise


@dataclass
class _Counting:
    """Writes the cells of each layer in turn. Each reads the shape before it, so an error there follows through."""

    network: Network
    sheet: Sheet = field(default_factory=Sheet)
    reach: Expr = ONE
    jump: int = 1

    def write(self) -> Sheet:
        start = written_shape(self.network.input, channels_last=self.network.channels_last)
        self.sheet.add(
            Cell("shape/0", "value", r"\text{input}", (len(start),), given=Given(tuple(map(Fraction, start))))
        )
        counts = [self._layer(n, layer) for n, layer in enumerate(self.network.layers, 1)]
        counted = [count for count, layer in zip(counts, self.network.layers, strict=True) if layer.type.has_weights]
        self.sheet.derive("params/total", "update", r"\text{total}", combine("add", *counted))
        return self.sheet

    def _layer(self, n: int, layer: Layer) -> Ref:
        taken, *space = self._input_sizes(n)
        made = (
            self._setting(f"units/{n}", r"C_{\text{out}}" if space else r"n_{\text{out}}", layer.units)
            if layer.units
            else taken
        )
        extents = [self._extent(n, layer, axis, size) for axis, size in enumerate(space)] if layer.window else space
        sizes = [combine("multiply", taken, *space)] if layer.type.family == "flatten" else [made, *extents]
        written = sizes[1:] + sizes[:1] if self.network.channels_last else sizes
        self._cell(f"shape/{n}", r"\text{shape}", call("join", *written), n)
        if layer.window:
            self._field(n, layer)
        if not layer.type.has_weights:
            return self._cell(f"params/{n}", rf"\text{{parameters}}_{{{n}}}", ZERO, n)
        factors, site = [made, taken] if layer.units else [made], None
        if layer.window:
            area = combine("multiply", *(Ref(f"kernel/{n}@{axis}") for axis in AXES[len(space)]))
            factors, site = [*factors, area], CellOrigin("kernel-weights", {"made": made, "area": area})
        parts: dict[str, Expr] = {
            "weights": self._cell(f"weights/{n}", r"\text{weights}", combine("multiply", *factors), n, site),
            "biases": self._cell(f"biases/{n}", r"\text{biases}", made if layer.bias else ZERO, n),
        }
        total = call("add", *parts.values())
        parts |= {"positions": combine("multiply", *extents)} if space else {}
        return self._cell(
            f"params/{n}", rf"\text{{parameters}}_{{{n}}}", total, n, CellOrigin("layer-parameters", parts)
        )

    def _input_sizes(self, n: int) -> list[Expr]:
        """Channels first."""
        axes = len(self.network.shapes[n - 1])
        labels = [r"C_{\text{in}}", *(["n"] if axes == 2 else ["H", "W"])] if axes > 1 else [r"n_{\text{in}}"]
        places = [(axis - self.network.channels_last) % axes for axis in range(axes)]
        return [
            self._cell(f"input/{n}@{place}", label, call("index", Ref(f"shape/{n - 1}"), at=(place,)), n - 1)
            for label, place in zip(labels, places, strict=True)
        ]

    def _extent(self, n: int, layer: Layer, axis: int, size: Expr) -> Ref:
        window, name = layer.window, AXES[layer.type.axes][axis]
        assert window is not None
        reach: Expr = self._setting(f"kernel/{n}@{name}", "k", window.size[axis])
        if window.dilation[axis] > 1:
            gap = self._setting(f"dilation/{n}@{name}", "d", window.dilation[axis])
            reach = substitute(rule("b * (a - 1) + 1"), {"a": reach, "b": gap})
        parts = {
            "n": size,
            "k": reach,
            "p": self._setting(f"padding/{n}@{name}", "p", window.padding[axis]),
            "s": self._setting(f"stride/{n}@{name}", "s", window.stride[axis]),
        }
        formula = substitute(rule("floor((n + 2 * p - k) / s) + 1", *parts), parts)
        return self._cell(f"extent/{n}@{name}", rf"\text{{{name}}}", formula, n, CellOrigin("output-size", parts))

    def _field(self, n: int, layer: Layer) -> None:
        """Along the first axis. `jump` is how far apart, in the input, two neighbours at this depth are."""
        assert layer.window is not None
        jump = self._setting(f"jump/{n}", "j", self.jump)
        grown = call("multiply", call("subtract", self._setting(f"reach/{n}", "k", layer.window.reach[0]), ONE), jump)
        self.reach = self._cell(f"field/{n}", f"r_{{{n}}}", call("add", self.reach, grown), n)
        self.jump *= layer.window.stride[0]

    def _setting(self, key: str, label: str, value: int) -> Ref:
        return self.sheet.add(Cell(key, "setting", label, given=Given((Fraction(value),))))

    def _cell(self, key: str, label: str, formula: Expr, n: int, site: CellOrigin | None = None) -> Ref:
        role: Literal["value", "update"] = "update" if key.startswith(("weights", "biases", "params")) else "value"
        return self.sheet.derive(key, role, label, formula, node=f"layer{n}", site=site)


def work(spec: Architecture, draw: Draw) -> WorkedExercise:
    return WorkedExercise(_Counting(network_of(resized(spec, draw))).write())
