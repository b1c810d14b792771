"""Child processes that are restarted when they die, and that end with their parent."""

import multiprocessing
import os
import secrets
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from typing import Any

# From SIGTERM to SIGKILL.
MAX_STOP_SECONDS = 5


@contextmanager
def supervised(
    targets: Sequence[Callable[[], None]],
    *,
    start_method: str | None = None,
    on_exit: Callable[[str], None] | None = None,
) -> Iterator[None]:
    """Keep a process running each of the `targets`. `on_exit` is given the name of each that ends."""
    leaving = threading.Event()
    context: Any = multiprocessing.get_context(start_method)

    def start(target: Callable[[], None]) -> BaseProcess:
        process: BaseProcess = context.Process(target=target, name=secrets.token_hex(8))
        process.start()
        return process

    def supervise(target: Callable[[], None], process: BaseProcess) -> None:
        while True:
            while process.is_alive() and not leaving.wait(0.2):
                pass
            process.terminate()
            process.join(MAX_STOP_SECONDS)
            process.kill()
            process.join()
            if on_exit:
                on_exit(process.name)
            if leaving.wait(1):
                return
            process = start(target)

    # The first children are started from this thread, and inherit that SIGINT is ignored. The parent handles Ctrl+C.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    supervisors = [threading.Thread(target=supervise, args=(target, start(target))) for target in targets]
    signal.signal(signal.SIGINT, handler)
    for supervisor in supervisors:
        supervisor.start()
    try:
        yield
    finally:
        leaving.set()
        for supervisor in supervisors:
            supervisor.join()


def end_with_parent() -> None:
    """For the children of a process that is killed with no chance to stop them."""
    parent, parent_id = multiprocessing.parent_process(), os.getppid()
    assert parent is not None

    def watch() -> None:
        # Forked siblings hold open the pipe that `is_alive` watches, so the parent's id is watched too.
        while parent.is_alive() and os.getppid() == parent_id:
            parent.join(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
