"""No answer is lost, and none counts twice."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import update

from tests.classes.people import CHAIN, Pupil, rows_of, words
from tutor.attempts import session
from tutor.classes.assigned import assigned_session
from tutor.classes.auto_submit import hand_in_overdue
from tutor.store.accounts import SignIn
from tutor.store.tables import now
from tutor.store.work import Edit

pytestmark = pytest.mark.usefixtures("either_database")


def at_once(*acts):
    with ThreadPoolExecutor(len(acts)) as pool:
        return list(pool.map(lambda act: act(), acts))


def tabs(app, pupil, count):
    others = [Pupil(app, pupil.teacher, pupil.username, joins=False) for _ in range(count)]
    for other in others:
        other.sign_in()
        other.attempt = getattr(pupil, "attempt", None)
    return others


def test_starting_and_answering_from_many_tabs_at_once_counts_once(app, teacher, ada):
    teacher.set(CHAIN, attempts=5)
    many = tabs(app, ada, 5)
    assert len({page.request.path for page in at_once(*(tab.start for tab in many))}) == 1
    at_once(*(lambda tab=tab: tab.respond(1, action="hint") for tab in many))
    at_once(*(lambda tab=tab: tab.respond(1, "1000", turn=1) for tab in many))
    at_once(*(lambda tab=tab: tab.solve(1) for tab in many))
    assert [each.action for each in ada.services.store.responses(many[0].attempt_id)] == ["hint", "answer", "answer"]
    assert teacher.grades() == {"ada": round(7 / 3, 2)}


def test_tabs_that_answer_at_once_get_no_more_tries(app, teacher, ada):
    teacher.set(CHAIN, tries=2, retry_cost=0)
    ada.start()
    at_once(*(lambda tab=tab, n=n: tab.respond(1, f"100{n}") for n, tab in enumerate(tabs(app, ada, 4))))
    ada.solve(1)
    assert teacher.grades() == {"ada": 0}


def test_an_expired_sign_in_says_so_and_gives_the_answer_back(teacher, ada):
    teacher.set(CHAIN)
    ada.start()
    ada.services.store.database.write_at_once(update(SignIn).filter_by(account=ada.id).values(expires_at=now()))
    for page in (ada.respond(1, "3<5"), ada.draft(1, "3<5")):
        assert page.status_code == 401 and "signed out" in page.text and "3&lt;5" in page.text
    signing_in = ada.get(ada.attempt).request
    assert (signing_in.path, signing_in.args["next"]) == ("/sign-in", ada.attempt)
    ada.sign_in()
    assert "Right" in words(ada.solve(1))


def test_an_exam_is_handed_in_as_it_stands_though_its_student_is_gone(teacher, ada, ben):
    teacher.set(CHAIN, mode="exam")
    for pupil in (ada, ben):
        pupil.start()
        pupil.draft(1, pupil.right(1))
    store = teacher.services.store
    assert hand_in_overdue(store) == 0 and store.responses(ada.attempt_id) == []
    teacher.extend(ben)
    teacher.let_time_run_out()
    assert hand_in_overdue(store) == 0
    assert [len(store.responses(pupil.attempt_id)) for pupil in (ada, ben)] == [1, 0]
    assert ada.hand_in(*map(ada.right, (1, 2, 3))).status_code == 409
    assert "handed in as it stood" in words(ada.get(ada.attempt))
    assert teacher.grades() == {"ada": 3.33, "ben": 0}


def test_the_gradebook_does_not_wait_for_the_clerk(teacher, ada):
    teacher.set(CHAIN, mode="exam")
    ada.start()
    ada.draft(1, ada.right(1))
    teacher.let_time_run_out()
    assert teacher.grades() == {"ada": 3.33}


def test_a_draft_that_lands_while_the_sheet_is_being_marked_is_counted(teacher, ada, monkeypatch):
    teacher.set(CHAIN, mode="exam")
    ada.start()
    store, usual = teacher.services.store, session.mark_sheet
    in_time = assigned_session(store, ada.attempt_id)
    teacher.let_time_run_out()

    def mark_sheet(lesson, texts):
        in_time.keep_drafts({"value/z": Edit(ada.right(1))})
        return usual(lesson, texts)

    monkeypatch.setattr(session, "mark_sheet", mark_sheet)
    assert teacher.grades() == {"ada": 3.33}


def test_a_late_extension_gives_a_sheet_back_as_it_was_with_no_mark_seen_or_kept(teacher, ada):
    teacher.set(CHAIN, mode="exam")
    sheet = ada.start().request.path
    ada.draft(1, ada.right(1))
    ada.draft(2, "1 +")
    teacher.let_time_run_out()
    assert (
        "Open my marks and the solution" in words(page := ada.get(ada.attempt)) and "verdict correct" not in page.text
    )
    teacher.extend(ada, more_attempts=1)
    assert ada.post(f"{ada.attempt}/solution").status_code == 403
    assert "Carry on with your sheet" in (said := words(ada.get(teacher.assignment))) and "of 10 points" not in said
    for _ in range(2):
        assert (page := ada.start(number=2)).request.path == sheet and f'value="{ada.right(1)}"' in page.text
    ada.hand_in("1000", "")
    assert rows_of(teacher.get(f"{teacher.classroom}/grades.csv"))[1] == ["Ada", "ada", "0", "0", "0", "0"]


def test_a_sheet_whose_solution_was_opened_is_never_given_back(teacher, ada):
    teacher.set(CHAIN, mode="exam")
    sheet = ada.start().request.path
    ada.draft(1, ada.right(1))
    teacher.let_time_run_out()
    assert "2 of the 3 questions have no answer" in words(ada.post(f"{ada.attempt}/solution"))
    teacher.extend(ada)
    assert ada.start(number=2).request.path != sheet


def test_enter_on_a_sheet_saves_it_and_does_not_hand_it_in(teacher, ada):
    teacher.set(CHAIN, mode="exam")
    ada.start()
    warned = ada.post(f"{ada.attempt}/sheet", **{"answer-0": "1"})
    assert "Hand in as it is" in warned.text and re.search(r'<button[^>]*name="(\w+)"', warned.text)[1] == "save"
    assert 'value="2"' in ada.post(f"{ada.attempt}/sheet", save="", **{f"answer-{n}": "2" for n in range(3)}).text


def test_handing_in_from_a_stale_tab_wipes_out_nothing(teacher, ada):
    def served(page):
        return dict(re.findall(r'name="(served-[\w-]+)" value="(\w+)"', page.text))

    teacher.set(CHAIN, mode="exam")
    stale = served(ada.start())
    ada.draft(1, ada.right(1))
    page = ada.hand_in("", ada.right(2), "", **stale)
    assert "typed in another tab" in page.text
    ada.hand_in(ada.right(1), ada.right(2), "", **served(page))
    assert teacher.grades() == {"ada": 6.67}
