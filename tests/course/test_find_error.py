import random
import re

import pytest

from tests.course.playing import right_answer
from tests.support import NEURON, bundled, catalog, lesson_of, messages_of
from tutor.kinds.find_error import can_plant, plant
from tutor.lesson.lesson import Lesson
from tutor.lesson.marking import Marker


@pytest.mark.parametrize(
    ("mistake", "cell", "wrong"),
    [("slope-from-input", "grad/z", "-0.8232"), ("uphill", "update/", ""), ("factor-two", "grad/t2", "1.458")],
)
def test_the_mistake_is_planted_where_it_belongs(mistake, cell, wrong):
    lesson = lesson_of(f"{NEURON}kind: find-error\nmistake: {mistake}\n")
    fix = lesson.by_key["mend"].step
    assert fix.cell.startswith(cell) and wrong in fix.recap
    # Typing the faulty line's number back in is recognised as that very mistake.
    copied = re.findall(r"-?[\d.]+", fix.recap)[-1]
    assert mistake in Marker(lesson).mark("mend", copied).mistakes


@pytest.mark.parametrize("id", catalog())
def test_every_bundled_graph_in_numbers_makes_a_fair_puzzle(id):
    for part in bundled(id).parts:
        for seed in range(3 * can_plant(part.worked)):
            planted = plant(part.worked, random.Random(seed))
            assert planted is not None
            lesson = Lesson(id, "T", (planted,))
            assert sum(option.right for option in planted.steps[0].answer.options) == 1
            assert {Marker(lesson).mark(each.key, right_answer(each)).verdict for each in lesson.steps} == {"correct"}


def test_the_graph_does_not_point_to_the_error():
    find = bundled("find-the-error").steps[0].step
    assert not (find.earns or find.shows or find.focus)


@pytest.mark.parametrize(("mistake", "words"), [("typo", "not a known mistake"), ("kernel-flipped", "No such mistake")])
def test_a_mistake_that_cannot_be_planted_is_refused(mistake, words):
    assert words in messages_of(f"{NEURON}kind: find-error\nmistake: {mistake}\n")[0].text


def test_an_error_can_be_planted_in_an_attempt_without_displacing_it(student):
    attempt = student.open("neuron")
    assert "Find the error: One neuron" in student.post(f"{attempt}/find-error").text
    assert student.open("neuron") == attempt
    assert student.post(f"{student.open('pretraining')}/find-error").status_code == 400
