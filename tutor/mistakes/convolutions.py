"""Mistakes in sliding a window, and in counting a layer's outputs and parameters."""

from tutor.algebra.expressions import Call, Expr, call
from tutor.algebra.operations import options_of
from tutor.algebra.shapes import in_numbers
from tutor.mistakes.mistake import MistakeSite, mistake, written_mistake


@mistake(
    "kernel-flipped",
    "forward flow",
    "This has the kernel the wrong way round. Check which weight meets which entry, by the convention on this page.",
    title="Had the kernel the wrong way round",
    skills="convolution",
)
def flipped(place: MistakeSite) -> list[Expr]:
    formula = place.formula
    if not isinstance(formula, Call) or "flip" not in options_of(formula):
        return []
    return [formula.having(flip=not options_of(formula)["flip"])]


@mistake(
    "stride-ignored",
    "forward flow",
    "This moves the window one place at a time. Check the stride.",
    title="Ignored the stride",
    skills="convolution pooling output-size",
)
def stride_ignored(place: MistakeSite) -> list[Expr]:
    formula, gate = place.formula, place.gate
    if not isinstance(formula, Call) or "stride" not in options_of(formula):
        return []
    options = options_of(gate)
    if (options["stride"] or options.get("size")) in (1, (1,), (1, 1)):
        return []
    slid = formula.having(stride=1)
    if place.site.kind == "forward":
        return [slid, call("resize", slid, shape=in_numbers(place.cell.shape))]
    longer = in_numbers(place.sheet.shape_of(gate.having(stride=1)))
    return [slid.on(call("resize", slid.args[0], shape=longer), *slid.args[1:])]


@mistake(
    "overlap-not-summed",
    "flow",
    "Some entries of <source> are used more than once in <gate>. This keeps one of those uses, where they all add up.",
    in_draws=False,
    title="Kept one of several uses of an entry",
    skills="convolution pooling",
)
def overwritten(place: MistakeSite) -> list[Expr]:
    formula = place.formula
    if not isinstance(formula, Call) or "keep" not in options_of(formula):
        return []
    return [formula.having(keep=-1), formula.having(keep=1)]


# n is the input's size, p the padding, k the window's reach and s the stride.
written_mistake(
    "size-off-by-one",
    "output-size",
    ["floor((n + 2 * p - k) / s)"],
    "This counts the moves of the window. It also has a first position, before it has moved at all.",
    title="Dropped the + 1 of an output size",
    skills="output-size",
)
written_mistake(
    "size-rounded-up",
    "output-size",
    ["1 - floor(-(n + 2 * p - k) / s)"],
    "This rounds up, which counts a last window that hangs over the edge. A window that does not fit is dropped.",
    title="Rounded an output size up",
    skills="output-size",
)
written_mistake(
    "padding-once",
    "output-size",
    ["floor((n + p - k) / s) + 1"],
    "This pads one side only. The padding goes on both.",
    title="Padded one side only",
    skills="output-size",
)
written_mistake(
    "stride-ignored",
    "output-size",
    ["n + 2 * p - k + 1"],
    "This moves the window one place at a time. Check the stride.",
)
written_mistake(
    "channels-missed",
    "kernel-weights",
    ["made * area"],
    "This counts each kernel as flat. A kernel reaches through every channel of its input.",
    title="Counted a kernel without its input channels",
    skills="parameter-counts",
)
written_mistake(
    "biases-missed",
    "layer-parameters",
    ["weights"],
    "This counts the weights alone. Each output channel or unit also has a bias.",
    title="Counted no biases",
    skills="parameter-counts",
)


@mistake(
    "weights-not-shared",
    "layer-parameters",
    "This counts the kernel again at every position. The same weights slide over the whole input.",
    title="Counted a kernel once for every position",
    skills="parameter-counts",
)
def not_shared(place: MistakeSite) -> list[Expr]:
    if "positions" not in place.site.parts:
        return []
    return place.write("(weights + biases) * positions", "weights * positions + biases", "weights * positions")
