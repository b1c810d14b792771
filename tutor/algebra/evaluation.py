"""The value and the shape of an expression."""

from collections.abc import Callable

import numpy as np

from tutor.algebra.arithmetic import Arithmetic, Value
from tutor.algebra.expressions import Expr, Number, Ref
from tutor.algebra.operations import OPERATIONS, options_of, row_of
from tutor.algebra.shapes import Shape, within_limits


def evaluate(expr: Expr, value_of: Callable[[str], Value], m: Arithmetic) -> Value:
    """Raises `Undefined` where there is no value."""
    with np.errstate(all="ignore"):
        return _value(expr, value_of, m)


def evaluate_constant(expr: Expr, m: Arithmetic) -> Value:
    nothing: dict[str, Value] = {}
    return evaluate(expr, nothing.__getitem__, m)


def _value(expr: Expr, value_of: Callable[[str], Value], m: Arithmetic) -> Value:
    if isinstance(expr, Ref):
        return value_of(expr.key)
    if isinstance(expr, Number):
        return m.of(expr.value)
    args = [_value(arg, value_of, m) for arg in expr.args]
    if expr.gate:
        return _value(expr.gate.body, dict(zip(expr.gate.parameters, args, strict=True)).__getitem__, m)
    return m.settle(OPERATIONS[expr.op].kernel(m, *args, **options_of(expr)))


def shape_of(expr: Expr, shape_by_key: Callable[[str], Shape]) -> Shape:
    """Raises `ShapeError` where shapes do not fit, or grow past the limit. Nothing is allocated."""
    if isinstance(expr, Ref):
        return shape_by_key(expr.key)
    if isinstance(expr, Number):
        return ()
    shapes = [shape_of(arg, shape_by_key) for arg in expr.args]
    return within_limits(row_of(expr).shape(*shapes, **options_of(expr)))
