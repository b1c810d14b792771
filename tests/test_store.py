import math
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select

from tests.support import NEURON, lesson_of
from tutor.attempts.session import AttemptSession, start_attempt
from tutor.store.database import TooLargeToStore
from tutor.store.installation import Secret, open_database
from tutor.store.runs import Run, RunStore
from tutor.store.tables import Base, OwnFunction
from tutor.store.work import MAX_CACHED_BYTES

pytestmark = pytest.mark.usefixtures("either_database")


@pytest.fixture
def database(data_home):
    return open_database(data_home)


def test_the_migrations_make_the_tables_that_the_code_expects(app):
    with app.extensions["tutor"].store.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_answers_sent_at_once_are_all_kept_and_each_once(app):
    store, lesson = app.extensions["tutor"].store, lesson_of(NEURON)
    attempt = start_attempt(store, "someone", "neuron", lesson)
    texts = [str(n % 20) for n in range(60)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda text: AttemptSession(store, attempt).answer(lesson.steps[1], text, turn=0), texts))
    assert sorted(each.text for each in store.responses(attempt.id)) == sorted(set(texts))


@pytest.mark.parametrize("keys", [("", ""), ("", "a"), ("a", ""), ("a", "a"), ("a", "b")], ids=str)
def test_a_writer_waits_for_another_unless_they_name_different_things(database, data_home, either_database, keys):
    elsewhere, has_begun = open_database(data_home), threading.Event()

    def look_for_the_first():
        with elsewhere.writing(only=keys[1]) as session:
            has_begun.set()
            return session.get(Secret, "first") is not None

    side_by_side = keys == ("a", "b") and either_database == "postgresql"
    with ThreadPoolExecutor() as pool:
        with database.writing(only=keys[0]) as session:
            second = pool.submit(look_for_the_first)
            wait([second], timeout=20 if side_by_side else 0.1)
            assert has_begun.is_set() == side_by_side
            session.add(Secret(name="first", value=""))
        assert second.result() != side_by_side


def test_a_reader_sees_one_moment(database):
    count = select(func.count()).select_from(OwnFunction)
    with database.reading() as reader:
        assert reader.scalar(count) == 0
        with database.writing() as writer:
            writer.add(OwnFunction(id="new", fields={}))
        assert reader.scalar(count) == 0


def test_a_failed_writer_leaves_nothing_and_frees_the_turn(database):
    with pytest.raises(TooLargeToStore), database.writing() as session:
        session.add(Secret(name="half", value=""))
        session.flush()
        session.add(Run(id="run", student="someone", number=2**64, fields={}))
    with database.writing() as session:
        assert session.get(Secret, "half") is None


def test_numbers_that_json_lacks_are_stored(database):
    runs = RunStore(database)
    runs.add(Run(id="run", student="someone", fields={"layers": 'a "NaN" \\ Infinity \0'}))
    runs.report("run", history={"losses": [math.inf, -math.inf, math.nan], "note": 'a "NaN" \\'})
    run = runs.run("run", "someone")
    assert run.history["losses"][:2] == [math.inf, -math.inf] and not math.isfinite(run.history["losses"][2])
    assert (run.history["note"], run.fields["layers"]) == ('a "NaN" \\', 'a "NaN" \\ Infinity \0')


def test_a_nul_is_no_server_error(student):
    attempt = student.open("neuron")
    for path in ("/problems/a%00", f"{attempt}%00", "/lab?from=%00", "/lab/runs/%00", "/lab?attempt=%00&step=0"):
        assert student.get(path).status_code == 404
    assert student.post("/sign-in", username="a\0b", password="\0").status_code == 422
    assert student.respond(1, "1\0").status_code == 200


def test_a_value_too_large_for_the_database_is_refused(app, database, either_database):
    @app.get("/number/<int:number>")
    def number(number):
        with database.reading() as session:
            return str(session.scalar(select(Run.id).filter_by(number=number)))

    @app.get("/name")
    def name():
        with database.writing() as session:
            session.add(Secret(name=secrets.token_hex(9000), value=""))
        return ""

    codes = [app.test_client().get(path).status_code for path in (f"/number/{2**64}", f"/number/{2**40}", "/name")]
    assert codes == ([400, 200, 200] if either_database == "sqlite" else [400, 400, 400])


def test_the_lesson_cache_counts_bytes(app):
    def outer():
        vector = list(range(300))
        return lesson_of(f"title: T\nmodel: L = sum(outer(a, b))\ninputs: {{a: {vector}}}\nparameters: {{b: {vector}}}")

    store = app.extensions["tutor"].store
    small, large = store.keep_lesson(lesson_of(NEURON)), store.keep_lesson(outer())
    assert store.is_large(large) and not store.is_large(small)
    first = store.lesson(small)
    assert store.lesson(small) is first
    for n in range(MAX_CACHED_BYTES // (3 * 8 * 300**2)):
        store.lesson(store.keep_lesson(replace(outer(), title=str(n))))
    assert store.lesson(small) is not first
