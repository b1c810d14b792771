"""`kind: architecture`: each layer's shape, parameters and receptive field. Nothing is allocated."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial
from math import prod
from typing import Annotated, Literal

from pydantic import Field

from tutor.algebra.expressions import ONE, ZERO, Expr, Ref, call, combine, substitute
from tutor.algebra.reading import rule
from tutor.algebra.shapes import dimensions
from tutor.engine.layers import LARGEST_SIZE, MOST_LAYERS, Layer, Network, read_layer, written_shape
from tutor.engine.sheet import Cell, Given, Sheet, Site
from tutor.kinds.script import Script
from tutor.kinds.spec import Count, Draw, Exercise, Kind, formula_at, refuse
from tutor.lesson.answers import NumberAnswer, SizesAnswer
from tutor.lesson.lesson import Part, Step
from tutor.lesson.notation import display, inline, shape_latex
from tutor.lesson.worked import Worked

InputShape = Annotated[list[Annotated[Count, Field(le=LARGEST_SIZE)]], Field(min_length=1, max_length=3)]
Stage = Literal["shapes", "counts", "field"]
MOST_PARAMETERS = 10**14
_AXES = {1: ["length"], 2: ["height", "width"]}


class Architecture(Exercise):
    input: InputShape
    layers: Annotated[list[str], Field(min_length=1, max_length=MOST_LAYERS)]
    channels: Literal["first", "last"] = "first"
    stages: list[Stage] = ["shapes", "counts", "field"]
    ask: list[str] = []


def channels_first(shape: list[int], channels: str) -> tuple[int, ...]:
    return (shape[-1], *shape[:-1]) if channels == "last" else tuple(shape)


def order_of(axes: int, channels_last: bool) -> str:
    names = ["channels", *_AXES[axes - 1]] if axes > 1 else ["length"]
    return " × ".join(names[1:] + names[:1] if channels_last else names) if axes > 1 else "one length"


def network_of(spec: Architecture) -> Network:
    start = shape = channels_first(spec.input, spec.channels)
    layers, total = [], 0
    for position, text in enumerate(spec.layers):
        with formula_at("layers", position):
            layers.append(read_layer(text))
            made = layers[-1].output(shape)
        total += sum(layers[-1].parameters(shape))
        if max(total, prod(made)) > MOST_PARAMETERS:
            raise refuse(
                f"The network is past the limit of {MOST_PARAMETERS:.0e} parameters or outputs.", "layers", position
            )
        shape = made
    return Network(start, tuple(layers), spec.channels == "last")


@dataclass
class _Counting:
    """Writes the cells of each layer in turn. Each reads the shape before it, so an error there follows through."""

    network: Network
    sheet: Sheet = field(default_factory=Sheet)
    reach: Expr = ONE
    jump: int = 1

    def write(self) -> Sheet:
        start = written_shape(self.network.input, self.network.channels_last)
        self.sheet.add(
            Cell("shape/0", "value", r"\text{input}", (len(start),), given=Given(tuple(map(Fraction, start))))
        )
        counts = [self._layer(n, layer) for n, layer in enumerate(self.network.layers, 1)]
        counted = [count for count, layer in zip(counts, self.network.layers, strict=True) if layer.units]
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
        if not layer.units:
            return self._cell(f"params/{n}", rf"\text{{parameters}}_{{{n}}}", ZERO, n)
        area = combine("multiply", *(Ref(f"kernel/{n}@{axis}") for axis in _AXES.get(len(space), [])))
        factors = [made, taken, area] if space else [made, taken]
        site = Site("kernel-weights", {"made": made, "area": area}) if space else None
        parts: dict[str, Expr] = {
            "weights": self._cell(f"weights/{n}", r"\text{weights}", call("multiply", *factors), n, site),
            "biases": self._cell(f"biases/{n}", r"\text{biases}", made if layer.bias else ZERO, n),
        }
        total = call("add", *parts.values())
        parts |= {"positions": combine("multiply", *extents)} if space else {}
        return self._cell(f"params/{n}", rf"\text{{parameters}}_{{{n}}}", total, n, Site("layer-parameters", parts))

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
        window, name = layer.window, _AXES[layer.type.axes][axis]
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
        return self._cell(f"extent/{n}@{name}", rf"\text{{{name}}}", formula, n, Site("output-size", parts))

    def _field(self, n: int, layer: Layer) -> None:
        """Along the first axis. `jump` is how far apart, in the input, two neighbours at this depth are."""
        assert layer.window is not None
        jump = self._setting(f"jump/{n}", "j", self.jump)
        grown = call("multiply", call("subtract", self._setting(f"reach/{n}", "k", layer.window.reach[0]), ONE), jump)
        self.reach = self._cell(f"field/{n}", f"r_{{{n}}}", call("add", self.reach, grown), n)
        self.jump *= layer.window.stride[0]

    def _setting(self, key: str, label: str, value: int) -> Ref:
        return self.sheet.add(Cell(key, "setting", label, given=Given((Fraction(value),))))

    def _cell(self, key: str, label: str, formula: Expr, n: int, site: Site | None = None) -> Ref:
        role: Literal["value", "update"] = "update" if key.startswith(("weights", "biases", "params")) else "value"
        return self.sheet.derive(key, role, label, formula, node=f"layer{n}", site=site)


def work(spec: Architecture, draw: Draw) -> Worked:
    return Worked(_Counting(network_of(spec)).write())


@dataclass
class _Words:
    worked: Worked
    network: Network

    def working(self, *keys: str) -> str:
        notation, lines = self.worked.notation, []
        for key in keys:
            formula = self.worked.sheet.formula(key)
            lines.append(
                display(notation.label(key), notation.symbols(formula), notation.numbers(formula), notation.value(key))
            )
        return "\n\n".join(dict.fromkeys(lines))

    def hints(self, idea: str, key: str) -> tuple[str, ...]:
        notation, formula = self.worked.notation, self.worked.sheet.formula(key)
        return idea, *(
            display(notation.label(key), side) for side in (notation.symbols(formula), notation.numbers(formula))
        )

    def about(self, n: int, step: Step, **words: str | tuple[str, ...]) -> Step:
        return replace(step, focus=(f"layer{n}",), **words)  # type: ignore[arg-type]

    def name(self, n: int) -> str:
        return f"layer {n}, `{self.network.layers[n - 1]}`"

    def shape(self, n: int, step: Step) -> Step:
        layer, before, after = self.network.layers[n - 1], *self.network.shapes[n - 1 : n + 1]
        given, shape = (shape_latex(written_shape(sizes, self.network.channels_last)) for sizes in (before, after))
        extents = [f"extent/{n}@{axis}" for axis in _AXES.get(layer.type.axes, [])]
        idea = {
            "conv": "Each kernel makes one channel. Along each axis, count the places where the kernel fits.",
            "pool": "A pool keeps the channels. Along each axis, count the places where its window fits.",
            "dense": "A dense layer gives one number for each of its units.",
            "flatten": "Flattening keeps every number, and lines them all up.",
        }.get(layer.type.family, "This layer acts on each number alone.")
        if len(set(before[1:])) == len(set(after[1:])) == 1:
            extents = extents[:1]
        return self.about(
            n,
            step,
            prompt=f"What shape comes out of {self.name(n)}?",
            label=r"\text{shape}",
            hints=self.hints(idea, extents[0]) if extents else (idea, f"What goes in is ${given}$."),
            working=f"{idea}\n\n{self.working(*extents)}\n\n$${given} \\to {shape}$$",
            summary=rf"\text{{shape}}_{{{n}}} = {shape}",
        )

    def count(self, n: int, step: Step) -> Step:
        idea = "Every unit has a weight for each input."
        if self.network.layers[n - 1].window:
            idea = "A kernel reaches through all the input's channels, and the same kernel is used at every position."
        weights_only, notation = step.key.startswith("weights"), self.worked.notation
        return self.about(
            n,
            step,
            prompt=(
                f"How many {'weights' if weights_only else 'parameters, weights and biases together,'} has "
                f"{self.name(n)}?"
            ),
            label=notation.label(step.key),
            hints=self.hints(idea, f"weights/{n}"),
            working=f"{idea}\n\n{self.working(f'weights/{n}', step.key)}",
            summary=inline(notation.label(step.key), notation.value(step.key)),
        )

    def total(self, step: Step) -> Step:
        notation = self.worked.notation
        return replace(
            step,
            prompt="How many parameters has the whole network?",
            label=notation.label(step.key),
            hints=self.hints("Add up the layers. Pools and activations have no parameters.", step.key)[::2],
            working=display(
                notation.label(step.key),
                notation.numbers(self.worked.sheet.formula(step.key)),
                notation.value(step.key),
            ),
            summary=inline(notation.label(step.key), notation.value(step.key)),
        )

    def field(self, n: int, step: Step) -> Step:
        idea = (
            "Start from one input. Each window of size $k$ widens the field by $k - 1$ jumps, "
            "where a jump $j$ is the product of the strides before it."
        )
        earlier = [key for key in (f"field/{each}" for each in range(1, n + 1)) if key in self.worked.sheet]
        along = "long" if self.network.layers[n - 1].type.axes == 1 else "high"
        return self.about(
            n,
            step,
            prompt=f"One output of {self.name(n)}, depends on a patch of the input. How many entries {along} is it?",
            label=self.worked.notation.label(step.key),
            hints=self.hints(idea, step.key),
            working=f"{idea}\n\n{self.working(*earlier[-4:])}",
            summary=inline(self.worked.notation.label(step.key), self.worked.notation.value(step.key)),
        )


def teach(spec: Architecture, worked: Worked, draw: Draw) -> Part:
    network = network_of(spec)
    script, words, shapes = Script(spec.stages, spec.ask), _Words(worked, network), network.shapes
    numbered = list(enumerate(network.layers, 1))

    def count(key: str, stage: str, write: partial[Step], usual: bool, also: tuple[str, ...] = ()) -> None:
        script.offer(key, stage, NumberAnswer(key, count=True), write, (key, *also), usual)

    for n, _ in numbered:
        answer = SizesAnswer(f"shape/{n}", order_of(len(shapes[n]), network.channels_last))
        script.offer(
            answer.cell, "shapes", answer, partial(words.shape, n), [answer.cell], shapes[n] != shapes[n - 1] or n == 1
        )
    for n, layer in numbered:
        if layer.units:
            answer_key = f"weights/{n}"
            script.offer(
                answer_key, "counts", NumberAnswer(answer_key, count=True), partial(words.count, n), usual=False
            )
            count(f"params/{n}", "counts", partial(words.count, n), True, (answer_key, f"biases/{n}"))
        else:
            script.unasked[f"params/{n}"] = NumberAnswer(f"params/{n}", count=True)
    count("params/total", "counts", partial(words.total), sum(bool(layer.units) for layer in network.layers) > 1)
    windows = [n for n, layer in numbered if layer.window]
    for n in windows:
        count(f"field/{n}", "field", partial(words.field, n), usual=n == windows[-1] and len(windows) > 1)
    conventions = [f"The input is {dimensions(tuple(spec.input))}: {order_of(len(spec.input), network.channels_last)}."]
    conventions += ["Padding is on each side, and a window that does not fit is dropped."] * bool(windows)
    return Part(
        worked,
        script.finish(),
        conventions=tuple(conventions),
        unasked=script.unasked,
        figures=("volumes",),
        network=network,
    )


KIND = Kind(Architecture, work, teach)
