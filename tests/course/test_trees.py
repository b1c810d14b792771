import random

import numpy as np
import pytest
from sklearn.metrics import mutual_info_score
from sklearn.tree import DecisionTreeClassifier

from tests.support import bundled, catalog, lesson_of, messages_of, numbers_of
from tutor.authoring.building import build_lesson
from tutor.lesson.marking import Marker


def tree_file(rows):
    return f"title: T\nkind: tree\ncolumns: {[*'abcd'[: len(rows[0]) - 1], 'y']}\nrows: {rows}\n"


def random_rows(seed, values):
    rng = random.Random(seed)
    rows = [[rng.randrange(values) for _ in range(4)] for _ in range(rng.randint(4, 10))]
    return [[0] * 4, [1] * 4, *rows]


@pytest.mark.parametrize("seed", range(12))
def test_gains_are_scikit_learns_mutual_information(seed):
    rows = random_rows(seed, values=3)
    numbers, (*columns, labels) = numbers_of(tree_file(rows) + "depth: 1"), zip(*rows, strict=True)
    assert numbers["entropy/1"] == pytest.approx(mutual_info_score(labels, labels) / np.log(2))
    for name, column in zip("abc", columns, strict=True):
        assert numbers[f"gain/1/{name}"] == pytest.approx(mutual_info_score(column, labels) / np.log(2), abs=1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_the_split_that_scikit_learn_picks_is_accepted(seed):
    rows = np.array(random_rows(seed, values=2))
    fitted = DecisionTreeClassifier(criterion="entropy", random_state=seed).fit(rows[:, :-1], rows[:, -1])
    marker = Marker(lesson_of(tree_file(rows.tolist()) + "depth: 1"))
    assert marker.mark("split/1", "ABC"[fitted.tree_.feature[0]]).verdict == "correct"


def test_every_tied_choice_is_right_and_no_other():
    lesson = bundled("tree-by-hand")
    options = lesson.by_key["split/2"].step.answer.lettered
    verdicts = {option.text: Marker(lesson).mark("split/2", letter).verdict for letter, option in options.items()}
    assert verdicts == {"gender": "correct", "unhealthy diet": "wrong", "exercises": "correct"}


def test_mistakes_are_named_and_followed_through():
    marker = Marker(bundled("tree-by-hand"))
    assert marker.mark("gain/1/gender", "0.418").mistakes == ("branches-unweighted",)
    assert marker.mark("gain/1/exercises", "0.9").verdict == "wrong"
    assert marker.mark("split/1", "D").verdict == "follows"
    assert marker.mark("entropy/1", "0.6365").mistakes == marker.mark("entropy/1", "0.2764").mistakes == ("log-base",)


def test_a_split_that_gains_nothing_still_leads_on():
    lesson = lesson_of(tree_file([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]))
    assert Marker(lesson).mark("gain/1/a", "0").verdict == "correct"
    assert Marker(lesson).mark("gain/2/b", "1").verdict == "correct"


@pytest.mark.parametrize(("rows", "word"), [([[0, 1], [1, 1]], "nothing to split"), ([[0, 1], [1]], "2 columns")])
def test_faulty_tables_are_refused(rows, word):
    assert word in messages_of(tree_file(rows))[0].text


def test_the_drawing_grows_only_as_splits_are_chosen(student):
    attempt, steps = student.open("tree-by-hand"), bundled("tree-by-hand").by_key
    assert "hyperlipidemia?" not in student.get(attempt).text
    after_one = student.get(f"{attempt}/watch?step={steps['split/1'].index + 1}").text
    assert "hyperlipidemia?" in after_one and "gender?" not in after_one


def test_a_later_split_is_promised_only_where_there_is_one():
    xor = lesson_of(tree_file([[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]))
    assert "later split" in xor.by_key["split/1"].step.working
    # These rows come in pairs that differ only in their class.
    last = build_lesson(catalog()["tree-by-hand"].sound(), 1, fresh=True).by_key["split/2"].step.working
    assert "gains nothing" in last and "can only guess" in last and "later split" not in last
