"""`/health` fails when writes would."""

import sys

import pytest

from benchmarks.crowd import children_of
from tests.live.client import Client
from tests.postgres import name_in
from tests.server import wait_for


def wait_for_status(server, status):
    wait_for(lambda: Client(server).get("/health").status == status)


@pytest.mark.usefixtures("either_database")
def test_it_fails_while_the_database_is_locked(server, app):
    with app.extensions["tutor"].store.database.writing():
        wait_for_status(server, 503)
    wait_for_status(server, 200)


def test_it_fails_on_a_read_only_postgresql(postgres, postgres_url, server, student):
    with postgres.down(postgres_url):
        postgres.execute(f"ALTER DATABASE {name_in(postgres_url)} SET default_transaction_read_only = on")
    wait_for_status(server, 503)
    assert Client(server, student).get("/problems/neuron").status == 503


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux can limit another process's files.")
def test_it_fails_when_no_file_can_be_written(server):
    import resource

    for pid in children_of(server.process.pid):
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, 0))
    wait_for_status(server, 503)
