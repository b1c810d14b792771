import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.graphs import models
from tests.support import NEURON, bundled, lesson_of, mark, question
from tutor.lesson.marking import Marker

ROWS = (
    "title: T\nmodel: |\n  f = w * x\n  L = (f - y)^2\nparameters: {w: 0.7}\ndata: [{x: 1, y: 2}, {x: 3, y: "
    "1}]\nupdate: {rate: 0.1}\n"
)
REWRITES = ["({0}) * (sin(x)^2 + cos(x)^2)", "({0}) + w1 - w1", "-(-({0}))", "2({0}) - ({0})", "({0}) exp(x) exp(-x)"]


@given(models(), st.sampled_from(REWRITES))
def test_equivalent_rewrites_are_accepted_and_near_misses_are_not(model, rewrite):
    part = model.lesson.parts[0]
    formula = part.answers["formula/w1"].model(part.worked)
    assume(len(formula) < 900)
    assert mark(model.text, "formula/w1", rewrite.format(formula)).verdict == "correct"
    assert mark(model.text, "formula/w1", f"{formula} + x / 10^6").verdict == "wrong"


@given(models(max_lines=3))
def test_sympys_own_closed_form_is_accepted(model):
    derivative = str(sympy.diff(model.closed_forms[model.output], sympy.Symbol("w1", real=True)))
    assume(len(derivative) < 2000 and "Heaviside" not in derivative)
    assert mark(model.text, "formula/w1", derivative).verdict == "correct"


@pytest.mark.parametrize(
    ("truth", "answer", "verdict"),
    [
        ("relu(z - 200)", "0", "wrong"),
        ("z", "min(z, 5000)", "wrong"),
        ("0 * z", "step(z - 40) * step(41 - z)", "wrong"),
        ("abs(z)", "sqrt(z^2)", "correct"),
        ("z", "sqrt(z^2)", "wrong"),
        ("z", "exp(log(z))", "wrong"),
        ("z", "z^2 / z", "correct"),
        ("step(z)", "z >= 0", "correct"),
        ("step(z)", "np.where(z > 0, 1, 0)", "correct"),
        ("sigmoid(40 z) (1 - sigmoid(40 z))", "exp(-40z) / (1 + exp(-40z))^2", "correct"),
        ("log(1 + exp(z))", "-log(1 - sigmoid(z))", "correct"),
        ("z / 3", "0.333 z", "invalid"),
        ("z", "z / (z - z)", "invalid"),
        ("z", "z^(9^9^9)", "invalid"),
    ],
)
def test_a_formula_must_hold_everywhere(truth, answer, verdict):
    assert mark(question(truth, z="real"), "answer", answer).verdict == verdict


def test_a_domain_narrows_where():
    assert mark(question("z", z="positive"), "answer", "exp(log(z))").verdict == "correct"


def test_each_of_twenty_relus_matters():
    lines = "".join(f"  z{n} = w * h{n} + b{n}\n  h{n + 1} = relu(z{n})\n" for n in range(20))
    biases = ", ".join(f"b{n}: 0.5" for n in range(20))
    text = f"title: T\nmodel: |\n{lines}inputs: {{w: 1.1, {biases}}}\nparameters: {{h0: 2}}\nstages: [forward]"
    for missing in (None, 0, 9, 19):
        answer = "w^20 " + " ".join(f"step(z{n})" for n in range(20) if n != missing)
        assert mark(text, "formula/h0", answer).verdict == ("correct" if missing is None else "wrong")


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("dL/dz x", "correct"),
        ("dL/dzx", "correct"),
        (r"\frac{\partial L}{\partial h} \frac{\partial h}{\partial z} \frac{\partial z}{\partial w}", "correct"),
        ("∂L/∂f · ∂f/∂w", "correct"),
        ("dLdz * x", "correct"),
        ("x ∇_z L", "correct"),
        ("∂L/∂w = 2(f − y) v σ'(z) x", "correct"),
        ("dL/dw", "invalid"),
        ("2 dL/dw - dL/dw", "invalid"),
        ("dL/dq x", "invalid"),
        ("dL/dz 1.7", "wrong"),
    ],
)
def test_other_gradients_may_be_used_by_name(answer, verdict):
    assert mark(NEURON, "formula/w", answer).verdict == verdict


def test_a_local_derivative_cannot_be_restated_either():
    assert [mark(NEURON, "slope/h/z", text).verdict for text in ("dh/dz", "dL/dz / (dL/dh)", "h - h²")] == [
        "invalid",
        "invalid",
        "correct",
    ]


def test_a_square_written_as_a_product_has_one_derivative():
    text = "title: T\nmodel: y = x * x\nparameters: {x: 3}"
    assert mark(text, "slope/y/x", "2x").verdict == "correct"
    assert "path-missed" in mark(text, "slope/y/x", "x").mistakes


@pytest.mark.parametrize(
    ("reduce", "key", "answer", "verdict"),
    [
        ("sum", "formula/w", "2(f - y)x", "correct"),
        ("sum", "formula/w", "2 Σ (f - y)x", "correct"),
        ("sum", "formula/w", "2 x sum(f - y)", "wrong"),
        ("mean", "formula/w", "2 sum((f - y)x)", "wrong"),
        ("mean", "formula/w", "(2/n) sum((f - y)x)", "correct"),
        ("mean", "rule/w", "w ← w − η dL/dw", "correct"),
        ("sum", "rule/w", "w + 2α Σ(y - f)x", "correct"),
        ("sum", "rule/w", "w - 0.1 dL/dw", "invalid"),
    ],
)
def test_formulas_over_rows_of_data(reduce, key, answer, verdict):
    assert mark(f"{ROWS}reduce: {reduce}", key, answer).verdict == verdict


def test_the_right_value_in_another_form_is_sent_back():
    marker = Marker(bundled("sigmoid-slope"))
    forms = ("σ(u)(1-σ(u))", "e^u/(1+e^u)^2", "σ(u)σ(-u)", "u(1-u)")
    assert [marker.mark("from-input/answer", text).verdict for text in forms] == [
        "invalid",
        "correct",
        "invalid",
        "wrong",
    ]
    assert [marker.mark("from-output/answer", text).verdict for text in forms] == [
        "correct",
        "invalid",
        "invalid",
        "wrong",
    ]


def test_a_formula_follows_from_an_earlier_wrong_one():
    assert mark(NEURON, "formula/w", "v h x", {"formula/z": "v h"}).verdict == "follows"
    assert mark(NEURON, "formula/w", "0", {"formula/z": "0"}).verdict == "wrong"


def test_with_no_known_cause_the_feedback_is_a_counter_example():
    result = mark(NEURON, "formula/v", "x + y")
    assert result.mistakes == ()
    assert "should come to" in result.feedback
    assert mark(NEURON + "# built again", "formula/v", "x + y") == result


def test_named_sizes_never_fit_by_luck():
    text = question("W.T @ u / K", W={"shape": ["K", "D"]}, u={"shape": ["K"]})
    assert [mark(text, "answer", each).verdict for each in ("W^T u / K", "W^T u / D", "W u / K", "u^T W / K")] == [
        "correct",
        "wrong",
        "invalid",
        "correct",
    ]


def test_named_gradients_can_be_used_but_not_for_themselves():
    marker = Marker(bundled("mlp-gradients"))
    rows = [
        ("formula/V", "u₂hᵀ"),
        ("formula/z", "(Vᵀu₂) ⊙ H(z)"),
        ("formula/z", "u1"),
        ("shape/W", "K x D"),
        ("shape/W", "(D, K)"),
    ]
    assert [marker.mark(*row).verdict for row in rows] == ["correct", "correct", "invalid", "correct", "wrong"]


@pytest.mark.parametrize(("axis", "y"), [(1, "[[0, 1, 0], [1, 0, 0]]"), (0, "[[0.5, 1, 0], [0.5, 0, 1]]")])
def test_labels_given_as_numbers_still_add_up_to_one(axis, y):
    text = f"title: T\nmodel: |\n  p = softmax(a, axis={axis})\n  L = -sum(y * log(p))\ninputs: {{y: {y}}}\n"
    assert mark(text + "parameters: {a: [[1, 2, 3], [0, 1, -1]]}", "formula/a", "p - y").verdict == "correct"


def test_a_name_can_be_typed_as_it_is_displayed():
    text = NEURON + "names: {v: 'W^{[2]}_{11}', h: a}"
    assert "W^{[2]}_{11}" in lesson_of(text).parts[0].worked.notation.label("grad/v")
    for answer in ("W^{[2]}_{11} dL/df", "W^[2]_11 dL/df", "2(v a - y) v"):
        assert mark(text, "formula/h", answer).verdict == "correct"


def test_a_foreseen_answer_gets_the_instructors_feedback():
    text = NEURON + "steps:\n  value/z: {wrong: [{answer: w * x, feedback: The bias?}]}\n"
    text += "  formula/v: {hints: [Mine], points: 3, wrong: [{answer: h, feedback: And the loss?}]}"
    assert mark(text, "value/z", "1.02").feedback == "The bias?"
    assert mark(text, "formula/v", "σ(z)").feedback == "And the loss?"
    step = lesson_of(text).by_key["formula/v"].step
    assert (step.hints, step.points) == (("Mine",), 3)
