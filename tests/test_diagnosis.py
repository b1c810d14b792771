"""Mistakes that can be made with any factor, on any path, and however the model is written."""

import math
import random

import pytest
from diagnosis import diagnose

from tests.support import lesson_of, mark, numbers_of
from tests.test_spellings import problem
from tutor.drawing.prose import maths_errors
from tutor.kinds.find_error import plant
from tutor.lesson.marking import Marker

CHAIN = problem(
    "z1 = w1 * x; h1 = tanh(z1); z2 = w2 * h1; f = z2 + s * h1; L = (f - y)^2",
    inputs="{x: 1.3, y: 0.4}",
    parameters="{w1: 0.7, w2: -1.6, s: 0.3}",
)
RECURRENT = problem(
    "h1 = tanh(w * h0 + x); h2 = tanh(w * h1 + x); L = h2^2", inputs="{h0: 0.6, x: 0.3}", parameters="{w: 0.9}"
)
WRITTEN_OUT = problem("z = w * x; h = 1 / (1 + exp(-z)); L = h^2", inputs="{x: 1.3}", parameters="{w: 0.7}")
SINE = problem("g = sin(x); f = g^3", parameters="{x: 0.8}")
POOLED = problem("P = avgpool1d(X, size=2, stride=1)", parameters="{X: [1, 2, 5]}", upstream=[8, -4])
LARGEST = problem("P = maxpool1d(X, size=2, stride=1)", parameters="{X: [1, 7, 5]}", upstream=[8, -3])
SLID = problem("y = conv1d(X, k)", parameters="{X: [1, 2, 5]}", inputs="{k: [2, 3]}", upstream=[7, -4])
LOOKUP = problem("e = C[ix]", inputs="{ix: [2, 0, 2]}", parameters="{C: [1, 2, 5]}", upstream=[7, -4, 3])


@pytest.mark.parametrize(
    ("text", "key", "answer", "id", "words"),
    [
        (CHAIN, "formula/w1", "2(f-y)(w2+s)(1-h1^2)", "factor-dropped", "{x}x"),
        (CHAIN, "formula/w1", "2(f-y)(w2 x + s)(1-h1^2)", "factor-dropped", "one of the paths"),
        (CHAIN, "formula/w1", "2(f-y)(w2+s)(1-h1^2)^2 x", "factor-repeated", ""),
        (CHAIN, "formula/w2", "2(f-y) x", "wrong-value", ""),
        (CHAIN, "formula/w2", "2(h1-y) h1", "wrong-value", ""),
        (CHAIN, "formula/w2", "2(y-f) h1", "minus-lost", "wrong way round"),
        (CHAIN, "formula/h1", "4(f-y)^2 w2 s", "paths-multiplied", ""),
        (RECURRENT, "formula/w", "2 h2 (1-h2^2)(1 + w (1-h1^2))", "factor-dropped", "each place"),
        (WRITTEN_OUT, "formula/w", "2 h x", "activation-skipped", ""),
        (SINE, "formula/x", "3 g^2", "factor-dropped", r"\cos"),
        (SINE, "value/g", f"{math.sin(math.radians(0.8)):.4g}", "degrees", ""),
        (POOLED, "grad/X", "[8, 4, -4]", "pool-not-averaged", ""),
        (POOLED, "value/P", "[3, 7]", "pool-not-averaged", ""),
        (POOLED, "grad/X", "[4, -2, -2]", "overlap-not-summed", ""),
        (LARGEST, "grad/X", "[0, 8, 0]", "overlap-not-summed", ""),
        (SLID, "grad/X", "[14, -8, -12]", "overlap-not-summed", ""),
        (SLID, "grad/X", "[14, 21, -12]", "overlap-not-summed", ""),
        (LOOKUP, "grad/C", "[-4, 0, 3]", "overlap-not-summed", ""),
    ],
)
def test_the_mistake_is_named_first(text, key, answer, id, words):
    result = mark(text, key, answer)
    assert result.mistakes[:1] == (id,) and words in result.feedback
    assert not list(maths_errors(result.feedback))


@pytest.mark.parametrize(
    "loss", ["mean(e^2)", "sum(e^2) / 3", "-(-sum(e^2)) / 3", "(1 / 3) * sum(e^2)", "sum(e^2 / 3)", "sum(e^2) / n"]
)
def test_a_lost_mean_has_one_name_however_the_model_is_written(loss):
    text = problem(f"e = w - t; L = {loss}", inputs="{t: [1, 2, 4], n: 3}", parameters="{w: [2, 5, 3]}")
    assert mark(text, "formula/w", "2 e").mistakes[0] == "mean-as-sum"
    assert mark(text, "grad/w", "[2, 6, -2]").mistakes[0] == "mean-as-sum"


def test_nothing_is_blamed_inside_a_gradient_that_is_typed_as_a_symbol():
    assert mark(CHAIN, "formula/w2", "-dz2 * h1").mistakes == ()
    assert mark(CHAIN, "formula/w2", "dz2 * h1 / 2").mistakes == ()


def test_a_cause_has_to_fit_every_digit():
    without_x = numbers_of(CHAIN)["grad/z1"]
    assert mark(CHAIN, "grad/w1", f"{without_x:.6g}").mistakes[0] == "factor-dropped"
    assert mark(CHAIN, "grad/w1", f"{without_x * 1.0002:.6g}").mistakes == ()


def test_evidence_gives_every_name_of_the_true_formula():
    feedback = mark(CHAIN, "formula/w1", "x + 1").feedback
    assert all(f"{{{name}}}" in feedback for name in ("f", "y", "w2", "s", "h1", "x"))


@pytest.mark.parametrize("id", ["factor-dropped", "factor-repeated", "wrong-value", "paths-multiplied"])
def test_find_the_error_can_plant_it(id):
    lesson = lesson_of(f"{CHAIN}kind: find-error\nmistake: {id}")
    assert not list(maths_errors(lesson.steps[0].step.working))
    for placed in lesson.steps:
        assert Marker(lesson).mark(placed.key, placed.step.answer.model(placed.part.worked)).verdict == "correct"


def test_practice_plants_the_newer_mistakes_too():
    worked = lesson_of(CHAIN).parts[0].worked
    assert any("factor" in plant(worked, random.Random(seed)).steps[0].working for seed in range(12))


def test_mistakes_made_by_other_code_are_named():
    named, blamed = diagnose(graphs=6, seed=0)
    outcomes = [outcome for each in named.values() for outcome in each]
    assert sum(outcomes) >= 0.95 * len(outcomes) and sum(blamed) <= 0.15 * len(blamed)
