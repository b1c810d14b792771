"""Mistakes that mostly turn up in a loss: its 2, its minus, its 1/n and its logarithm."""

from tutor.algebra.expressions import ONE, Call, Expr, Number, Ref, call, combine, keys_in, number, operands, walk
from tutor.algebra.operations.names import Op
from tutor.algebra.shapes import axes_of
from tutor.algebra.tidy import assemble, factorise, tidy
from tutor.autodiff.keys import parse_key, size_key
from tutor.mistakes.mistake import MistakeSite, mistake, written_mistake


def _is_square(place: MistakeSite) -> bool:
    return operands(place.gate, Op.POWER)[1:] == (number(2),)


@mistake(
    "factor-two",
    "slope",
    "A factor of 2 is missing. Look again at the derivative of the square <gate>.",
    title="Lost or invented the 2 of a square",
    skills="power-rule",
)
def two_lost(place: MistakeSite) -> list[Expr]:
    return place.write("a") if _is_square(place) else []


@mistake(
    "factor-two",
    "slope",
    "There is a factor of 2 too many. The square <gate> brings down just one, which a half beside it would cancel.",
)
def two_invented(place: MistakeSite) -> list[Expr]:
    return place.write("2 * 2 * a") if _is_square(place) else []


@mistake(
    "minus-lost",
    "slope",
    "A minus sign went missing in <gate>. Which way does that move as <source> rises?",
    title="Lost a minus",
    skills="sum-rule power-rule",
)
def minus_lost(place: MistakeSite) -> list[Expr]:
    constant, above, below = factorise(place.formula)
    return [assemble(-constant, above, below)] if constant < 0 else []


@mistake("minus-lost", "forward", "The minus sign of <gate> went missing.")
def negation_lost(place: MistakeSite) -> list[Expr]:
    return list(operands(place.gate, Op.NEGATE))


@mistake(
    "minus-lost",
    "slope",
    "This has the difference in <gate> the wrong way round, which turns the sign of everything after it.",
    in_draws=False,
)
def error_reversed(place: MistakeSite) -> list[Expr]:
    base = place.gate.args[0]
    is_of_a_difference = place.gate.op in (Op.POWER, Op.ABS, Op.GATE) and operands(
        place.made_by(base) or base, Op.SUBTRACT
    )
    return [call("negate", place.formula)] if is_of_a_difference else []


@mistake(
    "minus-lost",
    "paths",
    "This has the right size and the wrong sign. Check each minus in the loss, and the order of each difference.",
    in_draws=False,
)
def whole_sign_reversed(place: MistakeSite) -> list[Expr]:
    graph = place.graph
    if graph is None or place.formula != ONE:
        return []
    has_a_minus = any(node.gate and node.gate.op in (Op.SUBTRACT, Op.NEGATE) for node in graph.single_gates)
    return [number(-1)] if has_a_minus else []


@mistake("factor-two", "slope", "A factor of 2 is missing. Look again at the derivative of <gate>.", in_draws=False)
def two_lost_from_square(place: MistakeSite) -> list[Expr]:
    return place.write("a") if place.gate.gate and place.gate.gate.name == "square" else []


_NO_MEAN = "This adds up, but never divides by how many there are. The model takes a mean."
_NO_SUM = "This divides by how many there are. The model takes a sum, not a mean."
written_mistake("mean-as-sum", "rows-mean", ["total"], _NO_MEAN, title="Left out the 1/n of a mean", skills="batches")
written_mistake("sum-as-mean", "rows-sum", ["total / n"], _NO_SUM, title="Divided a sum by n", skills="batches")


@mistake("mean-as-sum", "forward slope flow", _NO_MEAN)
def mean_as_sum(place: MistakeSite) -> list[Expr]:
    gate, kind = place.gate, place.site.kind
    if gate.op == Op.MEAN:
        return (
            [Call("sum", gate.args, gate.options)]
            if kind == "forward"
            else list(operands(place.formula, Op.DIVIDE)[:1])
        )
    # A mean written out: a sum, divided by a constant.
    if gate.op != Op.DIVIDE or any(parse_key(key).kind == "value" for key in keys_in(gate.args[1])):
        return []
    total = place.made_by(gate.args[0])
    terms = operands(total, Op.ADD) if total else ()
    if not (total and operands(total, Op.SUM)) and not (terms and gate.args[1] == number(len(terms))):
        return []
    return [] if kind == "flow" else [gate.args[0] if kind == "forward" else number(1)]


@mistake("mean-as-sum", "forward flow", _NO_MEAN, in_draws=False)
def count_left_out(place: MistakeSite) -> list[Expr]:
    """However the mean is written: -sum(…) / N, (1 / N) * sum(…), sum(…) / (2 * N), 0.25 * sum(…) or sum(… / N)."""
    gate, sheet = place.gate, place.sheet
    if gate.op != Op.SUM:
        return []
    shape = sheet.shape_of(gate.args[0])
    summed = [shape[axis] for axis in axes_of(shape, dict(gate.options).get("axis"))]
    counts = [number(size) if isinstance(size, int) else Ref(size_key(size)) for size in summed if size != 1]
    divisors = _divisors(place)
    # Over a batch, a loss is divided by the number of its rows, or by that of all its entries.
    candidates = [[count] for count in counts] + ([counts] if len(counts) > 1 else [])
    return [
        call("multiply", place.formula, *each)
        for each in candidates
        if _is_divided_by(tidy(combine("multiply", *each)), divisors)
    ]


def _divisors(place: MistakeSite) -> list[Expr]:
    """The constants, sizes and given counts that the model divides by."""
    found: list[Expr] = []
    if place.graph:
        for node in place.graph.gates:
            if node.written is not None:
                for part in walk(node.written):
                    constant, _, below = factorise(part)
                    found += [number(constant.denominator), *below]
    for key in keys_in(combine("add", *found)):
        given = place.sheet[key].given if key in place.sheet else None
        if given and given.numbers and len(given.numbers) == 1:
            found.append(Number(given.numbers[0]))
    return found


def _is_divided_by(count: Expr, divisors: list[Expr]) -> bool:
    constant, sizes, _ = factorise(count)
    # The 2 of a squared error is often folded into the same number.
    has_constant = constant == 1 or Number(constant) in divisors or Number(2 * constant) in divisors
    return has_constant and all(size in divisors for size in sizes)


@mistake("sum-as-mean", "forward flow", _NO_SUM)
def sum_as_mean(place: MistakeSite) -> list[Expr]:
    gate = place.gate
    if gate.op != Op.SUM:
        return []
    over = tuple(option for option in gate.options if option[0] == "axis")
    return [call("divide", place.formula, Call("count", gate.args, over))]


@mistake(
    "log-base",
    "forward slope",
    "This uses a logarithm to base 10 or 2. Here log is the natural one: ln on a calculator.",
)
def other_base(place: MistakeSite) -> list[Expr]:
    if place.gate.op != Op.LOG:
        return []
    return [call("divide", place.formula, call("log", number(base))) for base in (10, 2)]


@mistake("log-base", "forward slope", "This uses the natural logarithm, where the model asks for <gate>.")
def natural_base(place: MistakeSite) -> list[Expr]:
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
    title="Kept only the diagonal of the softmax's Jacobian",
    skills="softmax",
)
def softmax_diagonal(place: MistakeSite) -> list[Expr]:
    return place.write("g * out * (1 - out)") if place.gate.op == Op.SOFTMAX else []
