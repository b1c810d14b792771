"""Expressions as a textbook would set them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum

from tutor.algebra.expressions import INLINE_GATE, Call, Expr, Number, Ref, operands, unfolded
from tutor.algebra.figures import exactly, numeral_latex
from tutor.algebra.names import name_latex
from tutor.algebra.operations import OPERATIONS, operation_of, options_of
from tutor.algebra.shapes import Shape, axes_of
from tutor.algebra.source import new_axis_slices

# A longer sum is shown by its first terms and its last.
MAX_TERMS = 40


class Level(IntEnum):
    """How tightly something holds together. A part is bracketed where it is looser than its place allows."""

    SUM = 1
    SIGNED = 2
    HADAMARD = 3
    PRODUCT = 4
    FRACTION = 5
    POWER = 6
    ATOM = 7


@dataclass(frozen=True)
class Typeset:
    latex: str
    level: Level = Level.ATOM
    shape: Shape = ()
    # Starts with a numeral, so it cannot simply stand beside the factor before it.
    numeric: bool = False
    # Holds no symbol at all.
    constant: bool = False

    def at(self, level: Level) -> "Typeset":
        return self if self.level >= level else Typeset(bracketed(self.latex), Level.ATOM, self.shape, self.constant)


def bracketed(latex: str) -> str:
    tall = any(mark in latex for mark in (r"\frac", r"\begin", r"\sum", r"\left"))
    return rf"\left({latex}\right)" if tall else f"({latex})"


def numeral(text: str) -> Typeset:
    level = Level.PRODUCT if "e" in text else Level.FRACTION if "/" in text else Level.ATOM
    return Typeset(numeral_latex(text), Level.SIGNED if text.startswith("-") else level, numeric=True, constant=True)


def typeset(expr: Expr, leaf: Callable[[str], Typeset]) -> Typeset:
    """`leaf` sets each name: as its symbol, or as its number."""
    if isinstance(expr, Ref):
        return leaf(expr.key)
    if isinstance(expr, Number):
        return numeral(exactly(expr.value))
    if expr.gate and expr.gate.name == INLINE_GATE:
        return typeset(unfolded(expr), leaf)
    args = [typeset(arg, leaf) for arg in expr.args]
    if expr.op == "where" and (tested := operands(expr.args[0], "step")):
        args[0] = replace(args[0], latex=f"{typeset(tested[0], leaf).latex} > 0")
    if expr.op == "subscript":
        return _subscript(expr, args[0])
    if expr.op == "oriented":
        return args[0]
    shape = operation_of(expr).shape(*(arg.shape for arg in args), **options_of(expr))
    notation = _NOTATIONS.get(expr.op, _function)
    return replace(notation(expr, args), shape=shape, constant=all(arg.constant for arg in args))


def _function(expr: Call, args: list[Typeset]) -> Typeset:
    name = operation_of(expr).name
    plain = name.rstrip("'")
    template = OPERATIONS[plain].latex if plain in OPERATIONS else None
    if template is None or (expr.gate and not template.endswith("(#1)")):
        head = name_latex(plain) if len(plain) == 1 else rf"\operatorname{{{plain.replace('_', r'-')}}}"
        template = head + "(" + ", ".join(f"#{n}" for n in range(1, len(args) + 1)) + ")"
    if plain != name:
        template = template.replace("(", "'(", 1)
    if (axis := dict(expr.options).get("axis")) is not None:
        template = template.replace("(", rf"_{{\text{{axis {_axes(axis)}}}}}(", 1)
    if settings := [f"{key} {value}".replace("flip True", "flipped") for key, value in expr.options if key != "axis"]:
        template = (
            template.removesuffix(")") + rf";\ \text{{{', '.join(settings)}}})"
            if operation_of(expr).written
            else template
        )
    latex = re.sub(r"#(\d+)", lambda match: args[int(match[1]) - 1].latex, template)
    if template.endswith(")") and r"\right)" not in template:
        opening = template.index("(")
        latex = latex[:opening] + bracketed(latex[opening + 1 : -1])
    return Typeset(latex)


def _axes(axis: object) -> str:
    return ", ".join(map(str, axis)) if isinstance(axis, tuple) else str(axis)


def _add(expr: Call, args: list[Typeset]) -> Typeset:
    latex, terms = args[0].latex, list(zip(args[1:], expr.args[1:], strict=True))
    if len(terms) >= MAX_TERMS:
        terms = [*terms[:2], (Typeset(r"\cdots"), expr), terms[-1]]
    for term, written in terms:
        if term.latex.startswith("-") and term.level > Level.SUM and not isinstance(written, Ref):
            latex += f" - {term.latex[1:]}"
        else:
            latex += f" + {term.at(Level.HADAMARD).latex}"
    return Typeset(latex, Level.SUM, numeric=args[0].numeric)


def _subtract(expr: Call, args: list[Typeset]) -> Typeset:
    return Typeset(f"{args[0].latex} - {args[1].at(Level.HADAMARD).latex}", Level.SUM, numeric=args[0].numeric)


def _multiply(expr: Call, args: list[Typeset]) -> Typeset:
    entrywise = sum(bool(arg.shape) for arg in args) > 1
    # A matrix product next to ⊙ is always bracketed, as no convention says which comes first.
    factors = [arg.at(Level.FRACTION if entrywise and arg.shape else Level.PRODUCT) for arg in args]
    signed = args[0].level == Level.SIGNED
    latex, tensor_seen = (args[0] if signed else factors[0]).latex, bool(args[0].shape)
    for factor in factors[1:]:
        joint = (
            r" \odot "
            if factor.shape and tensor_seen
            else r" \times "
            if factor.numeric or (factor.constant and not factor.shape)
            else r"\,"
        )
        latex += joint + factor.latex
        tensor_seen |= bool(factor.shape)
    level = Level.SIGNED if signed else Level.HADAMARD if entrywise else Level.PRODUCT
    return Typeset(latex, level, numeric=args[0].numeric)


def _transposed(arg: Typeset) -> str:
    return rf"{{{arg.at(Level.ATOM).latex}}}^{{\top}}"


def _matmul(expr: Call, args: list[Typeset]) -> Typeset:
    left, right = args
    start = _transposed(left) if len(left.shape) == 1 else left.at(Level.PRODUCT).latex
    return Typeset(rf"{start}\,{right.at(Level.FRACTION).latex}", Level.PRODUCT)


def _sum(expr: Call, args: list[Typeset]) -> Typeset:
    axis = dict(expr.options).get("axis")
    under = "" if axis is None else rf"_{{\text{{axis {_axes(axis)}}}}}"
    return Typeset(rf"\sum{under} {args[0].at(Level.PRODUCT).latex}", Level.HADAMARD)


def _spread(expr: Call, args: list[Typeset]) -> Typeset:
    if args[0].shape:
        return Typeset(r"\operatorname{broadcast}" + bracketed(args[0].latex))
    scale = {"1": "", "-1": "-"}.get(args[0].latex, args[0].at(Level.SIGNED).latex + r"\,")
    return Typeset(rf"{scale}\mathbf{{1}}", Level.SIGNED if scale.startswith("-") else Level.PRODUCT)


def _count(expr: Call, args: list[Typeset]) -> Typeset:
    shape = args[0].shape
    sizes = [str(shape[axis]) for axis in axes_of(shape, dict(expr.options).get("axis"))] or ["1"]
    return Typeset(r" \times ".join(sizes), Level.PRODUCT if sizes[1:] else Level.ATOM, numeric=True)


def _index(expr: Call, args: list[Typeset]) -> Typeset:
    return Typeset(f"{args[0].at(Level.ATOM).latex}[{_axes(dict(expr.options)['at'])}]")


def _gather(expr: Call, args: list[Typeset]) -> Typeset:
    return Typeset(f"{args[0].at(Level.ATOM).latex}[{', '.join(arg.latex for arg in args[1:])}]")


def _expand_dims(expr: Call, args: list[Typeset]) -> Typeset:
    slices = new_axis_slices(options_of(expr)["axis"]).replace("None", r"\text{None}").replace(":", "{:}")
    return Typeset(f"{args[0].at(Level.ATOM).latex}[{slices}]")


def _subscript(expr: Call, tensor: Typeset) -> Typeset:
    """One entry, which is set as a scalar is."""
    letters = options_of(expr)["letters"]
    if not letters:
        return tensor
    return Typeset(f"{{{tensor.at(Level.ATOM).latex}}}_{{{letters}}}")


def _entries(expr: Call, args: list[Typeset]) -> Typeset:
    letters = options_of(expr)["letters"]
    return Typeset(rf"\left[{args[0].latex}\right]_{{{letters}}}") if letters else args[0]


def _place(expr: Call, args: list[Typeset]) -> Typeset:
    scale = "" if args[0].latex == "1" else args[0].at(Level.PRODUCT).latex + r"\,"
    return Typeset(rf"{scale}\operatorname{{onehot}}({_axes(dict(expr.options)['at'])})", Level.PRODUCT)


def _negate(expr: Call, args: list[Typeset]) -> Typeset:
    return Typeset(f"-{args[0].at(Level.HADAMARD).latex}", Level.SIGNED, numeric=True)


_NOTATIONS: dict[str, Callable[[Call, list[Typeset]], Typeset]] = {
    "add": _add,
    "subtract": _subtract,
    "multiply": _multiply,
    "negate": _negate,
    "divide": lambda _, args: Typeset(
        rf"\frac{{{args[0].latex}}}{{{args[1].latex}}}", Level.FRACTION, numeric=args[0].numeric
    ),
    "power": lambda _, args: Typeset(
        f"{{{args[0].at(Level.ATOM).latex}}}^{{{args[1].latex}}}", Level.POWER, numeric=args[0].numeric
    ),
    # An opened entry of a max-pool has as many arguments as its window has entries.
    "max": lambda _, args: Typeset(r"\max" + bracketed(", ".join(arg.latex for arg in args))),
    "matmul": _matmul,
    "outer": lambda _, args: Typeset(rf"{args[0].at(Level.FRACTION).latex}\,{_transposed(args[1])}", Level.PRODUCT),
    "transpose": lambda _, args: Typeset(_transposed(args[0]), Level.POWER),
    "sum": _sum,
    "spread": _spread,
    "count": _count,
    "index": _index,
    "place": _place,
    "gather": _gather,
    "expand_dims": _expand_dims,
    "onehot": lambda _, args: Typeset(r"\operatorname{onehot}" + bracketed(args[0].latex)),
    "eye": lambda _, args: Typeset("I"),
    "sum_over": lambda expr, args: Typeset(
        rf"\sum_{{{options_of(expr)['letters']}}} {args[0].at(Level.PRODUCT).latex}", Level.HADAMARD
    ),
    "entries": _entries,
    "copy": lambda _, args: args[0],
    "resize": lambda _, args: args[0],
    "pick": lambda _, args: args[0],
    "join": lambda _, args: Typeset(bracketed(", ".join(arg.latex for arg in args))),
}
