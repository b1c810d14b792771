"""Mistakes with matrices, broadcasting and dropout."""

from collections.abc import Callable

from tutor.algebra.expressions import ONE, Call, Expr, Number, Ref, call, combine, operands, rebuild
from tutor.algebra.operations.names import Op
from tutor.autodiff.sheet import Sheet
from tutor.mistakes.mistake import MistakeSite, mistake


def _renamed(formula: Expr, old: str, new: str, where: Callable[[Call], bool] = lambda part: True) -> Expr:
    def rename(part: Expr) -> Expr:
        return Call(new, part.args, part.options) if isinstance(part, Call) and part.op == old and where(part) else part

    return rebuild(formula, rename)


@mistake(
    "transpose-missed",
    "flow",
    "This goes back through <gate> with the matrix as it stands. Going back, its rows and columns trade jobs.",
    title="Missed a transpose",
    skills="transposes",
)
def transpose_missed(place: MistakeSite) -> list[Expr]:
    if place.gate.op != Op.MATMUL:
        return []
    wrong = [_renamed(place.formula, "transpose", "copy")]
    if len(place.cell.shape) == 1 and place.site.position == 0:
        wrong.append(
            call("matmul", *operands(place.formula, Op.MATMUL)[::-1])
            if operands(place.formula, Op.MATMUL)
            else place.formula
        )
    return wrong


@mistake(
    "transposed",
    "answer",
    "This is the transpose of the answer: its rows and columns are swapped.",
    title="Gave the transpose of the answer",
    skills="transposes",
)
def transposed(place: MistakeSite) -> list[Expr]:
    return [call("transpose", place.formula)] if len(place.cell.shape) in (1, 2) else []


@mistake(
    "product-confused",
    "forward flow",
    "This multiplies entry by entry, where <gate> calls for a matrix product: rows times columns.",
    title="Confused the two products of matrices",
    skills="matrix-products transposes",
)
def entrywise_for_matrix(place: MistakeSite) -> list[Expr]:
    return [_renamed(place.formula, op, "multiply") for op in ("matmul", "outer")]


@mistake(
    "product-confused",
    "forward flow",
    "This takes a matrix product, where <gate> acts entry by entry.",
)
def matrix_for_entrywise(place: MistakeSite) -> list[Expr]:
    def of_two_tensors(part: Call) -> bool:
        return len(part.args) == 2 and all(map(place.sheet.shape_of, part.args))

    return [_renamed(place.formula, "multiply", "matmul", of_two_tensors)]


@mistake(
    "bias-averaged",
    "flow",
    "This averages over the copies of <source>. Each copy is a path of its own to the result, and paths add.",
    title="Undid a broadcast with a mean",
    skills="batches",
)
def bias_averaged(place: MistakeSite) -> list[Expr]:
    broadcast = "local" in place.site.parts or place.site.position == 2
    return [_renamed(place.formula, "sum", "mean")] if broadcast else []


def _is_mask(sheet: Sheet, expr: Expr) -> bool:
    cell = sheet[expr.key] if isinstance(expr, Ref) else None
    if not (cell and cell.shape and cell.given and cell.given.pinned and cell.given.domain in ("real", "binary")):
        return False
    return set(cell.given.numbers or ()) == {0, 1}


def _is_dropout_product(place: MistakeSite, gate: Expr | None) -> bool:
    """A product with a mask of zeros and ones in it. Labels look the same, but they multiply a logarithm."""
    factors = operands(gate, Op.MULTIPLY) if gate else ()
    logs = any(operands(made, Op.LOG) for made in map(place.made_by, factors) if made)
    return not logs and any(_is_mask(place.sheet, factor) for factor in factors)


@mistake(
    "dropout-scale",
    "forward slope",
    "This leaves out the mask. A unit that was dropped passes nothing, either way.",
    title="Got dropout's mask or scale wrong",
    skills="product-rule",
)
def mask_left_out(place: MistakeSite) -> list[Expr]:
    if not _is_dropout_product(place, place.gate):
        return []
    factors = operands(place.formula, Op.MULTIPLY) or (place.formula,)
    return [combine("multiply", *(factor for factor in factors if not _is_mask(place.sheet, factor)))]


@mistake(
    "dropout-scale",
    "forward slope",
    "The scale is off. The units that are kept are divided by the chance of being kept, so that the mean is unchanged.",
)
def scale_wrong(place: MistakeSite) -> list[Expr]:
    if place.gate.op != Op.DIVIDE or place.site.position:
        return []
    kept = place.gate.args[1]
    made = place.made_by(kept) or kept
    is_chance = operands(made, Op.SUBTRACT)[:1] == (ONE,) or (isinstance(made, Number) and 0 < made.value < 1)
    if not is_chance or not any(_is_dropout_product(place, cell.formula) for cell in place.sheet.cells.values()):
        return []
    top = place.gate.args[0] if place.site.kind == "forward" else ONE
    return [top, call("divide", top, call("subtract", ONE, kept))]
