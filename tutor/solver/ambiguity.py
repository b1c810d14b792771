"""A model's line must have one meaning. W * x has two where the shapes allow both."""

from collections.abc import Collection, Mapping

from tutor.algebra.errors import Unreadable
from tutor.algebra.expressions import Call, Expr, keys_in, operands, walk
from tutor.algebra.operations.names import Op
from tutor.algebra.reading.choices import Choices
from tutor.autodiff.graph import Node, node_of


def refuse_two_readings(written: Expr, choices: Choices, nodes: Mapping[str, Node], masks: Collection[str]) -> None:
    """* and ^ act entry by entry, but on a weight matrix or a row vector people mean the matrix product as often."""
    parts = [part for part in walk(written) if isinstance(part, Call)]
    # sum(W * G) is the usual way to write an inner product.
    summed = [inner for part in parts if part.op in (Op.SUM, Op.MEAN) for inner in walk(part.args[0])]
    multiplied = [arg for part in parts for arg in operands(part, Op.MATMUL)]

    def is_weight_matrix(expr: Expr) -> bool:
        name = node_of(expr.args[0] if isinstance(expr, Call) and expr.op == Op.TRANSPOSE else expr)
        return name is not None and nodes[name].kind == "parameter" and len(nodes[name].shape) == 2

    def is_tensor(expr: Expr) -> bool:
        return any(nodes[name].shape for name in map(node_of, walk(expr)) if name)

    for (default, _), (other, _), *_ in choices.offered:
        if operands(default, Op.POWER) and operands(other, Op.MATMUL) and default in multiplied:
            raise Unreadable("A power of this matrix has two meanings. Write W @ W, or W ⊙ W for entry by entry.")
        factors = operands(default, Op.MULTIPLY)
        data = [factor for factor in factors if keys_in(factor) and not is_weight_matrix(factor)]
        has_mask = any(node_of(factor) in masks for factor in data)
        is_layer = any(map(is_weight_matrix, factors)) and any(map(is_tensor, data)) and not has_mask
        is_inner_product = default in summed and len({nodes[name].shape for name in map(node_of, factors) if name}) == 1
        has_row = any(operands(factor, Op.ROW) for factor in operands(other, Op.MULTIPLY))
        if has_row or (is_layer and not is_inner_product):
            raise Unreadable(
                "This product has two meanings. Write @ for the matrix product, or ⊙ or .* for entry by entry."
            )
