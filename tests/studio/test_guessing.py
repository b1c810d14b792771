"""Wrong passwords are limited, and right ones still get in."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from tests.studio.people import PASSWORD
from tests.support import Student
from tutor.store.guesses import Guess
from tutor.store.tables import now
from tutor.web import create_app
from tutor.web.accounts import forms, pages

pytestmark = pytest.mark.usefixtures("either_database")
IN, WRONG, WAIT = 303, 422, 429
HALL, HOME = "192.0.2.1", "192.0.2.200"


@pytest.fixture(autouse=True)
def quick_hash_for_unknown_names(quick_hashes, monkeypatch):
    monkeypatch.setattr(pages, "_no_ones_hash", lambda: forms.generate_password_hash(""))


def sign_in(browser, password="a guess", username="teacher", address=HALL):
    fields = {"csrf_token": browser.token, "username": username, "password": password}
    return browser.client.post("/sign-in", data=fields, environ_base={"REMOTE_ADDR": address}).status_code


def test_workers_share_the_count_even_of_guesses_sent_at_once(app, data_home, instructor):
    browsers = [Student(each) for each in (app, create_app(data_home, ())) for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        assert Counter(pool.map(sign_in, browsers)) == {WRONG: 10, WAIT: 6}
    assert sign_in(Student(app), PASSWORD, " TEACHER") == WAIT
    assert sign_in(Student(app), PASSWORD, address=HOME) == IN


def test_right_passwords_do_not_count(app, instructor):
    assert {sign_in(Student(app), PASSWORD) for _ in range(12)} == {IN}


def test_guesses_from_many_addresses_are_limited_but_the_usual_browser_gets_in(app, instructor):
    instructor.post("/sign-out")
    assert [sign_in(Student(app), address=f"192.0.2.{n // 10}") for n in range(31)] == [WRONG] * 30 + [WAIT]
    assert sign_in(Student(app), PASSWORD, address=HOME) == WAIT
    assert sign_in(instructor, PASSWORD) == IN


def test_one_browser_cannot_work_through_the_class(app, instructor, student):
    assert [sign_in(student, username=f"name{n}") for n in range(31)] == [WRONG] * 30 + [WAIT]
    assert sign_in(Student(app), PASSWORD) == IN


def test_a_busy_address_gets_fewer_guesses_but_is_never_closed_out(app, instructor, student):
    sign_in(student, username="someone")
    with app.extensions["tutor"].store.database.writing() as session:
        tallies = [guess.tally for guess in session.query(Guess)]
        session.add_all(Guess(tally=tally, made_at=now()) for tally in tallies for _ in range(1000))
    newcomer = Student(app)
    assert [sign_in(newcomer, username="another") for _ in range(4)] == [WRONG] * 3 + [WAIT]
    assert [sign_in(newcomer), sign_in(newcomer, PASSWORD)] == [WRONG, IN]


def test_an_ipv6_network_is_one_address(student):
    assert [sign_in(student, address=f"2001:db8::{n}") for n in range(11)] == [WRONG] * 10 + [WAIT]
    assert sign_in(student, address="2001:db8:0:1::1") == WRONG


def test_a_known_browser_has_a_limit_of_its_own_on_both_forms(app, instructor):
    change = {"password": "a guess", "new": PASSWORD, "again": PASSWORD}
    assert [instructor.post("/password", **change).status_code for _ in range(11)] == [WRONG] * 10 + [WAIT]
    assert sign_in(instructor) == WAIT
    assert sign_in(Student(app), PASSWORD) == IN


def test_a_new_password_makes_other_browsers_unknown(app, instructor, student):
    assert sign_in(student, PASSWORD) == IN
    instructor.post("/password", password=PASSWORD, new="another long one", again="another long one")
    stranger = Student(app)
    assert {sign_in(stranger) for _ in range(10)} == {WRONG}
    assert (sign_in(student), sign_in(instructor)) == (WAIT, WRONG)


def test_guesses_are_forgotten(app, student, monkeypatch):
    assert [sign_in(student) for _ in range(11)][-1] == WAIT
    monkeypatch.setattr("tutor.store.guesses.now", lambda: now() + timedelta(minutes=16))
    assert sign_in(student) == WRONG
    with app.extensions["tutor"].store.database.reading() as session:
        assert session.query(Guess).filter(Guess.made_at < now()).count() == 0
