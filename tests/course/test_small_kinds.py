"""Sequences, families of functions, plots and resized networks."""

import pytest

from tests.support import bundled, lesson_of, mark, messages_of
from tutor.lesson.marking import Marker

SENTENCE = "title: T\nkind: sequence\nsentence: To be, or not to be.\nembedding: [[1, 2], [3, 4], [5, 6], [7, 8]]\n"
PAIRS = "to be -> or\nbe or -> not\nor not -> to\nnot to -> be"


def test_a_word_is_encoded_by_its_place_and_embedded_as_its_row():
    lesson = lesson_of(SENTENCE)
    numbers, prompt = lesson.parts[0].worked.solution.numbers, lesson.by_key["onehot/1"].step.prompt
    place = next(n for n, word in enumerate(("be", "not", "or", "to")) if f"“{word}”" in prompt)
    assert numbers["onehot/1"].tolist() == [n == place for n in range(4)]
    assert numbers["embedding/1"].tolist() == [2 * place + 1, 2 * place + 2]


@pytest.mark.parametrize(
    ("text", "verdict", "words"),
    [
        (PAIRS, "correct", ""),
        ("(not, to) → be; Or not => to;\r\n'be or': not; to be --> or.", "correct", ""),
        (PAIRS.rpartition("\n")[0], "wrong", "1 more"),
        (PAIRS + "\nto be -> or", "wrong", "more often"),
        ("to be -> not", "wrong", "wrong target"),
        ("to -> be", "wrong", "length of its input"),
        ("to bee -> or", "invalid", "bee"),
        ("to be or", "invalid", "input -"),
    ],
)
def test_training_pairs(text, verdict, words):
    result = mark(SENTENCE, "pairs/window", text)
    assert result.verdict == verdict and words in result.feedback


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("f(x; β1, β2) = (x - β1)^2 + β2 cos x\t(0, -1)\t(-3, 0)\t(3, 20)", "correct"),
        ("(x + b1^2 - 3)^2 + b2 cos(x); sqrt(3), -1; sqrt(6), 0; 0, 20", "correct"),
        ("(x + b1^2 - 3)^2 + b2 cos(x); 1.732, -1; 2.449, 0; 0, 20", "invalid"),
        ("(x + b1)^2 + b2 cos(x); 0, -1; -3, 0; 3, 20", "wrong"),
        ("sqrt(x + b1)^4 + b2 cos(x); 0, -1; 3, 0; -3, 20", "wrong"),
        ("(x + b1)^2 + b2 cos(x); 0, -1; 3, 0", "invalid"),
        ("(x + b1)^2 + b3 cos(x); 0, -1; 3, 0; -3, 20", "invalid"),
    ],
)
def test_any_family_that_works_is_right(text, verdict):
    assert Marker(bundled("function-families")).mark("cover/family", text).verdict == verdict


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SENTENCE.replace(", [7, 8]", ""), "4 different words"),
        (SENTENCE + "window: 6", "more words than the window"),
        (
            "title: T\nkind: family\nparameters: [a]\nmembers: [x, 2x]\nexample: {family: a x, settings: [[1], [3]]}",
            "exactly",
        ),
        ("title: T\nkind: question\nanswer: 1\nplot: {curves: [y]}", "“y”"),
        ("title: T\nkind: question\nanswer: 1\nplot: {curves: [x], between: [2, 2]}", "lowest"),
        ("title: T\nkind: architecture\ninput: [4]\nlayers: [dense(2)]\nview: connections", "slides"),
    ],
)
def test_faulty_files_are_refused(text, words):
    assert words in messages_of(text)[0].text


def test_a_resized_network_keeps_its_channels_and_its_classes():
    text = (
        "title: T\nkind: architecture\ninput: [3, 8, 8]\nlayers: ['conv2d(4, 3)', flatten, dense(10)]\nvary: "
        "[input, units]"
    )
    networks = [lesson_of(text, seed, fresh=True).parts[0].network for seed in range(1, 9)]
    assert {(network.input[0], network.layers[-1].units) for network in networks} == {(3, 10)}
    assert len({network.input for network in networks}) > 1 < len({network.layers[0].units for network in networks})
