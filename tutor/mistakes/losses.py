"""Mistakes that mostly turn up in a loss: its 2, its minus, its 1/n and its logarithm."""

from tutor.algebra.expressions import Call, Expr, Number, call, keys_in, number, operands
from tutor.algebra.tidy import assemble, factorise
from tutor.mistakes.mistake import Place, mistake, written_mistake


def _is_square(place: Place) -> bool:
    return operands(place.gate, "power")[1:] == (number(2),)


@mistake("factor-two", "slope", "A factor of 2 is missing. Look again at the derivative of the square <gate>.")
def two_lost(place: Place) -> list[Expr]:
    return place.write("a") if _is_square(place) else []


@mistake(
    "factor-two",
    "slope",
    "There is a factor of 2 too many. The square <gate> brings down just one, which a half beside it would cancel.",
)
def two_invented(place: Place) -> list[Expr]:
    return place.write("2 * 2 * a") if _is_square(place) else []


@mistake("minus-lost", "slope", "A minus sign went missing in <gate>. Which way does that move as <source> rises?")
def minus_lost(place: Place) -> list[Expr]:
    constant, above, below = factorise(place.formula)
    return [assemble(-constant, above, below)] if constant < 0 else []


@mistake("minus-lost", "forward", "The minus sign of <gate> went missing.")
def negation_lost(place: Place) -> list[Expr]:
    return list(operands(place.gate, "negate"))


_NO_MEAN = "This adds up, but never divides by how many there are. The model takes a mean."
_NO_SUM = "This divides by how many there are. The model takes a sum, not a mean."
written_mistake("mean-as-sum", "rows-mean", ["total"], _NO_MEAN)
written_mistake("sum-as-mean", "rows-sum", ["total / n"], _NO_SUM)


@mistake("mean-as-sum", "forward slope flow", _NO_MEAN)
def mean_as_sum(place: Place) -> list[Expr]:
    gate, kind = place.gate, place.site.kind
    if gate.op == "mean":
        return (
            [Call("sum", gate.args, gate.options)] if kind == "forward" else list(operands(place.formula, "divide")[:1])
        )
    # A mean written out: a sum, divided by a constant.
    if gate.op != "divide" or any(key.startswith("value/") for key in keys_in(gate.args[1])):
        return []
    total = place.made_by(gate.args[0])
    terms = operands(total, "add") if total else ()
    if not (total and operands(total, "sum")) and not (terms and gate.args[1] == number(len(terms))):
        return []
    return [] if kind == "flow" else [gate.args[0] if kind == "forward" else number(1)]


@mistake("sum-as-mean", "forward flow", _NO_SUM)
def sum_as_mean(place: Place) -> list[Expr]:
    gate = place.gate
    if gate.op != "sum":
        return []
    over = tuple(option for option in gate.options if option[0] == "axis")
    return [call("divide", place.formula, Call("count", gate.args, over))]


@mistake(
    "log-base",
    "forward slope",
    "This uses a logarithm to base 10 or 2. Here log is the natural one: ln on a calculator.",
)
def other_base(place: Place) -> list[Expr]:
    if place.gate.op != "log":
        return []
    return [call("divide", place.formula, call("log", number(base))) for base in (10, 2)]


@mistake("log-base", "forward slope", "This uses the natural logarithm, where the model asks for <gate>.")
def natural_base(place: Place) -> list[Expr]:
    name = place.gate.gate.name if place.gate.gate else ""
    if name not in ("log2", "log10"):
        return []
    base: Number = number(int(name.removeprefix("log")))
    return [call("multiply", place.formula, call("log", base))]


@mistake(
    "softmax-diagonal",
    "flow",
    "This treats the softmax as a row of separate sigmoids. Every entry of <a> moves every entry of <out>, "
    "because they share one denominator.",
)
def softmax_diagonal(place: Place) -> list[Expr]:
    return place.write("g * out * (1 - out)") if place.gate.op == "softmax" else []
