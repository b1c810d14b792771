"""Answers that meet a stalled server, a stopped database, another page or the due time."""

import os
import signal
import time
from datetime import timedelta

import pytest

from tests.classes.people import CHAIN, CHOICE, words
from tests.live.client import Client, answers, inputs_of
from tutor.classes.auto_submit import hand_in_overdue
from tutor.store.deadlines import GRACE
from tutor.store.tables import now


def set_due(teacher, moment):
    teacher.services.assignments.change(teacher.assignment_id, due_at=moment)


def right_answers(pupil):
    return answers(*map(pupil.right, (1, 2, 3)))


def late_form(teacher, pupil):
    page = teacher.get(f"/work/{pupil.attempt_id}")
    return {name: value for name, value in inputs_of(page.text, "checkbox").items() if name.startswith("late-")}


@pytest.fixture
def sheet(teacher, ada):
    teacher.set(CHAIN, mode="exam")
    return ada.start().request.path


def test_a_sheet_sent_in_time_to_a_stalled_server_counts(server, teacher, ada, sheet):
    client = Client(server, ada)
    set_due(teacher, now() + timedelta(seconds=0.5))
    os.killpg(server.process.pid, signal.SIGSTOP)
    connection = client.begin(client.request("POST", sheet, **right_answers(ada)))
    time.sleep(1)
    assert hand_in_overdue(teacher.services.store) == 0
    os.killpg(server.process.pid, signal.SIGCONT)
    assert client.finish(connection).status == 303
    assert teacher.grades() == {"ada": 10}


@pytest.mark.parametrize("is_changed, grade", [(False, 10), (True, 0)])
def test_a_receipt_outlasts_the_grace_period_but_only_for_the_same_answers(
    postgres, postgres_url, server, teacher, ada, sheet, is_changed, grade
):
    client, right = Client(server, ada), right_answers(ada)
    with postgres.down(postgres_url):
        page = client.post(sheet, **right | ({"answer-2": "1"} if is_changed else {}))
    assert page.status == 503 and "Send them again" in page.text
    teacher.let_time_run_out()
    assert teacher.grades() == {"ada": 0}
    assert client.post(sheet, **page.hidden_fields | right).status == (409 if is_changed else 200)
    assert teacher.grades() == {"ada": grade}


def test_a_guided_answer_counts_from_its_receipt(postgres, postgres_url, server, teacher, ada):
    teacher.set(CHAIN)
    ada.start()
    client, step = Client(server, ada), f"{ada.attempt}/steps/1"
    right = answers(ada.right(1))
    with postgres.down(postgres_url):
        receipt = client.post(step, **right).headers["Receipt"]
    teacher.let_time_run_out()
    assert client.post(step, receipt="2020" + receipt[4:], **right).status == 409
    assert client.post(step, receipt=receipt, **right).status == 200
    assert teacher.grades() == {"ada": 3.33}


def test_solutions_wait_for_the_grace_period(server, teacher, ada, student):
    teacher.set("neuron")
    set_due(teacher, now() - GRACE / 10)
    assert Client(server, student).get("/problems/neuron").status == 403


@pytest.mark.usefixtures("either_database")
def test_a_late_sheet_is_kept_and_counts_once_staff_accept_it(server, teacher, ada, sheet):
    client = Client(server, ada)
    client.post(sheet, save="", **answers(ada.right(1), "1"))
    teacher.let_time_run_out()
    refusal = client.post(sheet, **right_answers(ada))
    assert refusal.status == 409 and "unless the staff accept it" in refusal.text
    assert teacher.grades() == {"ada": 3.33}
    assert "Ada: A short chain , 2 answers" in words(teacher.get(f"{teacher.assignment}/overview"))
    for _ in range(2):
        page = teacher.post(f"/work/{ada.attempt_id}/late", **late_form(teacher, ada))
    assert "Accepted by teacher" in words(page)
    assert teacher.grades() == {"ada": 10}
    assert "Late answers" not in words(teacher.get(f"{teacher.assignment}/overview"))


def test_staff_accept_only_what_they_saw_and_learn_if_the_solution_was_open(server, teacher, ada):
    teacher.set(CHAIN)
    ada.start()
    client, accept = Client(server, ada), f"/work/{ada.attempt_id}/late"
    teacher.let_time_run_out()
    assert client.post(f"{ada.attempt}/steps/1", **answers("1000")).status == 409
    seen = late_form(teacher, ada)
    client.post(f"{ada.attempt}/solution")
    client.post(f"{ada.attempt}/steps/1", **answers(ada.right(1)))
    page = teacher.post(accept, **seen)
    assert page.status_code == 422 and "had opened the solution" in page.text
    teacher.post(accept, **late_form(teacher, ada))
    assert teacher.grades() == {"ada": 3.33}
    teacher.post(f"{ada.page}/erase", username="ada")
    assert teacher.grades() == {}


def test_a_form_that_omits_a_question_leaves_its_answer(server, teacher, ada, sheet):
    client = Client(server, ada)
    client.post(sheet, save="", **right_answers(ada))
    assert client.post(f"{ada.attempt}/steps/2/draft").status == 400
    client.post(sheet, **answers(ada.right(1)))
    assert ada.services.store.attempt(ada.attempt_id).handed_in_at
    assert teacher.grades() == {"ada": 10}


def test_a_choice_can_still_be_unticked(server, teacher, ada):
    teacher.set(CHOICE, mode="exam")
    client, sheet = Client(server, ada), ada.start().request.path
    page = client.post(sheet, save="", **answers("A"))
    client.post(sheet, save="", **page.hidden_fields)
    assert list(ada.services.store.drafts(ada.attempt_id).values()) == [""]


def test_two_pages_that_edit_one_answer_leave_the_choice_to_the_student(server, ada, sheet):
    client, store = Client(server, ada), ada.services.store
    served = client.get(sheet).hidden_fields
    assert client.post(f"{ada.attempt}/steps/1/draft", **served, **answers("111")).status == 200
    assert client.post(f"{ada.attempt}/steps/1/draft", **served, **answers("222")).status == 409
    page = client.post(sheet, anyway="yes", **served, **answers("222", "5"))
    assert 'value="111"' in page.text and "you had typed <code>222</code>" in page.text
    assert store.attempt(ada.attempt_id).handed_in_at is None
    client.post(sheet, anyway="yes", **page.hidden_fields, **answers("222", "5"))
    assert [each.text for each in store.responses(ada.attempt_id)] == ["222", "5"]


@pytest.mark.usefixtures("either_database")
@pytest.mark.parametrize("step", ["value/z", ""])
@pytest.mark.parametrize("first_answer, stays", [("1000", True), ("2000", False)])
def test_a_staff_mark_outlasts_an_extension_unless_its_answer_changes(
    server, teacher, ada, sheet, step, first_answer, stays
):
    client = Client(server, ada)
    client.post(sheet, save="", **answers("1000"))
    teacher.let_time_run_out()
    teacher.post(f"/work/{ada.attempt_id}", step=step, percent=60, note="Good method")
    marked = teacher.grades()["ada"]
    teacher.extend(ada)
    ada.start(number=2)
    client.post(sheet, anyway="yes", **answers(first_answer))
    assert marked > 0 and teacher.grades() == {"ada": marked if stays else 0}
    assert ("Good method" in teacher.get(f"/work/{ada.attempt_id}").text) == stays
