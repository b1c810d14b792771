"""The job queue, and the worker process that the server keeps beside it."""

import multiprocessing
import os
import secrets
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from pathlib import Path

from huey import SqliteHuey

from tutor.course.runs import Job
from tutor.settings import mnist_folder
from tutor.store.database import Database
from tutor.store.runs import RunStore
from tutor.store.work import WorkStore

OpenDatabase = Callable[[Path], Database]


class Jobs:
    """A task says only that there is work. Which run is next is settled when a worker is free, so that it is fair."""

    def __init__(self, home: Path, work: WorkStore, worker: str = "") -> None:
        home.mkdir(parents=True, exist_ok=True)
        self.huey = SqliteHuey("tutor", filename=str(home / "jobs.sqlite"), results=False, timeout=30)

        def train_waiting_runs() -> None:
            while run := RunStore(work.database).claim_next(worker):
                Job(work, run, mnist_folder(home)).perform()

        self.call_worker: Callable[[], object] = self.huey.task()(train_waiting_runs)


@contextmanager
def worker_running(home: Path, open_database: OpenDatabase) -> Iterator[None]:
    """Keep one worker alive. If it dies, its run is marked as interrupted, and another takes up the queue."""
    leaving = threading.Event()

    def start() -> BaseProcess:
        name = secrets.token_hex(8)
        process = multiprocessing.get_context("spawn").Process(target=_work, args=(home, open_database), name=name)
        process.start()
        return process

    def supervise(process: BaseProcess) -> None:
        while True:
            while process.is_alive() and not leaving.wait(0.2):
                pass
            process.kill()
            process.join()
            database = open_database(home)
            RunStore(database).interrupt(process.name)
            database.engine.dispose()
            if leaving.wait(1):
                return
            process = start()

    # The first is started from here, so that the server cannot fork while the thread is halfway through that.
    # It inherits a deaf ear for Ctrl+C, which is for the server to act on.
    usual = signal.signal(signal.SIGINT, signal.SIG_IGN)
    supervisor = threading.Thread(target=supervise, args=(start(),))
    signal.signal(signal.SIGINT, usual)
    supervisor.start()
    try:
        yield
    finally:
        leaving.set()
        supervisor.join()


def _work(home: Path, open_database: OpenDatabase) -> None:
    if sys.platform != "win32":
        os.nice(10)  # Lessons come first.
    threading.Thread(target=_end_with_server, daemon=True).start()
    jobs = Jobs(home, WorkStore(open_database(home)), multiprocessing.current_process().name)
    jobs.call_worker()  # The last worker may have died holding the only task.
    jobs.huey.create_consumer(workers=1, periodic=False, max_delay=0.3).run()
    os._exit(0)  # At once: a run that went on while Python shut down would be reported as a fault.


def _end_with_server() -> None:
    """For a server that is killed with no chance to tidy up."""
    server = multiprocessing.parent_process()
    assert server is not None
    # Its forked web workers hold open the pipe that `is_alive` watches, so the parent's id is watched too.
    while server.is_alive() and os.getppid() == server.pid:
        server.join(0.5)
    os._exit(1)
