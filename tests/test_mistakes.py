"""Each wrong answer here is worked out by hand or in NumPy, the way that a student would get it."""

import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.graphs import models
from tests.support import NEURON, lesson_of, mark, messages_of
from tutor.algebra.arithmetic import FLOAT
from tutor.authoring.lint import awkwardness, hidden_mistakes
from tutor.drawing.maths import convert
from tutor.drawing.prose import maths_errors
from tutor.mistakes import RULES, places_in, trials
from tutor.mistakes.mistake import Breadth


def model(lines, **keys):
    return (
        "title: T\nmodel: |\n"
        + "".join(f"  {line}\n" for line in lines.split("; "))
        + "".join(f"{key}: {value}\n" for key, value in keys.items())
    )


def sigmoid(u):
    return 1 / (1 + math.exp(-u))


x, y, w, v, z = 1.7, 2.4, 0.6, 1.4, 0.72
h = sigmoid(z)
g = -2 * (y - v * h)
dw = g * v * h * (1 - h) * x
FORK = model("a = w * 3; b = w^3; f = a * b", parameters="{w: 1.3}")
SHUT = model("h = relu(w * x); L = v * h", inputs="{x: -2}", parameters="{w: 1.5, v: 3}")
MEAN = model("L = mean(w^2)", parameters="{w: [1, 2, 4]}")
SUMMED = model("L = (w * x - 1)^2", parameters="{w: 2}", data="[{x: 1}, {x: 3}]", reduce="sum")
W, u = np.array([[1.0, 2], [3, 5]]), np.array([2.0, 7])
LAYER = model("z = W @ x + b", parameters="{W: [[1, 2], [3, 5]], x: [2, 7], b: 4}", upstream="[1, 3]")
SQUARES = model("C = A * B", parameters="{A: [[1, 2], [3, 5]], B: [[2, 1], [4, 3]]}", upstream="[[1, 2], [2, 1]]")
p = np.exp([1, 2]) / np.exp([1, 2]).sum()
SOFTMAX = model("p = softmax(a)", parameters="{a: [1, 2]}", upstream="[3, 1]")
DROPOUT = model(
    "d = m * h / (1 - p)", inputs="{m: [1, 0, 1], p: 0.2}", parameters="{h: [2, 3, 4]}", upstream="[1, 2, 3]"
)
CONV = model("y = conv1d(x, w, stride=2)", parameters="{x: [1, 4, 2, 8, 5], w: [2, -1]}", upstream="[1, 3]")
POOL = model("y = maxpool1d(x, size=2)", parameters="{x: [1, 4, 8, 2]}", upstream="[5, 3]")
MOMENTUM = model("L = w^2", parameters="{w: 1}", update="{rate: 0.1, momentum: 0.5, steps: 2}")
ADAM = model("L = w^2", parameters="{w: 1}", update="{rule: adam, rate: 0.1}")
NETWORK = "title: T\nkind: architecture\ninput: [3, 11, 11]\nlayers: ['conv2d(4, kernel=4, stride=2, padding=1)']"

CASES = [
    ("path-missed", FORK, "grad/w", 3 * 1.3**3),
    ("path-missed", FORK, "formula/w", "3 a w^2"),
    ("upstream-dropped", NEURON, "grad/z", h * (1 - h)),
    ("upstream-dropped", NEURON, "formula/w", "x"),
    ("added-not-multiplied", NEURON, "grad/v", g + h),
    ("value-as-gradient", NEURON, "grad/v", v * h * h),
    ("own-operand", NEURON, "grad/w", dw / x * w),
    ("own-operand", NEURON, "formula/v", "-2(y - f) v"),
    ("updated-weight-used", NEURON, "grad/w", dw / v * (v - 0.1 * g * h)),
    ("activation-skipped", NEURON, "grad/w", g * v * x),
    ("slope-at-output", NEURON, "grad/b", g * v * sigmoid(h) * (1 - sigmoid(h))),
    ("slope-at-output", NEURON, "slope/h/z", "σ'(h)"),
    ("slope-from-input", NEURON, "grad/b", g * v * z * (1 - z)),
    ("slope-of-another", NEURON, "grad/b", g * v * (1 - h * h)),
    ("slope-of-another", model("h = tanh(z)", parameters="{z: 0.4}"), "formula/z", "1 + h^2"),
    ("relu-open", SHUT, "grad/w", -6),
    ("relu-open", SHUT, "formula/w", "v x"),
    ("relu-gated-by-gradient", SHUT, "formula/w", "v step(v) x"),
    ("max-to-both", model("L = 3 * max(a, b)", parameters="{a: 1, b: 2}"), "grad/a", 3),
    ("max-to-both", POOL, "grad/x", [5, 5, 3, 3]),
    ("factor-two", NEURON, "grad/w", dw / 2),
    ("factor-two", model("L = (w - 1)^2 / 2", parameters="{w: 4}"), "formula/w", "2(w - 1)"),
    ("minus-lost", NEURON, "update/w", w + 0.1 * dw),
    ("minus-lost", model("L = 3 / w", parameters="{w: 2}"), "grad/w", 0.75),
    ("mean-as-sum", MEAN, "grad/w", [2, 4, 8]),
    ("mean-as-sum", MEAN, "value/L", 21),
    ("sum-as-mean", SUMMED, "grad/w", 16),
    ("log-base", model("L = log(w)", parameters="{w: 5}"), "value/L", math.log2(5)),
    ("log-base", model("L = log2(w)", parameters="{w: 5}"), "grad/w", 0.2),
    ("softmax-diagonal", SOFTMAX, "grad/a", [3, 1] * p * (1 - p)),
    ("transpose-missed", LAYER, "grad/x", W @ [1, 3]),
    ("transpose-missed", LAYER, "formula/x", "W dL/dz"),
    ("transposed", LAYER, "grad/W", np.outer(u, [1, 3])),
    ("product-confused", SQUARES, "value/C", W @ [[2, 1], [4, 3]]),
    ("product-confused", LAYER, "grad/W", u * [1, 3]),
    ("bias-averaged", LAYER, "grad/b", 2),
    ("dropout-scale", DROPOUT, "value/d", [2, 0, 4]),
    ("dropout-scale", DROPOUT, "value/d", [10, 0, 20]),
    ("dropout-scale", DROPOUT, "grad/h", [1.25, 2.5, 3.75]),
    ("uphill", NEURON, "rule/v", "v + α dL/dv"),
    ("rate-missed", NEURON, "update/w", w - dw),
    ("not-updated", NEURON, "update/w", w),
    ("state-forgotten", MOMENTUM, "update/w", 0.64),
    ("state-forgotten", ADAM, "update/w", 1 - 0.1 * 0.2 / math.sqrt(0.004)),
    ("kernel-flipped", CONV, "value/y", [7, 14]),
    ("kernel-flipped", CONV, "grad/w", [28, 7]),
    ("stride-ignored", CONV, "value/y", [-2, 6, -4, 11]),
    ("stride-ignored", CONV, "grad/w", [13, 10]),
    ("stride-ignored", NETWORK, "shape/1", "4x10x10"),
    ("size-off-by-one", NETWORK, "shape/1", "4x4x4"),
    ("size-rounded-up", NETWORK, "shape/1", "4x6x6"),
    ("padding-once", NETWORK.replace("11", "12"), "shape/1", "4x5x5"),
    ("channels-missed", NETWORK, "params/1", 68),
    ("biases-missed", NETWORK, "params/total", 192),
    ("weights-not-shared", NETWORK, "params/1", 196 * 25),
]


@pytest.mark.parametrize(("id", "text", "key", "answer"), CASES, ids=[f"{case[0]} {case[2]}" for case in CASES])
def test_each_mistake_is_named(id, text, key, answer):
    result = mark(text, key, answer if isinstance(answer, str) else str(np.round(answer, 6).tolist()))
    assert result.verdict == "wrong"
    assert id in result.mistakes
    assert not list(maths_errors(result.feedback))


@pytest.mark.parametrize("detail", ["lines", "fine"])
def test_a_mistake_inside_a_line_is_named_at_any_detail(detail):
    result = mark(f"{NEURON}detail: {detail}", "grad/w", f"{dw / 2:.3}")
    assert "factor-two" in result.mistakes
    assert detail == "fine" or "t_{" not in result.feedback


@given(models(), st.data())
def test_any_mistake_on_a_random_graph_is_named(model, data):
    worked = model.lesson.parts[0].worked
    cells, truth = worked.sheet.feeding(["grad/w1"]), worked.solution.numbers["grad/w1"]
    specific = [rule for rule in RULES if rule.breadth == Breadth.SPECIFIC]
    candidates = trials(specific, places_in(worked.sheet, cells, worked.graph))
    results = [(trial, trial.result(cells, worked.solution.numbers, FLOAT)) for trial in candidates]
    wrong = [
        (trial, value)
        for trial, value in results
        if value is not None and abs(value - truth) > 0.02 * abs(truth) + 1e-9
    ]
    assume(wrong)
    trial, value = data.draw(st.sampled_from(wrong))
    result = mark(model.text, "grad/w1", f"{value:.15g}")
    assert trial.rule.id in result.mistakes
    assert not list(maths_errors(result.feedback))


def test_feedback_marks_the_edge_and_shows_their_working_but_not_the_answer():
    result = mark(NEURON, "grad/b", f"{g * v * z * (1 - z):.3}")
    assert result.places == ("z>h",)
    assert "0.72" in result.feedback
    assert f"{abs(dw / x):.3}" not in result.feedback
    convert(result.feedback.split("$$")[1])


def test_a_mistake_is_named_when_the_whole_chain_is_worked_again():
    assert "factor-two" in mark(NEURON, "grad/w", f"{dw / 2:.3}", {"grad/z": f"{dw / x:.3}"}).mistakes


def test_where_several_mistakes_fit_all_are_named():
    assert set(mark(SHUT, "grad/w", "-6").mistakes) >= {"relu-open", "activation-skipped"}


@pytest.mark.parametrize("seed", range(1, 9))
def test_new_numbers_are_friendly_and_hide_nothing(seed):
    worked = lesson_of(NEURON, seed, fresh=True).parts[0].worked
    drawn = [worked.sheet[f"value/{name}"].given.numbers[0] for name in "xywbv"]
    assert all((number * 10).denominator == 1 for number in drawn)
    assert [float(number) for number in drawn] != [x, y, w, -0.3, v]
    assert (awkwardness(worked), hidden_mistakes(worked)) == (0, {})


def test_new_numbers_leave_labels_and_masks_alone():
    assert lesson_of(DROPOUT, 5, fresh=True).parts[0].worked.solution.numbers["value/m"].tolist() == [1, 0, 1]


def test_a_seed_alone_changes_only_what_is_left_to_chance():
    text = model("f = w * x", inputs="{x: 3}", parameters="{w: {random: [2, 90], step: 1}}")
    draws = [lesson_of(text, seed).parts[0].worked.solution.numbers for seed in range(4)]
    assert {draw["value/x"] for draw in draws} == {3}
    assert len({draw["value/w"] for draw in draws}) > 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (model("f = w * x; L = f^3", inputs="{x: 1.5}", parameters="{w: 1.5}"), "own-operand"),
        (model("L = max(a, b) * 3", parameters="{a: 1.5, b: 3/2}"), "max in L sits on its kink"),
        (POOL.replace("1, 4", "4, 4"), "kink"),
    ],
)
def test_check_warns_of_numbers_that_teach_badly(text, words):
    assert any(message.warning and words in message.text for message in messages_of(text))
