"""Settle what only shapes can: whether Wx is a matrix product, and whether uvᵀ is an outer one."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from tutor.algebra.errors import ShapeError, Unreadable
from tutor.algebra.expressions import ONE, Call, Expr, Gate, Number, Ref, call, combine, operands, substitute, walk
from tutor.algebra.operations import options_of, row_of
from tutor.algebra.shapes import Shape, describe, within_limits

Shaped = tuple[Expr, Shape]
# Keeps every walk over a tree well inside Python's recursion limit.
_TALLEST = 160
LARGEST_WRITTEN_OUT = 2000


def resolve(expr: Expr, shape_by_key: Callable[[str], Shape], height: int = 0) -> Shaped:
    if isinstance(expr, Ref):
        return expr, shape_by_key(expr.key)
    if isinstance(expr, Number):
        return expr, ()
    if height > _TALLEST:
        raise Unreadable("This is nested too deeply.")
    args = [resolve(arg, shape_by_key, height + 1) for arg in expr.args]
    if expr.gate:
        return _defined(expr.gate, args)
    if expr.op in ("beside", "dot", "matmul"):
        args = _summed_by_ones(expr.args, args)
        if len(args) == 1:
            return args[0]
    match expr.op:
        case "beside" | "dot":
            return _side_by_side(args, dotted=expr.op == "dot")
        case "matmul":
            return _matrix_product(*args)
        case "to-the-T":
            return _transpose(args[0]) if args[0][1] else _apply(call("power"), *args)
        case "primed" if not args[0][1]:
            raise Unreadable("A prime goes on a function, as in σ'(z), or on a matrix for its transpose.")
        case "transpose" | "primed":
            return _transpose(args[0])
    return _apply(expr, *args)


def _apply(operation: Call, *args: Shaped) -> Shaped:
    shape = row_of(operation).shape(*(shape for _, shape in args), **options_of(operation))
    return operation.on(*(expr for expr, _ in args)), within_limits(shape)


def _defined(gate: Gate, args: list[Shaped]) -> Shaped:
    """A definition that mixes entries, such as a whole layer, is no single gate. It stands for its formula."""
    exprs, shapes = (dict(zip(gate.parameters, column, strict=True)) for column in zip(*args, strict=True))
    body, shape = resolve(gate.body, shapes.__getitem__)
    if all(part.op != "row" and row_of(part).elementwise for part in walk(body) if isinstance(part, Call)):
        return _apply(Call("gate", (), gate=replace(gate, body=body)), *args)
    written_out = substitute(body, exprs)
    if next(islice(walk(written_out), LARGEST_WRITTEN_OUT, None), None):
        raise Unreadable(f"Written out, {gate.name} is past the limit of {LARGEST_WRITTEN_OUT:,} symbols.")
    return written_out, shape


def _summed_by_ones(written: tuple[Expr, ...], factors: list[Shaped]) -> list[Shaped]:
    """Beside a matrix, 1 is a vector of ones: 1ᵀM adds up its rows, and M1 its columns."""
    for n, factor in enumerate(written):
        if factor == call("transpose", ONE):
            if not factors[n + 1 : n + 2] or not factors[n + 1][1]:
                raise Unreadable("The length of this 1ᵀ is not clear. Leave it out: vectors broadcast by themselves.")
            return [*factors[:n], _apply(call("sum", axis=0), factors[n + 1]), *factors[n + 2 :]]
        if factor == ONE and n and len(factors[n - 1][1]) == 2:
            rows = _column_of(factors[n - 1])
            total = _apply(call("sum"), rows) if rows else _apply(call("sum", axis=1), factors[n - 1])
            return [*factors[: n - 1], total, *factors[n + 1 :]]
    return factors


def _column_of(arg: Shaped) -> Shaped | None:
    """v, if this is the row vᵀ."""
    expr, shape = arg
    inner = operands(expr, "row")
    return (inner[0], shape[1:]) if inner else None


def _transpose(arg: Shaped) -> Shaped:
    expr, shape = arg
    if len(shape) == 1:
        return call("row", expr), (1, *shape)
    return _column_of(arg) or (_apply(call("transpose"), arg) if shape else arg)


def _matrix_product(left: Shaped, right: Shaped) -> Shaped:
    column, other = _column_of(left), _column_of(right)
    if len(left[1]) == 1 and len(right[1]) == 2 and right[1][0] == 1 and (other or left[1] != (1,)):
        return _apply(call("outer"), left, other or _apply(call("index", at=(0,)), right))
    if column and not other and right[1]:
        product = _apply(call("matmul"), column, right)
        return _transpose(product)
    return _apply(call("matmul"), left, right)


def _side_by_side(factors: list[Shaped], dotted: bool) -> Shaped:
    if len(factors) > _TALLEST and any(shape for _, shape in factors):
        raise Unreadable("This product has too many factors.")
    scalars: list[Expr] = []
    tensor: Shaped | None = None
    for factor in factors:
        if factor[1]:
            factor = factor if tensor is None else _pair(tensor, factor, dotted)
            tensor = factor if factor[1] else None
        if not factor[1]:
            scalars.append(factor[0])
    if tensor is None:
        return combine("multiply", *scalars), ()
    if column := _column_of(tensor):
        return _transpose((combine("multiply", *scalars, column[0]), column[1]))
    return combine("multiply", *scalars, tensor[0]), tensor[1]


def _pair(left: Shaped, right: Shaped, dotted: bool) -> Shaped:
    if len(left[1]) == len(right[1]) == 1 and not dotted:
        # Two columns have no matrix product, so h(1 - h) can only be entry by entry.
        return _apply(call("multiply"), left, right)
    try:
        return _matrix_product(left, right)
    except ShapeError as error:
        if left[1] != right[1]:
            raise
        raise ShapeError(f"{error}. To multiply {describe(left[1])} by another entry by entry, write * or ⊙") from None
