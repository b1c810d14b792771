"""Every row of the table of operations, against finite differences and SymPy."""

import re

import numpy as np
import pytest
import sympy

from tests.support import lesson_of
from tutor.algebra.arithmetic import FLOAT
from tutor.algebra.derivatives import derivative_rule
from tutor.algebra.evaluation import evaluate
from tutor.algebra.expressions import Ref, call, substitute
from tutor.algebra.operations import OPERATIONS
from tutor.algebra.symbolic import SYMBOLIC, symbol
from tutor.autodiff.sheet import rerun
from tutor.drawing.maths import convert

# A formula in a, b and c, and their shapes.
USES = {
    "add": [("a + b + c", (2, 3), (3,), ()), ("a + b", (2, 1), (1, 3)), ("a + a", ())],
    "subtract": [("a - b", (3,), ())],
    "multiply": [("a * b * c", (2, 3), (2, 1), ()), ("a * a", (2,))],
    "divide": [("a / b", (2,), (3, 2))],
    "negate": [("-a", (2,))],
    "copy": [("a", (2,))],
    "power": [("a^b", (2,), (2,)), ("a^3", ()), ("2^a", ())],
    "pi": [("pi * a", ())],
    **{name: [(f"{name}(a)", (3,))] for name in ("exp", "log", "sqrt", "sin", "cos", "tanh", "sigmoid")},
    **{name: [(f"{name}(a - b) * a", (6,), (6,))] for name in ("relu", "abs", "step", "sign", "floor")},
    **{name: [(f"{name}(a, b)", (6,), (6,))] for name in ("max", "min", "beats")},
    "matmul": [
        ("a @ b", (2, 3), (3, 4)),
        ("a @ b", (2, 3), (3,)),
        ("a @ b", (3,), (3, 2)),
        ("a @ b", (3,), (3,)),
        ("a @ b", (2, 1), (1,)),
        ("a @ b", (1,), (1, 3)),
        ("a @ b", (1, 1), (1, 1)),
        ("a @ b", (2, 2, 3), (3, 2)),
        ("a @ b", (2, 1, 2, 3), (3, 3, 2)),
        ("a.T @ b @ c", (2,), (2, 3), (3,)),
    ],
    "outer": [("outer(a, b)", (2,), (3,)), ("a @ b.T", (2,), (3,)), ("outer(a, b)", (1,), (1,))],
    "transpose": [("a.T", (2, 3)), ("a.T", (3,)), ("a.T", (2, 3, 4))],
    "swap": [("swap(a)", (2, 3, 4))],
    "diag": [("diag(a)", (3,))],
    "sum": [("sum(a)", (2, 3)), ("sum(a, axis=1)", (2, 3)), ("sum(a, axis=-2, keepdims=True)", (2, 3, 2))],
    "mean": [("mean(a)", (2, 3)), ("mean(a, axis=0)", (2, 3)), ("mean(a, axis=(0, 2))", (2, 3, 2)), ("mean(a)", ())],
    "softmax": [("softmax(a)", (3,)), ("softmax(a, axis=0)", (2, 3)), ("softmax(a)", (2, 3))],
    "index": [("a[1]", (3,)), ("a[0, -1]", (2, 3)), ("a[1]", (2, 3))],
    "where": [("where(a > 1, b^2, c)", (6,), (6,), ()), ("where(a > 1, log(a - 1) * b, sqrt(1 - a))", (6,), ())],
    "gather": [("a[k]", (3,)), ("a[ix]", (3, 2)), ("a[ix, ix]", (3, 3)), ("a[0, k]", (2, 3))],
    "expand_dims": [("a[:, None] * b[None, :]", (2,), (3,)), ("a.unsqueeze(-1)", (2, 3))],
    "flatten": [("flatten(a)", (2, 3))],
    "reshape": [("reshape(a, (3, -1))", (2, 3))],
    "conv1d": [("conv1d(a, b, c, stride=2, flip=True)", (7,), (3,), ()), ("conv1d(a, b, c)", (2, 4), (1, 2, 2), (1,))],
    "conv2d": [
        ("conv2d(a, b, c, padding=1)", (2, 3, 3), (2, 2, 2, 2), (2,)),
        ("conv2d(a, b, c)", (3, 3), (2, 2, 2), (2,)),
    ],
    "conv_transpose2d": [("conv_transpose2d(a, b, c, stride=2, padding=1)", (2, 2, 3), (2, 3, 3, 2), (3,))],
    **{f"{kind}pool1d": [(f"{kind}pool1d(a, size=3, stride=2)", (2, 6))] for kind in ("max", "avg")},
    **{f"{kind}pool2d": [(f"{kind}pool2d(a, size=2)", (5, 4))] for kind in ("max", "avg")},
}
EVERY_USE = [pytest.param(use, id=f"{use[0]} {use[1:]}") for uses in USES.values() for use in uses]


def problem_for(formula, *shapes, seed=0, low=0.3):
    rng = np.random.default_rng(seed)
    values = {name: rng.uniform(low, 2, shape).round(4).tolist() for name, shape in zip("abc", shapes, strict=False)}
    indexes = {name: value for name, value in (("k", 2), ("ix", [2, 0, 2])) if re.search(rf"\b{name}\b", formula)}
    return f"title: T\nmodel: |\n  out = {formula}\n  L = sum(sin(out))\nparameters: {values}\ninputs: {indexes}\n"


def assert_gradients_match_finite_differences(worked):
    numbers, cells = worked.solution.numbers, worked.sheet.feeding(["value/L"])
    for name in worked.graph.wrt:
        key = f"value/{name}"
        for at in np.ndindex(numbers[key].shape):
            nudge = np.zeros(numbers[key].shape)
            nudge[at] = 1e-6
            up, down = (rerun(cells, numbers, FLOAT, {key: numbers[key] + by})["value/L"] for by in (nudge, -nudge))
            assert numbers[f"grad/{name}"][at] == pytest.approx((up - down) / 2e-6, rel=1e-5, abs=1e-6)


def test_every_written_operation_is_covered():
    assert set(USES) == {name for name, operation in OPERATIONS.items() if operation.written}


@pytest.mark.parametrize("use", EVERY_USE)
def test_gradients_and_shapes(use):
    part = lesson_of(problem_for(*use)).parts[0]
    assert_gradients_match_finite_differences(part.worked)
    for key, cell in part.worked.sheet.cells.items():
        assert np.shape(part.worked.solution.numbers[key]) == cell.shape
        convert(part.worked.notation.symbols(part.worked.sheet.formula(key)))


@pytest.mark.parametrize(
    "name", ["subtract", "divide", "negate", "power", "exp", "log", "sqrt", "sin", "cos", "tanh", "sigmoid"]
)
def test_the_taught_derivative_is_sympys(name):
    row = OPERATIONS[name]
    names = "ab"[: row.arity[0]]

    def in_sympy(expr):
        return sympy.sympify(evaluate(expr, symbol, SYMBOLIC))

    value = call(name, *map(Ref, names))
    for position, argument in enumerate(names):
        taught = in_sympy(substitute(derivative_rule(value, position), {"out": value}))
        assert sympy.simplify(taught - sympy.diff(in_sympy(value), symbol(argument))) == 0
