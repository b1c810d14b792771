"""Whose turn it is, and what becomes of a run whose worker dies."""

import multiprocessing
import os
import sys
from datetime import timedelta
from pathlib import Path

import pytest

from tests.lab.support import LINEAR
from tests.server import wait_for
from tutor.jobs.worker import worker_running
from tutor.store.installation import open_database
from tutor.store.runs import MAX_KEPT_EACH, QueueFull, Run, RunStore
from tutor.store.tables import now
from tutor.store.workers import WorkerStore

pytestmark = pytest.mark.usefixtures("either_database")


@pytest.fixture
def runs(data_home):
    return RunStore(open_database(data_home))


def add(runs, *ids, **fields):
    """A run's student is the first letter of its id."""
    for id in ids:
        runs.add(Run(id=id, student=id[0], fields=LINEAR | fields))


def finish_next(runs):
    run = runs.claim_next("worker")
    runs.report(run.id, status="finished")
    return run.id


def test_students_take_turns(runs):
    add(runs, "a1", "a2", "a3", "b1", "b2", "c1")
    assert [runs.ahead_of(id) for id in ("a1", "b1", "c1", "a2", "b2", "a3")] == [0, 1, 2, 3, 4, 5]
    assert [finish_next(runs) for _ in range(6)] == ["a1", "b1", "c1", "a2", "b2", "a3"]
    assert runs.claim_next("worker") is None


def test_whoever_arrives_during_a_run_goes_before_its_owners_next(runs):
    add(runs, "a1", "a2")
    running = runs.claim_next("worker")
    add(runs, "b1")
    runs.report(running.id, status="finished")
    add(runs, "c1")
    assert [finish_next(runs) for _ in range(3)] == ["b1", "a2", "c1"]


def test_one_student_cannot_fill_the_queue(runs):
    add(runs, "a1", "a2", "a3", "a3")
    with pytest.raises(QueueFull):
        add(runs, "a4")
    runs.ask_to_stop("a2")
    add(runs, "a4")
    assert [finish_next(runs) for _ in range(3)] == ["a1", "a3", "a4"]


def test_only_a_students_own_oldest_runs_are_dropped(runs):
    for id in ["b", *(f"a{n}" for n in range(MAX_KEPT_EACH + 2))]:
        add(runs, id)
        runs.ask_to_stop(id)
    assert [run.number for run in runs.runs("a")] == list(range(MAX_KEPT_EACH + 2, 2, -1))
    assert len(runs.runs("b")) == 1


def test_a_silent_run_is_interrupted_unless_its_worker_was_only_asleep(runs):
    add(runs, "a1")
    runs.report(runs.claim_next("worker").id, heard_at=now() - timedelta(minutes=1))
    assert runs.run("a1", "a").status == "interrupted"
    assert runs.report("a1") is False
    assert runs.run("a1", "a").status == "running"


def test_a_killed_worker_leaves_its_run_interrupted_and_is_replaced(runs, data_home):
    add(runs, "a1", epochs="100", batch="1")
    add(runs, "b1")
    with worker_running(data_home):
        wait_for(lambda: runs.run("a1", "a").epochs_done)
        [worker] = [each for each in multiprocessing.active_children() if each.name == runs.run("a1", "a").worker]
        worker.kill()
        wait_for(lambda: runs.run("b1", "b").status == "finished")
        assert runs.run("a1", "a").status == "interrupted"
        assert len(WorkerStore(runs.database).alive()) == 1
    assert multiprocessing.active_children() == []
    assert WorkerStore(runs.database).alive() == []


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux schedules threads in this way.")
def test_a_worker_computes_in_spare_time_but_reports_on_time(runs, data_home):
    add(runs, "a1", epochs="100", batch="1")
    with worker_running(data_home):
        wait_for(lambda: runs.run("a1", "a").epochs_done)
        [worker] = multiprocessing.active_children()
        threads = [int(path.name) for path in Path(f"/proc/{worker.pid}/task").iterdir()]
        assert os.SCHED_IDLE in map(os.sched_getscheduler, threads)
        assert os.sched_getscheduler(worker.pid) != os.SCHED_IDLE
