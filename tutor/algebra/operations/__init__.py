"""The table of operations. Numbers, shapes, derivatives, notation and hints are all read off its entries."""

from tutor.algebra.expressions import Call, Option
from tutor.algebra.operations import convolution, elementwise, indexing, pooling, tensors
from tutor.algebra.operations.operation import Operation, Sliding, SlidingKind

_ENTRIES = [*elementwise.ENTRIES, *tensors.ENTRIES, *indexing.ENTRIES, *convolution.ENTRIES, *pooling.ENTRIES]
OPERATIONS: dict[str, Operation] = {row.name: row for row in _ENTRIES}
# Stands for a whole equation in a graph that is drawn line by line. It is never computed.
LINE = Operation(
    "line",
    kernel=NotImplemented,
    arity=(1, None),
    commutative=True,
    glyph="ƒ",
    noun="equation",
    backward_idea="Differentiate this one equation as you would on paper, with every other name held still.",
)


def operation_of(call: Call) -> Operation:
    """A call's operation. A gate defined by a formula gets one made to measure."""
    if call.gate is None:
        return LINE if call.op == "line" else OPERATIONS[call.op]
    count = len(call.gate.parameters)
    return Operation(
        call.gate.name,
        kernel=NotImplemented,  # `evaluate` runs the gate's own formula.
        arity=(count, count),
        activation=count == 1,
        noun=f"{call.gate.name} gate",
        ports=call.gate.parameters if count > 1 else (),
        backward_idea="This gate is defined by a formula. Differentiate that formula, then put the gate's input in.",
    )


def options_of(call: Call) -> dict[str, Option | None]:
    """A call's options, with the defaults filled in."""
    return {} if call.gate else dict(operation_of(call).options, **dict(call.options))


def sliding_of(call: Call) -> Sliding:
    sliding = operation_of(call).sliding
    assert sliding is not None
    return sliding


def slides_as(call: Call, *kinds: SlidingKind) -> bool:
    sliding = operation_of(call).sliding
    return sliding is not None and sliding.kind in kinds


__all__ = ["LINE", "OPERATIONS", "Operation", "operation_of", "options_of", "slides_as", "sliding_of"]
