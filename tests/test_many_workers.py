"""Real servers and workers, each in processes of its own."""

import os
import socket
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from tests.lab.support import LINEAR
from tests.server import COMMAND, ROOT, Server, wait_for
from tests.visitor import Visitor
from tutor.store.installation import open_database
from tutor.store.runs import Run
from tutor.store.workers import WorkerStore

pytestmark = pytest.mark.skipif(os.name == "nt", reason="It sends POSIX signals.")


@contextmanager
def worker_command(home):
    process = subprocess.Popen([*COMMAND, "worker"], cwd=ROOT, env=os.environ | {"BACKPROP_TUTOR_HOME": str(home)})
    try:
        yield
    finally:
        process.terminate()
        assert process.wait(60) == 0


def is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def test_two_servers_and_two_workers_share_one_postgresql(postgres, postgres_url, data_home, tmp_path):
    database, homes = open_database(data_home), [tmp_path / f"machine-{number}" for number in range(4)]

    def runs():
        with database.reading() as session:
            return session.query(Run).all()

    with database.writing() as session:
        session.connection().exec_driver_sql("""
            CREATE TABLE starts (run text);
            CREATE RULE note_starts AS ON UPDATE TO runs DO ALSO
                INSERT INTO starts SELECT new.id WHERE new.started_at IS DISTINCT FROM old.started_at
        """)
    with ExitStack() as running:
        one, other = (running.enter_context(Server(home, "--no-training")) for home in homes[:2])
        endless = {}
        for visitor in (Visitor(one.url), Visitor(one.url)):
            assert "No training worker" in visitor.post("/lab/runs", **LINEAR | {"epochs": 100, "batch": 1})
            endless[visitor] = visitor.path
            for server in (other, one):
                visitor.url = server.url
                visitor.post("/lab/runs", **LINEAR | {"seed": server.port})
        for home in homes[2:]:
            running.enter_context(worker_command(home))
        wait_for(lambda: sum(bool(run.epochs_done) for run in runs() if run.status == "running") == 2)
        with postgres.down(postgres_url):
            pass
        for owner, path in endless.items():
            owner.post(f"{path}/stop")
        wait_for(lambda: sorted(run.status for run in runs()) == ["finished"] * 4 + ["stopped"] * 2)
        visitor.url = other.url
        assert "Stopped after" in visitor.get(visitor.path)
    with database.reading() as session:
        started = session.connection().exec_driver_sql("SELECT run FROM starts").scalars().all()
    assert len(started) == len(set(started)) == 6
    assert len({run.worker for run in runs()}) == 2
    assert WorkerStore(database).alive() == []
    assert not any(home.exists() for home in homes)


def test_web_workers_free_the_port_when_their_parent_is_killed(data_home):
    with Server(data_home, "--workers", 2, "--no-training", env={"BACKPROP_TUTOR_URL": "https://tutor.test"}) as server:
        assert "https://tutor.test/welcome/" in server.log.read_text()
        assert not is_free(server.port)
        server.process.kill()
        wait_for(lambda: is_free(server.port))
