"""Rounded numbers, put into any formula that is equal to the true one, never give a wrong verdict."""

import random

import numpy as np
import pytest
import sympy
from mistaken import typed
from scalar_mistakes import random_problem

from tests.support import NEURON, lesson_of, mark, numbers_of

SATURATED = "title: T\nmodel: f = sigmoid(w * x)\ninputs: {x: 20}\nparameters: {w: 2}"


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("answered", [("value",), ("value", "local", "grad")])
def test_a_scalar_gradient_multiplied_out(seed, answered):
    problem = random_problem(random.Random(seed))
    lesson, key = lesson_of(problem.text), f"grad/{problem.weight}"
    numbers = lesson.parts[0].worked.solution.numbers
    earlier = {
        placed.key: typed(numbers[placed.key])
        for placed in lesson.steps[: lesson.by_key[key].index]
        if placed.key.startswith(answered)
    }
    names = {cell[6:]: sympy.Symbol(cell[6:]) for cell in numbers if cell.startswith("value/")}
    rounded = {symbol: float(typed(numbers[f"value/{name}"])) for name, symbol in names.items()}
    formula = sympy.expand(sympy.sympify(problem.formula, names))
    assert mark(problem.text, key, typed(float(formula.subs(rounded))), earlier).verdict != "wrong"


@pytest.mark.parametrize("seed", range(25))
def test_attention_worked_from_its_rounded_output(seed):
    rng = np.random.default_rng(seed)
    s, v = rng.uniform(-1.5, 1.5, 3).round(1), rng.uniform(-5, 5, 3).round(1)
    text = "title: T\nmodel: |\n  a = softmax(s)\n  o = a @ v\n"
    text += f"inputs: {{v: {v.tolist()}}}\nparameters: {{s: {s.tolist()}}}"
    earlier = {key: typed(numbers_of(text)[key]) for key in ("value/a", "value/o")}
    a = np.array([float(typed(entry)) for entry in numbers_of(text)["value/a"]])
    assert mark(text, "grad/s", typed(a * (v - float(earlier["value/o"]))), earlier).verdict != "wrong"
    assert mark(text, "grad/s", typed(a * v), earlier).verdict == "wrong"


def test_with_no_rounded_number_before_it_a_near_miss_is_wrong():
    assert mark(NEURON, "grad/w", typed(1.01 * numbers_of(NEURON)["grad/w"])).verdict == "wrong"


def test_zero_for_a_saturated_gradient_is_sent_back_with_no_cause():
    result = mark(SATURATED, "grad/w", "0")
    assert (result.verdict, result.mistakes) == ("invalid", ())
    assert mark(SATURATED, "grad/w", "8.50e-17").verdict == "correct"
