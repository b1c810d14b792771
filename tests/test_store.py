from concurrent.futures import ThreadPoolExecutor

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.support import NEURON, lesson_of
from tutor.course.attempts import Sitting, start_attempt
from tutor.store.tables import Base


def test_the_migrations_make_the_tables_that_the_code_expects(app):
    with app.extensions["tutor"].store.database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Base.metadata) == []


def test_answers_sent_at_once_are_all_kept_and_each_once(app):
    store, lesson = app.extensions["tutor"].store, lesson_of(NEURON)
    attempt = start_attempt(store, "someone", "neuron", lesson)
    texts = [str(n % 20) for n in range(60)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda text: Sitting(store, attempt).answer(lesson.steps[1], text, turn=0), texts))
    assert sorted(each.text for each in store.responses(attempt.id)) == sorted(set(texts))
