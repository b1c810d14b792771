"""The training worker. Its queue is the table of runs."""

import logging
import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from tutor.jobs.processes import end_with_parent, supervised
from tutor.jobs.runs import Job
from tutor.settings import mnist_folder, named_mnist_folder
from tutor.store.installation import find_database
from tutor.store.runs import RunStore
from tutor.store.work import WorkStore
from tutor.store.workers import WorkerStore
from tutor.training import idx

SECONDS_BETWEEN_LOOKS, SECONDS_BETWEEN_ANNOUNCEMENTS = 0.3, 5


class TrainingWorker:
    def __init__(self, name: str, home: Path, work: WorkStore) -> None:
        self.name, self.mnist_folder, self.work = name, mnist_folder(home), work

    def announce(self) -> None:
        """A folder that the worker was given is never added to. A run names whatever it lacks."""
        has_mnist = named_mnist_folder() is not None or idx.is_intact(self.mnist_folder)
        WorkerStore(self.work.database).announce(self.name, has_mnist=has_mnist)

    def train_waiting_runs(self) -> None:
        while run := RunStore(self.work.database).claim_next(self.name):
            Job(self.work, run, self.mnist_folder).perform()
            self.announce()


def worker_running(home: Path) -> AbstractContextManager[None]:
    """Keep one worker alive. If it dies, its run is marked as interrupted, and another takes up the queue."""
    return supervised([partial(_work, home)], start_method="spawn", on_exit=partial(_report_death, home))


def _report_death(home: Path, worker: str) -> None:
    database = find_database(home)
    # If the database is away, the worker's silence will say the same a little later.
    with suppress(DBAPIError):
        RunStore(database).interrupt(worker)
        WorkerStore(database).forget(worker)
    database.engine.dispose()


def _work(home: Path) -> None:
    if sys.platform != "win32":
        os.nice(10)  # Lessons come first.
    end_with_parent()
    worker = TrainingWorker(multiprocessing.current_process().name, home, WorkStore(find_database(home)))
    threading.Thread(target=_repeat, args=(worker.announce, SECONDS_BETWEEN_ANNOUNCEMENTS), daemon=True).start()
    _repeat(worker.train_waiting_runs, SECONDS_BETWEEN_LOOKS)


def _repeat(task: Callable[[], None], pause: float) -> None:
    was_failing = False
    while True:
        try:
            task()
            was_failing = False
        except DBAPIError as error:
            if not was_failing:
                logging.getLogger(__name__).warning("The training worker is waiting for the database: %s", error.orig)
            was_failing = True
        time.sleep(pause)
