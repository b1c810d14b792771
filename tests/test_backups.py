import itertools
import os
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner
from sqlalchemy import text

from tests.classes.people import CHAIN, Pupil, Teacher
from tests.lab.support import start, trained
from tests.server import Server, wait_for
from tests.studio.people import Instructor
from tests.visitor import Visitor
from tutor.cli.main import main
from tutor.store.installation import open_database
from tutor.store.schema import migrate, revision_of
from tutor.store.sqlite import SQLite
from tutor.store.tables import Base
from tutor.web import create_app


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def everything_in(app):
    with app.extensions["tutor"].store.database.reading() as session:
        rows = [sorted(map(repr, session.execute(table.select()))) for table in Base.metadata.sorted_tables]
        return rows, session.scalar(text("SELECT count(*) FROM runs WHERE report IS NULL"))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup.zip"


def test_a_backup_under_load_is_one_moment_and_restores(either_database, data_home, problems, file):
    enough, acknowledged = threading.Event(), {}

    def keep_answering(visitor):
        for number in itertools.count(100):
            visitor.get("/problems/neuron")
            attempt = visitor.path.split("/")[2]
            visitor.post(f"/attempts/{attempt}/steps/1", **{"answer-0": number})
            acknowledged[attempt, str(number)] = visitor
            if enough.is_set():
                return

    with Server(data_home, "--problems", problems, "--no-training") as server, ThreadPoolExecutor() as pool:
        answering = [pool.submit(keep_answering, Visitor(server.url)) for _ in range(3)]
        try:
            wait_for(lambda: len(acknowledged) >= 10 or any(each.done() for each in answering))
            before = dict(acknowledged)
            assert run("backup", file).exit_code == 0
            so_far = len(acknowledged)
            wait_for(lambda: len(acknowledged) > so_far + 3 or any(each.done() for each in answering))
        finally:
            enough.set()
        assert [each.result() for each in answering] == [None] * 3
    assert os.name == "nt" or file.stat().st_mode & 0o777 == 0o600
    assert run("restore", file, "--overwrite").exit_code == 0

    app = create_app(data_home, (problems,))
    store = app.extensions["tutor"].store
    kept = {(id, each.text) for id in {id for id, _ in acknowledged} for each in store.responses(id)}
    assert set(before) <= kept < set(acknowledged)
    for attempt, _ in before:
        # An answer and its draft are written together, to different tables.
        assert list(store.drafts(attempt).values()) == [store.responses(attempt)[-1].text]
    client, ((attempt, _), visitor) = app.test_client(), before.popitem()
    for cookie in visitor.cookies:
        client.set_cookie(cookie.name, cookie.value)
    assert client.get(f"/attempts/{attempt}").status_code == 200


def test_an_installation_moves_to_postgresql_and_back(app, student, problems, file, tmp_path, monkeypatch, request):
    teacher = Teacher(app)
    ada = Pupil(app, teacher, "ada")
    teacher.set(CHAIN)
    teacher.extend(ada)
    ada.start()
    ada.solve(1)
    teacher.post(f"/work/{ada.attempt_id}", step="value/f", percent=50)
    teacher.preview_regrade()
    student.open("neuron")
    student.respond(1, "σ")
    trained(app, student)
    start(student, seed="2")
    run("backup", file)

    request.getfixturevalue("postgres_url")
    assert run("restore", file).exit_code == 0
    moved = create_app(tmp_path / "unused", (problems,))
    assert everything_in(moved) == everything_in(app)
    Instructor(moved, "second")
    run("backup", file)

    monkeypatch.delenv("BACKPROP_TUTOR_DATABASE")
    monkeypatch.setenv("BACKPROP_TUTOR_HOME", str(tmp_path / "back"))
    assert run("restore", file).exit_code == 0
    assert everything_in(create_app(tmp_path / "back", ())) == everything_in(moved)


def test_work_is_overwritten_only_on_request(either_database, app, student, file):
    run("backup", file)
    attempt = student.open("neuron")
    refused = run("restore", file)
    assert refused.exit_code == 1 and "--overwrite" in refused.stderr
    assert student.get(attempt).status_code == 200
    assert run("restore", file, "--overwrite").exit_code == 0
    assert student.get(attempt).status_code == 404


def test_an_older_database_is_backed_up_as_it_is_and_migrated_when_restored(either_database, data_home, file, tmp_path):
    (tmp_path / "older").mkdir()
    older = SQLite(tmp_path / "older" / "tutor.sqlite")
    migrate(older, "0001")
    with older.writing() as session:
        session.execute(text("""INSERT INTO own_functions VALUES ('own', '{"a": "b"}', '2026-01-01 00:00:00')"""))
    (tmp_path / "older" / "secret-key").write_text("an older key")
    settings = {"BACKPROP_TUTOR_HOME": str(tmp_path / "older"), "BACKPROP_TUTOR_DATABASE": None}
    assert CliRunner(env=settings).invoke(main, ["backup", str(file)]).exit_code == 0
    with older.reading() as session:
        assert revision_of(session) == "0001"
    assert run("restore", file).exit_code == 0
    restored = create_app(data_home, ())
    assert restored.extensions["tutor"].store.own_function("own") == {"a": "b"}
    assert restored.secret_key == "an older key"


def test_a_damaged_foreign_or_newer_file_changes_nothing(app, student, file, tmp_path):
    def zipped(name, content):
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(name, content)
        return file.read_bytes()

    def refusal_of(content):
        file.write_bytes(content)
        result = run("restore", file, "--overwrite")
        assert result.exit_code == 1
        return result.stderr

    run("backup", file)
    attempt, sound = student.open("neuron"), file.read_bytes()
    with zipfile.ZipFile(file) as archive:
        newer = SQLite(archive.extract("tutor.sqlite", tmp_path))
    flipped = sound[:999] + bytes([sound[999] ^ 1]) + sound[1000:]
    foreign = zipped("notes.txt", "words"), zipped("tutor.sqlite", "words" * 99), zipped("tutor.sqlite", "")
    for content in (b"", b"words", sound[:-99], flipped, *foreign):
        assert "damaged, or is not a backup" in refusal_of(content)
    with newer.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    newer.engine.dispose()
    assert "newer release" in refusal_of(zipped("tutor.sqlite", (tmp_path / "tutor.sqlite").read_bytes()))
    assert student.get(attempt).status_code == 200


def test_a_backup_that_cannot_be_made_says_why_and_harms_nothing(data_home, file, monkeypatch):
    assert "nothing to back up" in run("backup", file).stderr
    open_database(data_home)
    assert "is not a backup" in run("backup", data_home / "tutor.sqlite").stderr
    assert "cannot be written" in run("backup", file / "no folder").stderr
    run("backup", file)
    earlier, neighbours = file.read_bytes(), set(file.parent.iterdir())

    def fill_the_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_the_disk)
    assert "No space left" in run("backup", file).stderr
    assert (file.read_bytes(), set(file.parent.iterdir())) == (earlier, neighbours)


@pytest.mark.parametrize("names", [["exam.yaml"], ["tutor.sqlite", "exam.yaml"], []])
def test_a_backup_replaces_an_earlier_backup_but_no_other_archive(app, file, names):
    assert [run("backup", file).exit_code for _ in range(2)] == [0, 0]
    with zipfile.ZipFile(file, "w") as archive:
        for name in names:
            archive.writestr(name, "title: An exam")
    before = file.read_bytes()
    assert "is not a backup" in run("backup", file).stderr
    assert file.read_bytes() == before
