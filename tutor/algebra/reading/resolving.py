"""Settle what only shapes can: whether Wx is a matrix product, whether uvᵀ is an outer one, and what size I is."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from tutor.algebra.errors import ShapeError, Unreadable
from tutor.algebra.expressions import ONE, Call, Expr, Gate, Number, Ref, call, number, operands, size, substitute, walk
from tutor.algebra.operations import operation_of
from tutor.algebra.reading.choices import Choices, Shaped
from tutor.algebra.reading.parser import MAX_HEIGHT
from tutor.algebra.reading.products import (
    applied,
    matrix_power,
    matrix_product,
    side_by_side,
    starred,
    summed_by_ones,
    transposed,
)
from tutor.algebra.reading.vocabulary import Vocabulary
from tutor.algebra.shapes import Size

MAX_WRITTEN_OUT = 2000
MAX_MATRIX_POWER = 8


@dataclass
class Resolver:
    vocabulary: Vocabulary
    choices: Choices = field(default_factory=Choices)

    def resolve(self, expr: Expr) -> Shaped:  # noqa: C901 (one flat match)
        if isinstance(expr, Ref):
            return expr, self.vocabulary.shape_by_key(expr.key)
        if isinstance(expr, Number):
            return expr, ()
        args = [self.resolve(arg) for arg in expr.args]
        if expr.gate:
            return _defined(expr.gate, args)
        match expr.op:
            case "star" | "beside" | "dot" | "matmul":
                return self._product(expr, args)
            case "power":
                return self._power(*args)
            case "to-the-T":
                return transposed(args[0]) if args[0][1] else applied(call("power"), *args)
            case "to-the-t" if args[0][1]:
                return self.choices.pick(partial(applied, call("power"), *args), partial(transposed, args[0]))
            case "to-the-t":
                return applied(call("power"), *args)
            case "primed" if not args[0][1]:
                raise Unreadable("A prime goes on a function, as in σ'(z), or on a matrix for its transpose.")
            case "transpose" | "primed":
                return transposed(args[0])
            case "square-brackets":
                return args[0]
            case "sum_over" | "mean_over" if "axes" not in dict(expr.options):
                return self._reduction(expr, args[0])
            case "identity":
                return self.choices.pick(*self._in_each_size(call("eye"), [], expr.args))
            case "ones":
                return self._ones(expr.args)
            case "one-hot":
                return self.choices.pick(*self._in_each_size(call("onehot"), args[:1], expr.args[1:]))
        return applied(expr, *args)

    def _product(self, expr: Call, factors: list[Shaped]) -> Shaped:
        if len(factors) > MAX_HEIGHT and any(shape for _, shape in factors):
            raise Unreadable("This product has too many factors.")
        if expr.op == "star":
            return starred(factors, self.choices)
        for before, written, factor in zip(factors, expr.args[1:], factors[1:], strict=False):
            if before[1] and operands(written, "square-brackets") and (self.vocabulary.is_model or not factor[1]):
                raise Unreadable(
                    "These square brackets could index or multiply. An index is one name or number, as in s[y]. "
                    "For a product, use round brackets."
                )
        factors = summed_by_ones(expr.args, factors)
        if len(factors) == 1:
            return factors[0]
        if expr.op == "matmul":
            return matrix_product(*factors)
        return side_by_side(factors, dotted=expr.op == "dot", choices=self.choices)

    def _power(self, base: Shaped, exponent: Shaped) -> Shaped:
        entrywise = partial(applied, call("power"), base, exponent)
        if len(base[1]) == 2 and size(base[0]) * MAX_MATRIX_POWER <= MAX_WRITTEN_OUT:
            for times in range(2, MAX_MATRIX_POWER + 1):
                if exponent[0] == number(times):
                    return self.choices.pick(entrywise, partial(matrix_power, base, times))
        return entrywise()

    def _reduction(self, expr: Call, arg: Shaped) -> Shaped:
        """A Σ, or a sum that is not marked as NumPy's. MATLAB counts axes from 1, and by default sums the first."""
        operation, options = call(expr.op.removesuffix("_over")), dict(expr.options)
        axis = options.get("axis")
        as_written = operation if axis is None else operation.having(axis=axis)
        others: list[int] = []
        if len(arg[1]) == 2 and axis is None:
            others = [0, 1] if options.get("letters") else [0]
        elif len(arg[1]) == 2 and axis in (1, 2):
            others = [0] if axis == 1 else [1]
        operations = [as_written, *(operation.having(axis=other) for other in others)]
        return self.choices.pick(*(partial(applied, each, arg) for each in operations))

    def _ones(self, sizes: tuple[Expr, ...]) -> Shaped:
        for key in self.vocabulary.tensors:
            shape = self.vocabulary.shape_by_key(key)
            if tuple(map(self._as_written, shape)) == sizes:
                return call("spread", ONE, Ref(key)), shape
        raise Unreadable("No tensor of this problem has that shape. Write ones_like(x), or let broadcasting do it.")

    def _as_written(self, length: Size) -> Expr | None:
        return number(length) if isinstance(length, int) else self.vocabulary.declared(length)

    def _in_each_size(
        self, operation: Call, args: list[Shaped], stated: tuple[Expr, ...]
    ) -> list[Callable[[], Shaped]]:
        """I and onehot(y) may leave their size out, so they are tried in every size that the problem has."""
        readings: dict[Size, Callable[[], Shaped]] = {}
        for key in self.vocabulary.tensors:
            like = Ref(key), self.vocabulary.shape_by_key(key)
            for axis, length in enumerate(like[1]):
                if stated in ((), (self._as_written(length),)):
                    readings.setdefault(length, partial(applied, operation.having(axis=axis), *args, like))
        if not readings:
            raise ShapeError("no tensor of this problem has the size that I or onehot needs")
        return list(readings.values())


def _defined(gate: Gate, args: list[Shaped]) -> Shaped:
    """A definition that mixes entries, such as a whole layer, is no single gate. It stands for its formula."""
    exprs, shapes = (dict(zip(gate.parameters, column, strict=True)) for column in zip(*args, strict=True))
    body, shape = Resolver(Vocabulary(shape_by_key=shapes.__getitem__)).resolve(gate.body)
    if all(part.op != "row" and operation_of(part).elementwise for part in walk(body) if isinstance(part, Call)):
        return applied(Call("gate", (), gate=replace(gate, body=body)), *args)
    written_out = substitute(body, exprs)
    if next(islice(walk(written_out), MAX_WRITTEN_OUT, None), None):
        raise Unreadable(f"Written out, {gate.name} is past the limit of {MAX_WRITTEN_OUT:,} symbols.")
    return written_out, shape
