"""An operation's derivatives, as formulas over the placeholders a, b, c, out and g."""

from functools import cache

from tutor.algebra.expressions import Call, Expr, Gate, Ref, combine, substitute
from tutor.algebra.operations import operation_of
from tutor.algebra.reading.functions import rule
from tutor.algebra.symbolic import differentiate

ARGUMENTS = ("a", "b", "c")


def derivative_rule(operation: Call, position: int) -> Expr:
    """d out / d argument, for an element-wise operation."""
    return _derivative_rule(operation.on(), position)


@cache
def _derivative_rule(operation: Call, position: int) -> Expr:
    row = operation_of(operation)
    if row.derivatives:
        return rule(row.derivatives[0 if row.arity[1] is None else position])
    names = placeholder_names(row.arity[0])
    return differentiate(operation.on(*map(Ref, names)), names[position])


def placeholder_names(count: int) -> tuple[str, ...]:
    return (*ARGUMENTS, *(f"argument{n}" for n in range(4, count + 1)))[:count]


def bindings(operation: Call, position: int) -> dict[str, Expr]:
    """What the placeholders stand for, seen from one argument."""
    args = operation.args
    if operation_of(operation).arity[1] is None:
        return {"a": args[position], "b": combine(operation.op, *args[:position], *args[position + 1 :])}
    return dict(zip(placeholder_names(len(args)), args, strict=True))


def derivative_gate(operation: Call) -> Gate:
    """The derivative of a function of one number, as a function itself: σ' for σ."""
    body = substitute(derivative_rule(operation, 0), {"out": operation.on(Ref("a"))})
    return Gate(f"{operation_of(operation).name}'", ("a",), body)
