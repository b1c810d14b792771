import re
from datetime import timedelta

import pytest

from tests.studio.people import PASSWORD
from tests.support import Student
from tutor.store.tables import Base, now
from tutor.web.accounts import first_run_notice
from tutor.web.accounts.sessions import USUAL_LIFETIME

pytestmark = pytest.mark.usefixtures("either_database")


def link_in(text):
    return re.search(r"/welcome/\S+", text)[0]


def accept(browser, link, username="teacher", password=PASSWORD):
    return browser.post(link, username=username, new=password, again=password)


def is_signed_in(browser):
    return browser.get("/studio").request.path == "/studio"


def test_the_first_link_works_once_and_only_the_latest_does(app, data_home, student):
    earlier, link = (link_in(first_run_notice(data_home, "http://localhost")) for _ in range(2))
    assert accept(student, earlier).status_code == 404
    assert not is_signed_in(student)
    accept(student, link)
    assert is_signed_in(student)
    assert accept(Student(app), link, "second").status_code == 404
    assert first_run_notice(data_home, "http://localhost") == ""


def test_a_guessable_password_is_refused(app, student):
    link = f"/welcome/{app.extensions['tutor'].accounts.invite()}"
    for password in ("1234567890", "qwertyuiop12", "Password2027!", "a" * 200, "kq.vandersloot"):
        assert "too easy to guess" in accept(student, link, "kq.vandersloot", password).text
    accept(student, link, password=PASSWORD * 10)
    assert is_signed_in(student)


def test_neither_a_password_nor_a_link_is_stored(app, instructor):
    token = app.extensions["tutor"].accounts.invite()
    with app.extensions["tutor"].store.database.reading() as session:
        stored = repr([session.execute(table.select()).all() for table in Base.metadata.sorted_tables])
    assert "teacher" in stored
    assert PASSWORD not in stored and token not in stored


def test_a_link_expires(app, student, monkeypatch):
    token = app.extensions["tutor"].accounts.invite()
    monkeypatch.setattr("tutor.store.accounts.now", lambda: now() + timedelta(days=8))
    assert accept(student, f"/welcome/{token}").status_code == 404


@pytest.mark.parametrize(
    ("username", "password", "said"),
    [("other", "short", "10 to 200"), ("two words", PASSWORD, "no spaces"), (" Teacher", PASSWORD, "already")],
)
def test_a_refused_form_does_not_spend_the_link(instructor, student, run, username, password, said):
    link = link_in(run("invite").output)
    assert said in accept(student, link, username, password).text
    accept(student, link, "other")
    assert is_signed_in(student)


@pytest.mark.parametrize(("wanted", "reached"), [("/studio/marks", "/studio/marks"), ("//example.org/", "/studio")])
def test_signing_in_leads_back_but_never_away(instructor, student, wanted, reached):
    fields = {"csrf_token": student.token, "username": "TEACHER ", "password": PASSWORD}
    assert student.client.post(f"/sign-in?next={wanted}", data=fields).location == reached


def test_a_new_password_signs_other_browsers_out(instructor, student):
    student.post("/sign-in", username="teacher", password=PASSWORD)
    change = {"new": "another long one", "again": "another long one"}
    assert instructor.post("/password", password="a guess", **change).status_code == 422
    assert is_signed_in(student)
    instructor.post("/password", password=PASSWORD, **change)
    assert is_signed_in(instructor) and not is_signed_in(student)


def test_a_forgotten_password_is_reset_from_the_terminal(instructor, student, run):
    instructor.write()
    assert run("invite", "--reset", "no-one").exit_code == 1
    link = link_in(run("invite", "--reset", "teacher").output)
    assert "A private line" in accept(student, link, password="another long one").text
    assert not is_signed_in(instructor)
    assert student.get(link).status_code == 404


def test_a_sign_in_expires(instructor, monkeypatch):
    later = now() + USUAL_LIFETIME
    monkeypatch.setattr("tutor.store.accounts.now", lambda: later)
    assert not is_signed_in(instructor)


def test_a_guests_work_moves_into_the_account(app, student):
    attempt = student.open("neuron")
    accept(student, f"/welcome/{app.extensions['tutor'].accounts.invite()}")
    assert student.get(attempt).status_code == 200
    student.post("/sign-out")
    assert student.get(attempt).request.path == "/sign-in"
