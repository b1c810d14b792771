"""Mistakes in the slope of one gate."""

from math import prod

from tutor.algebra.derivatives import slope_rule
from tutor.algebra.expressions import ONE, ZERO, Call, Expr, call, keys_in, number, substitute
from tutor.algebra.operations import row_of
from tutor.algebra.operations.convolution import per_axis
from tutor.mistakes.mistake import Place, mistake

_OTHER_SLOPES = {
    "sigmoid": ("1 - out^2", "1 - tanh(a)^2", "step(a)"),
    "tanh": ("out * (1 - out)", "sigmoid(a) * (1 - sigmoid(a))", "step(a)", "1 + out^2"),
    "relu": ("out * (1 - out)", "sigmoid(a) * (1 - sigmoid(a))", "1 - out^2", "1 - tanh(a)^2"),
}


def _is_relu(gate: Call) -> bool:
    return gate.op == "relu" or (gate.op == "max" and ZERO in gate.args)


def _input(place: Place) -> Expr:
    return place.gate.args[place.site.position]


@mistake(
    "activation-skipped",
    "slope",
    "This passes straight through the <noun> between <source> and <out>, as if its slope were 1.",
)
def skipped(place: Place) -> list[Expr]:
    return [ONE] if row_of(place.gate).activation or _is_relu(place.gate) else []


@mistake(
    "slope-at-output",
    "slope",
    "This takes the slope of the <noun> at <out>, which is what comes out. A slope is taken at what goes in: <a>.",
)
def at_output(place: Place) -> list[Expr]:
    if len(place.gate.args) != 1 or not keys_in(place.formula) or _is_relu(place.gate):
        return []
    out = place.site.parts["out"]
    return [substitute(slope_rule(place.gate, 0), {"a": out, "out": place.gate.on(out)})]


@mistake(
    "slope-from-input",
    "slope",
    "<a> is what goes into the <noun>. This form of its slope uses what comes out.",
)
def from_input(place: Place) -> list[Expr]:
    slope = slope_rule(place.gate, 0) if len(place.gate.args) == 1 else ONE
    return [substitute(slope, dict.fromkeys(("a", "out"), _input(place)))] if "out" in keys_in(slope) else []


@mistake("slope-of-another", "slope", "<out> comes from a <noun>, and this is not the slope of a <noun>.")
def of_another(place: Place) -> list[Expr]:
    return place.write(*_OTHER_SLOPES.get(place.gate.op, ()))


@mistake(
    "relu-open",
    "slope",
    "This lets the gradient through the ReLU whatever the sign of <source>. Where that is negative, "
    "does a small nudge change <out>?",
)
def relu_open(place: Place) -> list[Expr]:
    return [ONE] if _is_relu(place.gate) else []


@mistake(
    "relu-gated-by-gradient",
    "flow",
    "This opens the ReLU by the sign of the gradient <g>. It was the forward value <source> that opened or shut it.",
)
def gated_by_gradient(place: Place) -> list[Expr]:
    return [place.instead_of("local", *place.write("step(g)"))] if _is_relu(place.gate) else []


@mistake(
    "max-to-both",
    "slope",
    "This sends the gradient to both inputs of the <noun>. Only one of them reached <out>.",
)
def to_both(place: Place) -> list[Expr]:
    return [ONE] if place.gate.op in ("max", "min") else []


@mistake(
    "max-to-both",
    "flow",
    "This sends the gradient to every entry of each window. Only one entry of a window reached <out>.",
)
def to_whole_window(place: Place) -> list[Expr]:
    formula = place.formula
    if not (isinstance(formula, Call) and formula.op.startswith("maxpool")):
        return []
    window = per_axis("size", dict(formula.options)["size"], 2 if "2d" in formula.op else 1)
    shared = Call(formula.op.replace("max", "avg"), formula.args, formula.options)
    return [call("multiply", number(prod(window)), shared), shared]
