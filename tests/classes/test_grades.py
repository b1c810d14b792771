import re

import pytest

from tests.classes.people import CHAIN, CHOICE, Pupil, rows_of, words
from tutor.classes.assigned import assigned_session
from tutor.mistakes import MISTAKE_IDS, TITLES
from tutor.store.work import Overtaken

pytestmark = pytest.mark.usefixtures("either_database")

SLIP = """title: A sum
kind: question
variables: {a: {default: 3, random: [11, 99], step: 1}, b: {default: 2, random: [101, 999], step: 1}}
answer: a - b
"""
SLOPE = """title: A sigmoid
model: h = sigmoid(z)
parameters: {z: 0.7}
stages: [local]
steps: {slope/h/z: {wrong: [{answer: h^2, feedback: Not a square.}]}}
"""


def test_the_file_opens_cleanly_in_a_spreadsheet(app, teacher, ada):
    Pupil(app, teacher, "+zoe", name='=HYPERLINK("x"), Zoë')
    teacher.set(CHAIN, title="@Week; 1")
    ada.start()
    ada.solve(1)
    teacher.set(CHOICE, publish=False, title="Unpublished")
    file = teacher.get(f"{teacher.classroom}/grades.csv")
    assert file.data.startswith(b"\xef\xbb\xbf") and file.data.endswith(b"\r\n")
    assert (file.mimetype, file.headers["Cache-Control"]) == ("text/csv", "no-store")
    assert rows_of(file) == [
        ["Name", "Username", "'@Week; 1 (out of 10)", "Total (out of 10)", "Per cent", "Answers to review"],
        ['\'=HYPERLINK("x"), Zoë', "'+zoe", "", "0", "0", "0"],
        ["Ada", "ada", "3.33", "3.33", "33.3", "0"],
    ]


def test_the_gradebook_is_searched_and_paged(teacher, ada, ben, monkeypatch):
    def names(query):
        return re.findall(r'<th scope="row"><a[^>]*>(\w+)', teacher.get(f"{teacher.classroom}/grades?{query}").text)

    teacher.set(CHAIN)
    ada.start()
    ada.solve()
    assert (names(""), names("order=total"), names("q=BE"), names("order=review")) == (
        ["Ada", "Ben"],
        ["Ben", "Ada"],
        ["Ben"],
        [],
    )
    monkeypatch.setattr("tutor.web.views.paging.PAGE_LENGTH", 1)
    assert (names("page=0"), names("page=2"), names("page=99")) == (["Ada"], ["Ben"], ["Ben"])


def test_a_mark_is_overridden_shown_to_its_student_and_undone(teacher, ada):
    teacher.set(CHAIN)
    ada.start()
    ada.respond(1, "1000")
    ada.respond(1, action="reveal")
    work = f"/work/{ada.attempt_id}"
    assert re.search("Not right .* 1000 .* Skipped it", words(teacher.get(work)))
    teacher.post(work, step="value/z", percent=60, note="The <method> was sound.")
    assert "The staff marked this at 60%. The <method> was sound." in words(ada.get(f"{ada.attempt}?step=1"))
    ada.solve(2)
    assert teacher.grades() == {"ada": 5.33}
    teacher.post(work, step="", percent=90)
    assert teacher.grades() == {"ada": 9}
    for step in ("", "value/z"):
        teacher.post(work, step=step, undo="")
    assert teacher.grades() == {"ada": 3.33}
    for error in ({"percent": 101}, {"percent": "nan"}, {"percent": ""}, {"percent": 5, "note": "x" * 501}):
        assert teacher.post(work, step="value/z", **error).status_code == 422


@pytest.mark.parametrize("mode", ["guided", "exam"])
def test_a_fixed_key_is_previewed_and_changes_nothing_until_applied(teacher, ada, ben, mode):
    teacher.set(SLIP, mode=mode)
    for pupil, sign in ((ada, 1), (ben, -1)):
        pupil.start()
        answer = f"{pupil.number('a') + sign * pupil.number('b')}"
        pupil.hand_in(answer) if mode == "exam" else pupil.respond(1, answer)
    teacher.act("publish", SLIP.replace("a - b", "a + b"))
    preview = teacher.preview_regrade()
    assert "1 grade would rise, and 1 would fall" in preview and "Ben A sum 10 0 −10 Ada A sum 0 10 +10" in preview
    assert teacher.grades() == {"ada": 0, "ben": 10}
    assert "2 attempts are regraded" in teacher.apply_regrade()
    assert teacher.grades() == {"ada": 10, "ben": 0}
    assert "regraded from “wrong”" in words(teacher.get(f"/work/{ada.attempt_id}"))
    assert "has been applied" in teacher.apply_regrade()
    assert "Preview a regrade" not in teacher.get(f"{teacher.assignment}/overview").text


def test_a_regrade_can_spare_those_it_would_lower_and_reaches_later_starters(app, teacher, ben):
    teacher.set(SLIP)
    ben.start()
    ben.solve()
    teacher.act("publish", SLIP.replace("a - b", "a + b"))
    teacher.preview_regrade()
    teacher.apply_regrade(sparing="on")
    assert teacher.grades() == {"ben": 10}
    late = Pupil(app, teacher, "late")
    late.start()
    assert float(late.right(1)) == late.number("a") + late.number("b")


@pytest.mark.parametrize(
    "before, after",
    [
        (SLIP + "text: What is a less b?", SLIP.replace("a - b", "a + b") + "text: What is a plus b?"),
        (CHAIN, CHAIN.replace("z + b", "z - b")),
        (CHAIN, CHAIN.replace("[2.1, 3.9]", "[4.1, 5.9]")),
        (CHOICE, CHOICE.replace("{text: ReLU, right: true}, {text: Sum}", "{text: Sum}, {text: ReLU, right: true}")),
    ],
)
def test_answers_are_never_marked_against_a_question_that_was_not_asked(teacher, ada, before, after):
    teacher.set(before)
    ada.start()
    ada.solve()
    teacher.act("publish", after)
    assert "In 1 attempt, the new revision asks something else" in teacher.preview_regrade()
    teacher.apply_regrade()
    assert teacher.grades() == {"ada": 10}


def test_a_second_right_option_is_right_for_those_who_could_tick_only_one(teacher, ada, ben):
    teacher.set(CHOICE, mode="exam")
    for pupil, choice in ((ada, "Sum"), (ben, "ReLU")):
        pupil.start()
        options = pupil.lesson.steps[0].step.answer.lettered
        pupil.hand_in(next(letter for letter, option in options.items() if option.text == choice))
    teacher.act("publish", CHOICE.replace("{text: Sum}", "{text: Sum, right: true}"))
    teacher.preview_regrade()
    teacher.apply_regrade()
    assert teacher.grades() == {"ada": 10, "ben": 10}


def test_new_costs_wait_for_a_regrade_which_keeps_overrides(teacher, ada):
    teacher.set(CHAIN)
    ada.start()
    ada.respond(1, action="hint")
    teacher.change(hint_cost=50)
    ada.solve()
    teacher.post(f"/work/{ada.attempt_id}", step="value/L", percent=0)
    assert teacher.grades() == {"ada": 6}
    assert "1 attempt is marked under earlier costs" in words(teacher.get(f"{teacher.assignment}/overview"))
    teacher.preview_regrade()
    teacher.apply_regrade()
    assert teacher.grades() == {"ada": 5}


def test_a_regrade_with_nothing_new_changes_no_mark(teacher, ada, monkeypatch):
    monkeypatch.setattr("tutor.web.classes.regrades.SLICE_SECONDS", 0)
    teacher.set(CHAIN, CHOICE, tries=1)
    ada.start(1)
    ada.start(0)
    ada.respond(1, "20")
    ada.respond(2, f"{20 + ada.number('b')}")
    ada.respond(3, "1")
    marks = [(each.verdict, each.details) for each in ada.services.store.responses(ada.attempt_id)]
    assert "2 attempts looked at: 0 grades would rise, and 0 would fall" in teacher.preview_regrade()
    teacher.apply_regrade()
    assert [(each.verdict, each.details) for each in ada.services.store.responses(ada.attempt_id)] == marks


def test_work_that_crosses_a_regrade_is_neither_lost_nor_marked_by_the_wrong_key(teacher, ada, ben):
    teacher.set(SLIP)
    ada.start()
    ben.start()
    teacher.act("publish", SLIP.replace("a - b", "a + b"))
    teacher.preview_regrade()
    ada.solve()
    store = teacher.services.store
    being_marked = assigned_session(store, ben.attempt_id)
    assert "1 attempt is regraded. 1 had newer work" in teacher.apply_regrade()
    with pytest.raises(Overtaken):
        being_marked.answer(being_marked.lesson.steps[0], "1", 0)
    assert teacher.grades() == {"ada": 10, "ben": 0}


def test_the_class_view_shows_where_and_how_students_fail(app, teacher):
    teacher.set(SLOPE, attempts=2)
    firsts = ["z (1 - z)", "z*(1-z)", "h + 7", "h+7", "h^2", "h (1 - h)", "h (1 - h)", "h (1 - h)", "z (1 - z)"]
    for number, answer in enumerate(firsts):
        pupil = Pupil(app, teacher, f"pupil{number}")
        pupil.start()
        pupil.respond(1, answer)
    teacher.post(f"{pupil.page}/membership")
    page = teacher.get(f"{teacher.assignment}/problems/{teacher.items[0]}")
    assert re.search(r'class="edge heat-3" data-place="z&gt;h">.*?>62%</text>', page.text, re.DOTALL)
    said = words(page)
    assert "first attempts of 8 students" in said
    assert "2 students Put the input into a derivative's output form" in said
    assert "1 student Your anticipated answer, h^2" in said
    assert re.search(r"matched none 2 students .* h ?\+ ?7 · 2 students", said)


def test_every_mistake_has_a_title():
    assert set(TITLES) == set(MISTAKE_IDS)
