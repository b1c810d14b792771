import math

import numpy as np
import pytest
import sympy
from hypothesis import given

from tests.graphs import models
from tests.support import NEURON, bundled, lesson_of, mark, messages_of, numbers_of
from tutor.drawing.prose import to_text
from tutor.lesson.snapshots import FORMAT, freeze, thaw


@given(models())
def test_random_graphs_agree_with_sympy_and_finite_differences(model):
    numbers, output = model.lesson.parts[0].worked.solution.numbers, model.closed_forms[model.output]
    for name, form in model.closed_forms.items():
        assert numbers[f"value/{name}"] == pytest.approx(float(model.at(form)), rel=1e-12, abs=1e-40)
    for name in ("w1", "w2"):
        nudge, own = sympy.Rational(1, 10**15), model.numbers[name]
        derivative = (model.at(output, **{name: own + nudge}) - model.at(output, **{name: own - nudge})) / (2 * nudge)
        derived = model.at(sympy.diff(output, sympy.Symbol(name, real=True)))
        for independent in (derivative, derived):
            assert numbers[f"grad/{name}"] == pytest.approx(float(independent), rel=1e-9, abs=1e-20)
        assert numbers[f"update/{name}"] == pytest.approx(float(own - derived / 10), rel=1e-9, abs=1e-20)


@given(models())
def test_a_snapshot_is_the_same_lesson(model):
    assert thaw(freeze(model.lesson), FORMAT) == model.lesson


def test_a_sigmoid_far_out_keeps_its_derivative_and_a_true_zero_is_zero():
    assert numbers_of("title: T\nmodel: h = sigmoid(z)\nparameters: {z: 50}")["grad/z"] == pytest.approx(
        math.exp(-50), abs=0
    )
    numbers = numbers_of("title: T\nmodel: h = relu(a + b - c)\nparameters: {a: 0.1, b: 0.2, c: 0.3}")
    assert (numbers["value/h"], numbers["grad/a"]) == (0, 0)


def test_numbers_are_shown_exactly_where_they_can_be():
    notation = (
        lesson_of("title: T\nmodel: |\n  a = x * w\n  b = exp(a)\ninputs: {x: 1/3}\nparameters: {w: 2}")
        .parts[0]
        .worked.notation
    )
    assert [notation.text(f"value/{name}") for name in "xab"] == ["1/3", "2/3", "1.948"]


def test_a_tie_in_a_max_shares_the_gradient():
    numbers = numbers_of("title: T\nmodel: m = max(a, b)\nparameters: {a: 2, b: 2}")
    assert (numbers["grad/a"], numbers["grad/b"]) == (0.5, 0.5)


def test_lines_may_come_in_any_order():
    assert numbers_of("title: T\nmodel: |\n  L = h^2\n  h = 3 w\nparameters: {w: 2}\noutput: L")["grad/w"] == 36


def test_a_definition_with_matrices_is_written_out():
    text = "title: T\nmodel: |\n  layer(W, v) = relu(W v)\n  L = sum(layer(A, layer(A, x)))\n"
    assert numbers_of(text + "inputs: {x: [1, 2]}\nparameters: {A: [[1, 0], [0, 2]]}")["grad/A"].tolist() == [
        [2, 6],
        [3, 8],
    ]


@pytest.mark.parametrize(("detail", "gates"), [("lines", 4), ("gates", 6), ("fine", 9)])
def test_detail_changes_the_graph_and_not_the_numbers(detail, gates):
    worked = lesson_of(f"{NEURON}detail: {detail}\n").parts[0].worked
    assert len(worked.graph.gates) == gates
    assert worked.solution.numbers["grad/w"] == numbers_of(NEURON)["grad/w"]


def sgd(w, g, state, t):
    state["v"] = 0.9 * state.get("v", 0) + g + 0.05 * w
    return w - 0.1 * state["v"]


def rmsprop(w, g, state, t):
    state["s"] = 0.99 * state.get("s", 0) + 0.01 * g * g
    state["v"] = 0.5 * state.get("v", 0) + g / (np.sqrt(state["s"]) + 1e-8)
    return w - 0.1 * state["v"]


def adam(w, g, state, t):
    g = g + 0.05 * w
    state["m"] = 0.8 * state.get("m", 0) + 0.2 * g
    state["s"] = 0.9 * state.get("s", 0) + 0.1 * g * g
    return w - 0.1 * state["m"] / (1 - 0.8**t) / (np.sqrt(state["s"] / (1 - 0.9**t)) + 1e-8)


RULES = {
    "rule: sgd, momentum: 0.9, weight_decay: 0.05": sgd,
    "rule: rmsprop, momentum: 0.5": rmsprop,
    "rule: adam, betas: [0.8, 0.9], weight_decay: 0.05": adam,
}


def descent(options):
    text = "title: T\nmodel: L = sum((w * x - 1)^2)\nparameters: {w: [0.5, -2]}\n"
    return text + f"data: [{{x: 1}}, {{x: 3}}]\nreduce: mean\nupdate: {{{options}, rate: 0.1, steps: 4}}"


@pytest.mark.parametrize("options", RULES)
def test_update_rules_against_a_plain_loop(options):
    w, state = np.array([0.5, -2]), {}
    for t in range(1, 5):
        w = RULES[options](w, np.mean([2 * (w * x - 1) * x for x in (1, 3)], axis=0), state, t)
    np.testing.assert_allclose(numbers_of(descent(options))["update/w"], w, rtol=1e-12)


def test_sixty_diamonds_take_work_by_the_edge_and_not_by_the_path():
    lines = "".join(f"  a{n} = x{n} / 4\n  b{n} = x{n} * 0.76\n  x{n + 1} = a{n} + b{n}\n" for n in range(60))
    text = f"title: T\nmodel: |\n{lines}parameters: {{x0: 3}}"
    worked = lesson_of(text).parts[0].worked
    assert worked.graph.count_paths("x0") == 2**60
    assert len(worked.sheet.cells) < 1000
    assert worked.solution.numbers["grad/x0"] == pytest.approx(1.01**60)
    assert mark(text, "formula/x0", "1.01^60").verdict == "correct"
    assert mark(text, "formula/x0", "1.01^59").verdict == "wrong"


@pytest.mark.parametrize(
    ("model", "values", "words"),
    [
        ("y = W @ x", "{W: [[1, 2, 3]], x: [1, 2]}", ["1×3 matrix", "length 2"]),
        ("y = W + x", "{W: [[1, 2, 3]], x: [1, 2]}", ["1×3 matrix", "length 2"]),
        ("y = outer(x, x)", "{x: {random: [0, 1], shape: [400]}}", ["limit of 100,000"]),
        ("y = conv1d(x, x, padding=99999999)", "{x: [1, 2]}", ["limit"]),
        (
            "y = "
            + " + ".join(["sin(x)"] * 200)
            + "\n  z = "
            + " + ".join(["cos(x)"] * 200)
            + "\n  v = "
            + " + ".join(["exp(x)"] * 200),
            "{x: 1}",
            ["limit of 500"],
        ),
    ],
)
def test_misfits_and_excess_are_refused_at_their_line(model, values, words):
    (message,) = messages_of(f"title: T\nmodel: |\n  {model}\ninputs: {values}")
    assert message.line == 3 + model.count("\n")
    assert all(word in message.text for word in words)


def formulas_of(text):
    part = lesson_of(text).parts[0]
    return {key: answer.model(part.worked) for key, answer in part.answers.items() if key.startswith("formula/")}


@pytest.mark.parametrize(
    ("loss", "shape", "formula"),
    [
        ("-sum(y * log(p))", "[C]", "p - y"),
        ("-y @ log(p)", "[C]", "p - y"),
        ("sum(-y * log(p))", "[C]", "p - y"),
        ("-sum(y * log(p)) / N", "[N, C]", "(p - y) / N"),
        ("mean(-sum(y * log(p), axis=1))", "[N, C]", "(p - y) / N"),
    ],
)
def test_softmax_with_cross_entropy_reads_like_a_textbook(loss, shape, formula):
    text = f"title: T\nmodel: |\n  p = softmax(a)\n  L = {loss}\n"
    text += f"inputs: {{y: {{shape: {shape}, domain: onehot}}}}\nparameters: {{a: {{shape: {shape}}}}}"
    assert formulas_of(text)["formula/a"] == formula
    assert mark(text, "formula/a", formula).verdict == "correct"


def test_a_sigmoid_with_cross_entropy_does_too():
    text = "title: T\nmodel: |\n  p = sigmoid(z)\n  L = -(y * log(p) + (1 - y) * log(1 - p))\n"
    assert formulas_of(text + "inputs: {y: 1}\nparameters: {z: 0.3}")["formula/z"] == "p - y"


def test_an_opened_max_pool_lists_its_whole_window():
    (step,) = lesson_of("title: T\nmodel: P = maxpool2d(X, size=2)\ninputs: {X: [[1, 2], [7, 4]]}").parts[0].steps
    assert "max(1, 2, 7, 4)" in to_text(step.working)


def test_a_derivative_that_is_not_asked_does_not_give_a_gradient_away():
    (step,) = lesson_of("title: T\nmodel: L = w^3\nparameters: {w: 2}\nask: grad/w").parts[0].steps
    assert "local/L/w" in set(step.earns) - set(step.shows)


def test_one_entrys_chain_of_factors_is_that_entry_of_the_gradient():
    numbers = bundled("two-layer-relu").parts[1].worked.solution.numbers
    assert numbers["grad/W1"].tolist() == [[4, 2], [0, 0]]
    assert (numbers["grad/W1[0,0]"], numbers["value/J"]) == (4, 5)
