"""What a release stored opens whole with today's code, from its data folder and from its backup."""

import csv
import html
import io
import json
import re
import shutil
import sqlite3
import zlib
from contextlib import closing

import numpy as np
import pytest
from click.testing import CliRunner
from sqlalchemy import MetaData, create_engine, select

from tests.classes.people import words
from tutor.classes.holds import held_from
from tutor.classes.pinning import usual_lesson
from tutor.cli.main import main
from tutor.lesson.marking import Marker
from tutor.lesson.snapshots import freeze
from tutor.store.installation import SQLITE_FILE


@pytest.fixture
def released_rows(release, tmp_path):
    """By table, as the release left them. They are read from a copy, since SQLite writes beside a file."""
    engine = create_engine(f"sqlite:///{shutil.copy(release / 'home' / 'tutor.sqlite', tmp_path / 'released.sqlite')}")
    yield rows_in(engine)
    engine.dispose()


def rows_in(engine):
    tables = MetaData()
    with engine.connect() as connection:
        tables.reflect(connection)
        return {
            name: [dict(row) for row in connection.execute(select(table).order_by(*table.primary_key)).mappings()]
            for name, table in tables.tables.items()
            if name != "alembic_version"
        }


def losses(stored, today, path=""):
    """The paths of what `stored` has and `today` lacks or has changed. A key that `today` adds is no loss."""
    if isinstance(stored, dict) and isinstance(today, dict):
        found = []
        for key, value in stored.items():
            if key in today:
                found += losses(value, today[key], f"{path}/{key}")
            else:
                found.append(f"{path}/{key}")
        return found
    if isinstance(stored, list) and isinstance(today, list) and len(stored) == len(today):
        found = []
        for index, value in enumerate(stored):
            found += losses(value, today[index], f"{path}/{index}")
        return found
    return [] if stored == today else [path]


def store_of(app):
    return app.extensions["tutor"].store


def page_at(browser, url):
    page = browser.get(url)
    assert page.status_code == 200 and page.request.path != "/sign-in", url
    return page


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text.lstrip("\ufeff"))))


def total_of(row):
    return next(float(value) for heading, value in row.items() if heading.startswith("Total"))


def assert_rows_are_kept(app, released_rows):
    today = rows_in(store_of(app).database.engine)
    for table, rows in released_rows.items():
        assert len(today[table]) == len(rows), table
        # The databases sort text differently, so a row may be anywhere in its table.
        unmatched = today[table]
        for row in rows:
            match = next((each for each in unmatched if not losses(row, each)), None)
            assert match is not None, f"{table} has lost or changed {row}"
            unmatched.remove(match)


def assert_gradebooks_are_kept(teacher, record):
    for path, text in record["class"]["gradebooks"].items():
        assert losses(csv_rows(text), csv_rows(page_at(teacher, f"{path}/grades.csv").text)) == []


def test_a_loss_is_told_from_an_addition():
    stored = {"a": [{"b": 1, "c": None}], "d": [1, 2]}
    assert losses(stored, {"a": [{"b": 1, "c": None, "new": 0}], "d": [1, 2], "newer": ""}) == []
    assert losses(stored, {"a": [{"b": 2}], "d": [1]}) == ["/a/0/b", "/a/0/c", "/d"]


def test_every_row_is_kept(app, released_rows):
    assert released_rows["responses"]
    assert_rows_are_kept(app, released_rows)


def test_every_response_keeps_its_verdict(app, record):
    for id, attempt in record["attempts"].items():
        today = [
            [each.step, each.action, each.text, each.verdict, each.details.get("mistakes", [])]
            for each in store_of(app).responses(id)
        ]
        assert today == attempt["responses"]


def test_every_snapshot_thaws_and_loses_nothing(app, record, released_rows):
    assert {row["digest"] for row in released_rows["snapshots"]} == set(record["snapshots"])
    for row in released_rows["snapshots"]:
        lesson = store_of(app).lesson(row["digest"])
        assert losses(json.loads(zlib.decompress(row["content"])), json.loads(freeze(lesson)), lesson.id) == []
        assert [placed.key for placed in lesson.steps] == record["snapshots"][row["digest"]]["steps"]


def test_every_cell_keeps_its_value(app, record):
    for digest, recorded in record["snapshots"].items():
        today = {}
        for part in store_of(app).lesson(digest).parts:
            today |= {part.full_key(key): value for key, value in part.worked.solution.numbers.items()}
        for key, entries in recorded["values"].items():
            assert np.ravel(today[key]).tolist() == pytest.approx(entries, rel=1e-9), (recorded["problem"], key)


def test_every_model_answer_is_still_correct(app, record):
    for digest, recorded in record["snapshots"].items():
        marker = Marker(store_of(app).lesson(digest))
        for key, text in recorded["model_answers"].items():
            # A written answer and a goal in the lab have none.
            if text:
                assert marker.mark(key, text).verdict == "correct", (recorded["problem"], key, text)


@pytest.mark.parametrize("who", ["guest", "student1", "student2"])
def test_every_page_of_every_attempt_opens_for_its_owner(app, record, browser_of, who):
    browser = browser_of(app, who)
    attempts = {id: attempt for id, attempt in record["attempts"].items() if attempt["owner"] == who}
    assert attempts
    for id, attempt in attempts.items():
        urls = [f"/attempts/{id}"]
        if attempt["mode"] != "exam":
            # One past the last step is the summary.
            count = len(record["snapshots"][attempt["snapshot"]]["steps"]) + 1
            urls += [f"/attempts/{id}?step={number}" for number in range(1, count + 1)]
            if who == "guest":
                urls += [f"/attempts/{id}/watch", f"/attempts/{id}/watch?step={count}"]
        for url in urls:
            assert attempt["title"] in words(page_at(browser, url)), url


def test_the_guest_finds_their_work_and_carries_on(app, record, browser_of):
    guest, unfinished = browser_of(app, "guest"), record["unfinished"]
    id, number = unfinished["attempt"], unfinished["step"]
    lesson = record["snapshots"][record["attempts"][id]["snapshot"]]
    page_at(guest, "/")
    assert guest.open(store_of(app).attempt(id).problem) == f"/attempts/{id}"
    assert unfinished["draft"] in html.unescape(page_at(guest, guest.attempt).text)

    key = lesson["steps"][number - 1]
    assert guest.respond(number, lesson["model_answers"][key]).status_code == 200
    last = store_of(app).responses(id)[-1]
    assert (last.step, last.verdict) == (key, "correct")
    # New numbers are drawn from the stored function, and not from the snapshot.
    again = guest.post(f"{guest.attempt}/again", numbers="new")
    assert again.status_code == 200 and again.request.path != guest.attempt


def test_the_run_keeps_its_figures_and_weights(app, record, browser_of, released_rows):
    guest, run = browser_of(app, "guest"), record["run"]
    path = f"/lab/runs/{run['id']}"
    assert path in page_at(guest, "/lab").text
    shown = words(page_at(guest, path))
    assert run["score"].split()[0] in shown
    assert f"{run['report']['validation_accuracy']:.2%}" in shown
    page_at(guest, f"{path}/inside")
    assert page_at(guest, f"{path}/weights.npz").data == released_rows["runs"][0]["weights"]


def test_a_run_that_was_typed_with_pytorchs_names_keeps_its_network(release, data_home, record, open_app, browser_of):
    shutil.copytree(release / "home", data_home)
    layers = "nn.Conv2d(4, 5, 2), Conv2D(2, (3, 3), 1, 0, 1, 7), Flatten(), Linear(32, 10), Dense(10, 0)"
    with closing(sqlite3.connect(data_home / SQLITE_FILE)) as database, database:
        database.execute("UPDATE runs SET fields = json_set(fields, '$.layers', ?)", [layers])
    listed = words(page_at(browser_of(open_app(), "guest"), "/lab"))
    assert "conv2d(4, kernel=5, stride=2) → conv2d(2, kernel=3) → flatten → dense(32) → dense(10, bias=False)" in listed


def test_the_studio_keeps_the_draft_apart_from_what_was_published(app, record, browser_of):
    teacher, studio = browser_of(app, "teacher"), record["studio"]
    editor = f"/studio/{studio['id']}"
    assert editor in page_at(teacher, "/studio").text
    assert studio["draft"] in html.unescape(page_at(teacher, editor).text)
    for page in ("sharing", "history", "paper"):
        page_at(teacher, f"{editor}/{page}")
    published = app.extensions["tutor"].authored.current(studio["id"]).text
    assert published != studio["draft"] and studio["draft"].startswith(published)
    assert page_at(browser_of(app, "student1"), f"/problems/{studio['id']}").request.path.startswith("/attempts/")


def test_the_staff_see_the_same_class_and_grades(app, record, browser_of):
    teacher, classroom = browser_of(app, "teacher"), record["class"]
    assert_gradebooks_are_kept(teacher, record)
    for path, text in classroom["gradebooks"].items():
        table = page_at(teacher, f"{path}/grades").text.split("<tr")
        for row in csv_rows(text):
            shown = next(line for line in table if row["Username"] in line)
            assert f">{total_of(row):g}<" in shown
    for page in ("", "/people", "/settings"):
        page_at(teacher, classroom["path"] + page)
    for assignment, item in classroom["items"].items():
        for page in ("overview", "settings", "extensions", "regrade", f"problems/{item}"):
            page_at(teacher, f"{assignment}/{page}")
    extension = classroom["extension"]
    granted = words(page_at(teacher, f"{extension['assignment']}/extensions"))
    assert re.search(rf"{extension['username']}\W+until", granted)


def test_each_replay_shows_the_same_score(app, record, browser_of):
    teacher = browser_of(app, "teacher")
    for id, score in record["class"]["scores"].items():
        for key in record["snapshots"][record["attempts"][id]["snapshot"]]["steps"]:
            assert f" {score}" in words(page_at(teacher, f"/work/{id}?step={key}"))


def test_an_overrides_note_reaches_the_staff_and_the_student(app, record, browser_of):
    override = record["class"]["override"]
    id, attempt = override["attempt"], record["attempts"][override["attempt"]]
    replay = page_at(browser_of(app, "teacher"), f"/work/{id}?step={override['step']}")
    assert override["note"] in html.unescape(replay.text)
    number = record["snapshots"][attempt["snapshot"]]["steps"].index(override["step"]) + 1
    assert override["note"] in words(page_at(browser_of(app, attempt["owner"]), f"/attempts/{id}?step={number}"))


def test_a_student_carries_on_and_their_grade_rises(app, record, browser_of):
    classroom, extension = record["class"], record["class"]["extension"]
    student, teacher = browser_of(app, extension["username"]), browser_of(app, "teacher")
    for path in (classroom["path"], *classroom["items"]):
        page_at(student, path)
    lesson = record["snapshots"][record["attempts"][extension["attempt"]]["snapshot"]]
    student.attempt = f"/attempts/{extension['attempt']}"
    student.respond(extension["step"], lesson["model_answers"][lesson["steps"][extension["step"] - 1]])

    def total_in(text):
        return next(total_of(row) for row in csv_rows(text) if row["Username"] == extension["username"])

    before = total_in(classroom["gradebooks"][extension["assignment"]])
    after = total_in(page_at(teacher, f"{extension['assignment']}/grades.csv").text)
    assert after == pytest.approx(before + 10 / len(lesson["steps"]), abs=0.01)


def test_the_backup_restores_to_the_same(either_database, release, record, released_rows, open_app, browser_of):
    result = CliRunner().invoke(main, ["restore", str(release / "backup.zip")], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    app = open_app()
    assert_rows_are_kept(app, released_rows)
    assert_gradebooks_are_kept(browser_of(app, "teacher"), record)
    browsers = {who: browser_of(app, who) for who in ("guest", "student1", "student2")}
    for id, attempt in record["attempts"].items():
        assert attempt["title"] in words(page_at(browsers[attempt["owner"]], f"/attempts/{id}"))
    assert record["run"]["score"].split()[0] in words(page_at(browsers["guest"], f"/lab/runs/{record['run']['id']}"))


def test_an_open_assignment_still_shuts_its_model(app):
    store = app.extensions["tutor"].assignments
    assert store.holds(None)
    for hold in store.holds(None):
        assert held_from(store, None).has_any(usual_lesson(store.pinned(hold.item)).parts)
