from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.graphs import models
from tests.support import NEURON, bundled, lesson_of, mark, numbers_of, question
from tutor.algebra.arithmetic import FLOAT
from tutor.autodiff.sheet import rerun
from tutor.lesson.judging.numbers import figures_needed
from tutor.lesson.marking import Marker

TINY_STEP = "title: T\nmodel: L = (w - 0.75)^2\nparameters: {w: 0.8}\nupdate: {rate: 0.001}"
MATRIX = "title: T\nmodel: z = W @ x\nparameters: {W: [[1, 2, 4], [3, 5, 7]], x: [2, -1, 0.5]}\nupstream: [1, 3]"


@pytest.mark.parametrize(
    ("truth", "answer", "verdict"),
    [
        ("0.12345", "0.123", "correct"),
        ("0.12345", "0.124", "wrong"),
        ("0.12345", "0.12", "invalid"),
        ("0.1235", "0.123", "correct"),
        ("0.1235", "0.124", "correct"),
        ("0.99996", "1.00", "correct"),
        ("3.1e-12", "0", "wrong"),
        ("3.1e-12", "3.1 x 10^-12", "correct"),
        ("12345.6", "12300", "correct"),
        ("12345", "12300", "invalid"),
        ("12345", "12,345", "correct"),
        ("2", "2.001", "wrong"),
        ("2", "2,000", "invalid"),
        ("0", "0.1 + 0.2 - 0.3", "correct"),
        ("0", "1e-9", "wrong"),
        ("1/3", "0,333", "correct"),
        ("1/3", "y = 1/3", "correct"),
        ("1/3", "≈ 0.333...", "correct"),
        ("1/3", "1/3 = 0.333", "correct"),
        ("1/3", "10^400", "invalid"),
        ("1/3", "sqrt(-1)", "invalid"),
        ("1/3", "exp(exp(exp(9)))", "invalid"),
    ],
)
def test_precision(truth, answer, verdict):
    assert mark(question(truth), "answer", answer).verdict == verdict


def test_an_instructor_can_ask_for_more_figures():
    text = question("0.123456") + "precision: 5"
    assert [mark(text, "answer", answer).verdict for answer in ("0.123", "0.12346")] == ["invalid", "correct"]


def test_an_update_asks_for_enough_figures_to_show_its_change():
    part = lesson_of(TINY_STEP).parts[0]
    assert "5 significant figures" in part.answers["update/w"].guidance(part.worked)
    marks = {answer: mark(TINY_STEP, "update/w", answer) for answer in ("0.7999", "0.800", "0.8001", "0.7998")}
    assert [each.verdict for each in marks.values()] == ["correct", "wrong", "wrong", "wrong"]
    assert "before the step" in marks["0.800"].feedback.split("\n")[0]
    assert "uphill" in marks["0.8001"].mistakes


def round_as_asked(value, figures):
    exact = Decimal(f"{value:.15g}" if abs(value) > 1e-15 else 0)
    whole = exact == exact.to_integral() and abs(exact) < 10**15
    return exact if whole else exact.quantize(Decimal(1).scaleb(exact.adjusted() - int(figures) + 1), ROUND_HALF_UP)


def assert_a_rounding_student_passes(lesson, keeps_all_digits):
    marker, written = Marker(lesson), {}
    for placed in (
        placed for placed in lesson.steps if placed.step.answer and placed.step.answer.kind in ("number", "tensor")
    ):
        worked, cell, held = placed.part.worked, placed.step.cell, written.setdefault(placed.part.id, {})
        value = rerun(worked.sheet.feeding([cell]), worked.solution.numbers, FLOAT, held)[cell]
        answer = np.vectorize(round_as_asked, otypes=[float])(value, np.max(figures_needed(worked, cell)))
        result = marker.mark(placed.key, str(answer.tolist()))
        if result.verdict == "invalid" and "wiped" in result.feedback:
            return  # The page asks for more digits, at no cost.
        assert result.verdict == "correct", (placed.key, answer, result)
        held[cell] = value if keeps_all_digits() else answer[()]


@given(models(), st.randoms(), st.sampled_from([0, 0.5]))
def test_a_student_who_rounds_as_asked_is_never_rejected(model, rng, chance):
    assert_a_rounding_student_passes(model.lesson, lambda: rng.random() < chance)


@pytest.mark.parametrize("id", ["sigmoid-chain", "when-momentum-helps", "chain-rule"])
def test_nor_on_the_bundled_problems(id):
    assert_a_rounding_student_passes(bundled(id), lambda: False)


@pytest.mark.parametrize("id", ["sigmoid-chain", "when-momentum-helps"])
def test_allowing_for_rounding_does_not_let_errors_in(id):
    lesson, marker = bundled(id), Marker(bundled(id))
    for placed in (placed for placed in lesson.steps if placed.step.answer and placed.step.answer.kind == "number"):
        worked, cell = placed.part.worked, placed.step.cell
        marker.show(placed.part.id, worked.sheet.cells)
        value, old = worked.solution.numbers[cell], worked.notation.old_weight(cell)
        error = 0.1 * (value - worked.solution.numbers[old]) if old else 0.02 * value
        assert {marker.mark(placed.key, f"{value + by:.9f}").verdict for by in (error, -error)} == {"wrong"}
        assert marker.mark(placed.key, str(round_as_asked(value, figures_needed(worked, cell)))).verdict == "correct"


DENSE = """
title: T
model: |
  Z = X @ W + b
  H = tanh(Z)
  P = softmax(H @ V)
  L = -mean(sum(Y * log(P), axis=1))
inputs: {X: {random: [-2, 2], shape: [2, 3]}, Y: [[0, 1], [1, 0]]}
parameters: {W: {random: [-1, 1], shape: [3, 3]}, b: {random: [-1, 1], shape: [3]}, V: {random: [-1, 1], shape: [3, 2]}}
update: {rate: 0.5}
"""


@settings(max_examples=settings().max_examples // 3)
@given(st.integers(0, 30), st.randoms(), st.sampled_from([0, 0.5]))
def test_nor_with_matrices(seed, rng, chance):
    assert_a_rounding_student_passes(lesson_of(DENSE, seed), lambda: rng.random() < chance)


def test_numbers_as_the_page_shows_them_may_be_carried():
    lesson = lesson_of("title: T\nmodel: |\n  h = sigmoid(w)\n  d = h - 0.73\nparameters: {w: 1}")
    marker = Marker(lesson)
    assert marker.mark("value/d", "0.7311 - 0.73").verdict != "correct"
    marker.show("", ["value/h"])
    assert marker.mark("value/d", "0.7311 - 0.73").verdict == "correct"


def test_rounding_that_wipes_out_a_gradient_is_sent_back():
    text = "title: T\nmodel: h = sigmoid(z)\nparameters: {z: 12}"
    verdicts = [mark(text, "grad/z", answer, {"value/h": "1.00"}).verdict for answer in ("0", "3e-4", "6.14e-6")]
    assert verdicts == ["invalid", "wrong", "correct"]


def test_an_error_is_followed_through_steps_that_were_not_answered():
    assert mark(NEURON, "value/L", "(2.4 - 1.4*sigmoid(3))^2", {"value/z": "3"}).verdict == "follows"
    assert mark(NEURON, "value/L", "(2.4 - 1.4*sigmoid(3))^2").verdict == "wrong"


def test_an_error_that_was_put_right_is_not_followed():
    marker = Marker(lesson_of(NEURON))
    verdicts = [marker.mark(*row).verdict for row in (("value/z", "3"), ("value/z", "0.72"), ("value/h", "0.953"))]
    assert verdicts == ["wrong", "correct", "wrong"]


def test_an_error_that_leaves_nothing_to_do_earns_nothing():
    assert mark(NEURON, "update/w", "0.6", {"grad/w": "0"}).verdict == "wrong"
    assert mark(NEURON, "grad/w", "0", {"grad/z": "0"}).verdict == "wrong"


def test_a_number_follows_from_the_students_own_wrong_formula():
    assert mark(NEURON, "grad/v", "1.7 * 1.4", {"formula/v": "x v"}).verdict == "follows"


def test_a_wrong_sign_with_no_known_cause_gets_evidence():
    result = mark(NEURON, "grad/w", "37.5")
    assert (result.mistakes, numbers_of(NEURON)["grad/w"] < 0) == ((), True)
    assert "goes down" in result.feedback


@pytest.mark.parametrize(
    "text",
    [
        "2 -1 0.5\n6 -3 1.5",
        "2, -1, 1/2; 6, -3, 3/2;",
        "2 -1 0,5; 6 -3 1,5",
        "2\t-1\t0,5\r\n6\t-3\t1 + 0,5\r\n",
        "np.array([[2, -1, 0.5],\n          [6, -3, 1.5]])",
        "[[ 2.  -1.   0.5]\n [ 6.  -3.   1.5]]",
        r"\begin{bmatrix} 2 & -1 & 0.5 \\ 6 & -3 & \frac{3}{2} \end{bmatrix}",
        "((2, −1, 0.5), (3*2, 3*(-1), 1.5))",
        "[[2, 6], [-1, -3], [0.5, 1.5]]^T",
        "dL/dW = [2 -1 0.5; 6 -3 1.5]",
    ],
)
def test_a_matrix_in_every_spelling(text):
    assert mark(MATRIX, "grad/W", text).verdict == "correct"


def test_a_matrix_is_marked_entry_by_entry():
    assert mark(MATRIX, "grad/W", "2 -1 0.5; 6 9 1.5").entries == (True, True, True, True, False, True)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2 -1 0.5 6 -3 1.5", "where each row ends"),
        ("2\t\t0.5\n6\t-3\t1.5", "Row 1, entry 2 is empty"),
        ("[[1, 2]", "brackets"),
    ],
)
def test_an_unreadable_matrix_costs_nothing(text, words):
    result = mark(MATRIX, "grad/W", text)
    assert result.verdict == "invalid"
    assert words in result.feedback


def test_an_error_in_one_of_a_few_asked_entries_is_followed():
    text = f"title: T\nmodel: |\n  Y = 2 * X\n  L = sum(Y)\ninputs: {{X: {list(range(1, 17))}}}"
    part = lesson_of(text).parts[0]
    first, *rest = part.worked.solution.numbers["value/Y/entries"].tolist()
    assert mark(text, "value/L", "372", {"value/Y/entries": str([first + 100, *rest])}).verdict == "follows"


def test_a_large_tensor_is_asked_by_a_few_entries():
    text = "title: T\nmodel: Y = X @ X\ninputs: {X: {random: [1, 5], step: 1, shape: [9, 9]}}"
    part = lesson_of(text).parts[0]
    (step,) = part.steps
    assert part.worked.sheet[step.cell].shape == (4,)
    assert mark(text, step.key, step.answer.model(part.worked)).verdict == "correct"
    assert mark(text, "value/Y", str(numbers_of(text)["value/Y"].tolist())).verdict == "correct"
