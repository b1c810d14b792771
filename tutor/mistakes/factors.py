"""Mistakes that can be made with any factor of a chain: leaving it out, repeating it, or using another value for it."""

from fractions import Fraction

from tutor.algebra.expressions import ONE, Expr, Number, Ref, call, keys_in, operands, size, substitute
from tutor.algebra.operations.names import Op
from tutor.algebra.tidy import assemble, factorise
from tutor.autodiff.keys import parse_key, value_key
from tutor.mistakes.mistake import Breadth, Form, MistakeSite, mistake

MAX_NEIGHBOURS = 6
MAX_WRITTEN_OUT = 30

_LEFT_OUT = (
    "This lacks the factor <factor>. Every gate on the way, however simple, multiplies the gradient by something."
)


@mistake(
    "factor-dropped",
    "slope both-edges factor",
    _LEFT_OUT,
    Breadth.ANY_FACTOR,
    in_draws=False,
    title="Left a factor out of a chain",
    skills="chain-rule",
)
def derivative_left_out(place: MistakeSite) -> list[Expr | Form]:
    if not place.cell.inputs and place.formula in (ONE, Number(Fraction(-1))):
        return []
    return [Form(without, {"factor": factor}) for factor, without in _factors(place)]


@mistake(
    "factor-dropped",
    "slope",
    "This leaves out the derivative of <gate> with respect to <source>, at each place where <source> is used.",
    Breadth.ANY_FACTOR,
    in_draws=False,
)
def last_factors_left_out(place: MistakeSite) -> list[Expr]:
    """The factors differ from one use of a shared weight to the next, as the inputs of a recurrent layer do."""
    is_shared = place.graph is not None and len(place.graph.users.get(place.cell.node, ())) > 1
    return [ONE] if is_shared and place.gate.op == Op.MULTIPLY else []


@mistake("factor-dropped", "flow", _LEFT_OUT, Breadth.ANY_FACTOR, in_draws=False)
def matrix_left_out(place: MistakeSite) -> list[Expr | Form]:
    other = _other_matrix(place)
    if other is None:
        return []
    as_ones = substitute(place.formula, {other.key: call("spread", ONE, other)})
    return [Form(place.site.parts["g"], {"factor": other}), Form(as_ones, {"factor": other, "ones": ONE})]


_TWICE = "This has the factor <factor> once too often. Each gate on a path gives its derivative just once."


@mistake(
    "factor-repeated",
    "slope both-edges factor",
    _TWICE,
    Breadth.ANY_FACTOR,
    in_draws=False,
    title="Used a factor twice",
    skills="chain-rule",
)
def derivative_repeated(place: MistakeSite) -> list[Expr | Form]:
    if not place.cell.inputs and place.formula in (ONE, Number(Fraction(-1))):
        return []
    return [Form(call("multiply", place.formula, factor), {"factor": factor}) for factor, _ in _factors(place)]


@mistake("factor-repeated", "flow", _TWICE, Breadth.ANY_FACTOR, in_draws=False)
def matrix_repeated(place: MistakeSite) -> list[Expr | Form]:
    other = _other_matrix(place)
    if other is None:
        return []
    squared = substitute(place.formula, {other.key: call("multiply", other, other)})
    twice = place.instead_of("g", place.formula)
    return [Form(twice, {"factor": other}), Form(squared, {"factor": other, "squared": ONE})]


@mistake(
    "wrong-value",
    "slope flow forward",
    "This uses <other> where <used> belongs. Look at what goes into <gate>, and at what comes out of it.",
    Breadth.ANY_VALUE,
    in_draws=False,
    title="Put in a neighbour's value",
    skills="product-rule",
)
def neighbours_value(place: MistakeSite) -> list[Expr | Form]:
    if place.graph is None or "local" in place.site.parts:
        return []
    formula = _in_named_values(place)
    return [
        Form(substitute(formula, {key: Ref(other)}), {"used": Ref(key), "other": Ref(other)})
        for key in keys_in(formula)
        if place.sheet[key].role == "value"
        for other in _neighbours(place, key)
    ]


def _factors(place: MistakeSite) -> list[tuple[Expr, Expr]]:
    """The whole derivative and each factor of it, with what is left when that is taken out. Signs stay."""
    constant, above, below = factorise(_in_named_values(place))
    sign = Fraction(-1 if constant < 0 else 1)
    factors = {assemble(abs(constant), above, below): assemble(sign, [], [])}
    if abs(constant) != 1:
        factors[Number(abs(constant))] = assemble(sign, above, below)
    for n, factor in enumerate(above):
        factors[factor] = assemble(constant, above[:n] + above[n + 1 :], below)
    for n, factor in enumerate(below):
        factors[call("divide", ONE, factor)] = assemble(constant, above, below[:n] + below[n + 1 :])
    return list(factors.items())


def _other_matrix(place: MistakeSite) -> Ref | None:
    """For a gradient that goes back through a matrix product, what it is multiplied by."""
    factors = operands(place.gate, Op.MATMUL) or operands(place.gate, Op.OUTER)
    other = factors[1 - place.site.position] if factors else None
    return other if isinstance(other, Ref) else None


def _in_named_values(place: MistakeSite) -> Expr:
    """The cell's formula as a student writes it: with y - f, and not the name that the graph gave to that."""
    formula, graph, sheet = place.formula, place.graph, place.sheet
    while graph is not None:
        values = (sheet[key] for key in keys_in(formula) if sheet[key].role == "value")
        nested = {cell.key: sheet.formula(cell.key) for cell in values if not graph[cell.node].named}
        if not nested or size(longer := substitute(formula, nested)) > MAX_WRITTEN_OUT:
            break
        formula = longer
    return formula


def _neighbours(place: MistakeSite, key: str) -> list[str]:
    """The values of the same shape that are nearest to this one in the graph."""
    graph, sheet, used = place.graph, place.sheet, place.sheet[key]
    assert graph is not None
    if place.mentioned is not None:
        names = [sheet[each].node for each in place.mentioned if sheet[each].role == "value"]
    else:
        names = [name for name in graph.nearest_first(used.node) if graph[name].named]
    if graph[used.node].kind == "parameter":
        names.sort(key=lambda name: graph[name].kind != "parameter")
    # In the same row of data, and at the same step of descent.
    suffixes = (parse_key(place.cell.key).suffix, "")
    found = []
    for name in names:
        other = next((each for each in (value_key(name, suffix) for suffix in suffixes) if each in sheet), key)
        is_later = place.site.kind == "forward" and not sheet.is_before(other, place.cell.key)
        if other != key and sheet[other].shape == used.shape and not is_later:
            found.append(other)
    return found if place.mentioned is not None else found[:MAX_NEIGHBOURS]
