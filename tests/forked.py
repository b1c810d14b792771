"""The real server, forked from a process that has done its imports, which are most of a start."""

import multiprocessing
import os
import signal
import socket
from contextlib import suppress

from benchmarks.crowd import Browser, Dropped
from tests.server import wait_for
from tutor.cli.serve import serve


class ForkedServer:
    """Leaving it sends SIGKILL to all its processes. It can be entered again."""

    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload([__name__, "tutor.web.server"])
        self.process = context.Process(target=_serve, args=(self.port, dict(os.environ)))
        self.process.start()
        wait_for(self._answers)
        return self

    def _answers(self):
        assert self.process.is_alive()
        with suppress(Dropped):
            return Browser(self.port).get("/health")

    def __exit__(self, *error):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.join()
        wait_for(self.port_is_free)

    def port_is_free(self):
        with suppress(OSError), socket.create_server(("127.0.0.1", self.port)):
            return True


def _serve(port, environment):
    os.setsid()
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests themselves may be running under nohup.
    os.environ.clear()
    os.environ.update(environment)
    multiprocessing.set_start_method("fork", force=True)
    serve(["--port", str(port), "--no-training"])
