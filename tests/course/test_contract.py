"""What every bundled problem promises, whatever its kind and its numbers."""

from dataclasses import replace

import pytest

from tests.course.playing import UNREADABLE, right_answer, wrong_answer
from tests.support import Student, bundled, catalog
from tutor.authoring.building import build_lesson
from tutor.authoring.checking import examine
from tutor.drawing.prose import maths_errors
from tutor.lesson.answers import ChoiceAnswer
from tutor.lesson.marking import Marker
from tutor.lesson.snapshots import FORMAT, freeze, thaw
from tutor.web import create_app

SEEDS = 20
# Their default numbers are classics, which happen to hide a mistake.
FIXED_NUMBERS = {"descent-by-hand", "two-layer-relu", "conv-by-hand", "sequence-filters"}

every_problem = pytest.mark.parametrize("id", catalog())


@pytest.fixture(scope="module")
def student(tmp_path_factory):
    """One app for all the problems, as each new one reads every file and template again."""
    return Student(create_app(tmp_path_factory.mktemp("home"), ()))


def play(lesson, seed):
    marker = Marker(lesson)
    for placed in (placed for placed in lesson.steps if placed.step.answer):
        where, right = (seed, placed.key), right_answer(placed)
        unreadable = marker.mark(placed.key, UNREADABLE if right else "")
        assert unreadable.verdict == "invalid" and unreadable.feedback, where
        if not right:
            continue
        if wrong := wrong_answer(placed):
            mark = marker.mark(placed.key, wrong)
            assert mark.verdict == "wrong" and mark.feedback, (*where, wrong, mark)
        assert marker.mark(placed.key, right).verdict == "correct", (*where, right)


@every_problem
def test_it_marks_right_wrong_and_unreadable_answers_over_twenty_seeds(id):
    problem, played = catalog()[id].sound(), set()
    has_ranges = "random" in catalog()[id].path.read_text("utf-8")
    leaves_to_chance = has_ranges or freeze(build_lesson(problem, 0)) != freeze(build_lesson(problem, 2))
    # An even seed draws only what the file leaves to chance, if anything. An odd one is "New numbers".
    for seed in (seed for seed in range(SEEDS) if seed % 2 or seed == 0 or leaves_to_chance):
        lesson = build_lesson(problem, seed, fresh=seed % 2 == 1)
        for snapshot in {freeze(replace(lesson, parts=(part,))) for part in lesson.parts} - played:
            played.add(snapshot)
            play(thaw(snapshot, FORMAT), seed)


@every_problem
def test_check_finds_nothing_but_hidden_mistakes_in_fixed_numbers(id):
    messages = examine(catalog()[id].sound()).messages
    assert [each for each in messages if not (each.warning and id in FIXED_NUMBERS and "despite" in each.text)] == []


@every_problem
def test_it_has_an_idea_an_explanation_and_maths_that_can_be_set(id):
    lesson = bundled(id)
    assert lesson.text.strip() and lesson.explanation.strip()
    for placed in lesson.steps:
        step = placed.step
        assert step.prompt, placed.key
        prose = [placed.part.text, step.prompt, step.working, step.recap, *step.hints]
        if isinstance(step.answer, ChoiceAnswer):
            assert all(option.why for option in step.answer.options if not option.right), placed.key
            prose += [option.text for option in step.answer.options]
        assert [error for text in prose for error in maths_errors(text)] == [], placed.key


@every_problem
def test_its_first_page_its_last_and_each_part_can_be_shown(id, student):
    attempt, steps = student.open(id), bundled(id).steps
    closing = [placed.index + 1 for placed in steps if placed.step is placed.part.steps[-1]]
    for url in (attempt, *(f"{attempt}/watch?step={number}" for number in (*closing, len(steps) + 1))):
        assert student.get(url).status_code == 200
