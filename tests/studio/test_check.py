import json
from dataclasses import replace
from textwrap import dedent

import pytest

from tests.support import NEURON, lesson_of
from tutor.algebra.expressions import call, number
from tutor.authoring.checking import check_file
from tutor.authoring.differences import compare_gradients
from tutor.lesson.worked import WorkedExercise


def report_of(text, variants=0):
    return check_file(dedent(text).lstrip("\n").encode(), "test", variants=variants)


def assert_errors(text, *expected):
    errors = report_of(text).errors
    assert [error.line for error in errors] == [line for line, _ in expected], errors
    for error, (_, words) in zip(errors, expected, strict=True):
        assert words in error.text


def test_errors_of_every_sort_are_reported_at_once():
    text = r"""
        title: Many mistakes
        text: "Find $\beta$."
        model: |
          z = w * q + b
          h = sigmod(z)
          L = (y - h)^2
        inputs: {x: abc, y: 0,5}
        paramters: {w: 0.8, b: 1, b: 2}
        update: {rule: sgd, lr: 0.5}
        precision: high
        wrt: [xx]
    """
    assert_errors(
        text,
        *[(2, "single quotes"), (4, "“q”"), (5, "mean sigmoid"), (7, "comma"), (7, "“abc”"), (8, "twice")],
        *[(8, "mean parameters"), (9, "mean rate"), (10, "whole number"), (11, "mean x")],
    )


def test_one_parts_errors_do_not_hide_anothers():
    text = """
        title: Parts
        parts:
          - id: a
            model: L = w * x
            inputs: {x: 2}
            parameters: {w: 3}
            ask: [grad/ww, value/L, grad/z]
            steps: {value/L: {hint: x}}
          - {id: b, kind: architectur}
          - {id: c, modle: L = u * v, parameters: {u: 1}}
    """
    assert_errors(
        text,
        *[(7, "grad/ww"), (7, "grad/z"), (8, "mean hints"), (9, "mean architecture"), (10, "mean model"), (10, "“v”")],
    )


@pytest.mark.parametrize(
    ("mistake", "line"),
    [
        (("[1, 2]}", "[1, two]}"), 5),
        (("parameters", "things"), 6),
        (("rate: 0.1", "rate: fast"), 7),
        (("[3, 4]]", "[3]]"), 6),
    ],
)
def test_one_mistake_is_one_error(mistake, line):
    text = """
        title: A layer
        model: |
          z = W @ x
          L = sum(z^2)
        inputs: {x: [1, 2]}
        parameters: {W: [[1, 2], [3, 4]]}
        update: {rate: 0.1}
        ask: [update/W]
    """
    assert [error.line for error in report_of(text.replace(*mistake)).errors] == [line]


def test_a_key_is_compared_and_its_mistakes_are_named():
    text = """
        title: A line
        model: |
          f = w * x
          L = (y - f)^2
        inputs: {x: 2.5, y: 1}
        parameters: {w: 3}
        key:
          grad/w: -32.5
          grad/f: -13
          value/f: 7.50
          formula/w: 2 (f - y) x
          grad/v: 1
    """
    assert_errors(text, (8, "follows from an earlier error"), (9, "minus-lost"), (12, "no step"))


def test_a_key_may_hold_tensors_and_a_rough_entry_is_not_passed_in_silence():
    text = "title: T\nmodel: h = tanh(x)\ninputs: {x: [0.5, 1]}\nkey: {value/h: %s}\n"
    assert report_of(text % "[0.462, 0.762]").messages == []
    assert report_of(text % "[0.462, 0.8617]").errors
    assert [message.warning for message in report_of(text % "[0.46, 0.76]").messages] == [True]


def test_feedback_for_a_right_answer_is_warned_of():
    [warning] = report_of(NEURON + "steps: {value/z: {wrong: [{answer: w x + b, feedback: No.}]}}\n").messages
    assert warning.warning and "never be shown" in warning.text


MODELS = [
    NEURON,
    "title: T\nmodel: L = sum(softmax(W @ x)^2)\ninputs: {x: {shape: [D]}}\nparameters: {W: {shape: [K, D]}}",
    "title: T\nmodel: z = conv1d(x, w)\ninputs: {x: [1, 2, 4]}\nparameters: {w: [2, -1]}\nupstream: [3, 5]",
    "title: T\nmodel: L = (w x)^2\nparameters: {w: 2}\ndata: [{x: 1}, {x: 3}]\nreduce: mean\nwrt: [x]",
    "title: T\nmodel: L = sum(tanh(W @ W))\nparameters: {W: {random: [-0.3, 0.3], shape: [30, 30]}}",
]


@pytest.mark.parametrize("text", MODELS)
def test_finite_differences_pass_right_gradients_and_catch_a_wrong_one(text):
    worked = lesson_of(text).parts[0].worked
    name = worked.graph.wrt[0]
    assert [each.agrees for each in compare_gradients(worked)] == [True] * len(worked.graph.wrt)
    cell = worked.sheet[f"grad/{name}"]
    cells = {**worked.sheet.cells, cell.key: replace(cell, formula=call("multiply", cell.formula, number(2)))}
    spoilt = WorkedExercise(replace(worked.sheet, cells=cells), worked.graph, worked.plan)
    assert [each.name for each in compare_gradients(spoilt) if not each.agrees] == [name]


def test_kinks_that_cancel_are_a_warning():
    report = report_of("title: T\nmodel: L = relu(w) - relu(-w)\nparameters: {w: 0}")
    assert not report.errors
    assert any("derivative of 0, and finite differences give 1" in message.text for message in report.messages)


def test_an_error_that_only_other_variants_have_is_found():
    text = "title: T\nmodel: L = log(w)\nparameters: {w: {default: 2, random: [-3, -1], step: 1}}"
    assert report_of(text).errors == []
    [error] = report_of(text, variants=4).errors
    assert error.line == 2 and error.text.startswith("In variant 1 and 3 more of 4: L has no value")


def test_the_command_says_what_it_examined_and_goes_on_past_a_bad_file(run, tmp_path):
    (tmp_path / "good.yaml").write_text(NEURON + "key: {value/z: 0.72}\n")
    (tmp_path / "bad.yaml").write_text(NEURON.replace("sigmoid", "sigmod"))
    result = run("check", "bad.yaml", "good.yaml")
    assert result.exit_code == 1 and result.stdout.startswith("bad.yaml:5: ")
    assert "3 gradients held against finite differences, 1 entry of your key compared" in result.stdout
    assert json.loads(run("check", "bad.yaml", "--json").stdout)["line"] == 5
