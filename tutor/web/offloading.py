"""Costly requests are answered by a child process, so that they take neither the web process's time nor its memory."""

import io
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from datetime import datetime
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any
from wsgiref.types import WSGIEnvironment

from flask import Flask, Response, request
from werkzeug.test import run_wsgi_app
from werkzeug.wsgi import wrap_file

from tutor.jobs.processes import end_with_parent

# A key of the WSGI environment. Where it is missing, as in the child itself, a costly request is answered in place.
CAN_OFFLOAD = "tutor.can_offload"
MAX_SECONDS = 300
# The child ends when it has been idle for this long, which gives its memory back.
IDLE_SECONDS = 120
_CHUNK_BYTES = 65_536
_FAILED = "This needed more time or memory than the server allows. Try something smaller.\n"


class Offload(BaseException):
    """Not an `Exception`, so that Flask lets it through to the request queue."""


def offload() -> None:
    """The request starts again in the child, so call this before it changes anything."""
    if request.environ.get(CAN_OFFLOAD):
        raise Offload


class Offloader:
    """One child, started on demand, which answers one request at a time."""

    def __init__(self, create_app: Callable[[], Flask]) -> None:
        self._create_app, self._lock = create_app, threading.Lock()
        self._child: tuple[BaseProcess, Connection] | None = None
        self._idle_timer: threading.Timer | None = None

    def answer(self, environ: WSGIEnvironment) -> Response:
        with self._lock:
            if self._idle_timer:
                self._idle_timer.cancel()
            try:
                return self._ask_child(environ)
            except (EOFError, OSError):
                self._stop()
                return Response(_FAILED, 503, mimetype="text/plain")
            finally:
                self._idle_timer = threading.Timer(IDLE_SECONDS, self._stop_when_free)
                self._idle_timer.daemon = True
                self._idle_timer.start()

    def _ask_child(self, environ: WSGIEnvironment) -> Response:
        if self._child is None or not self._child[0].is_alive():
            self._child = self._start()
        _, connection = self._child
        body: Any = environ["wsgi.input"]
        body.seek(0)
        plain = {key: value for key, value in environ.items() if isinstance(value, str | datetime)}
        connection.send((plain, body.read()))
        if not connection.poll(MAX_SECONDS):
            raise TimeoutError
        status, headers = connection.recv()
        # A large page or PDF passes through a file, and is never whole in this process's memory.
        file = tempfile.TemporaryFile()  # noqa: SIM115
        while chunk := connection.recv_bytes():
            file.write(chunk)
        file.seek(0)
        return Response(wrap_file(environ, file), status, headers, direct_passthrough=True)

    def _start(self) -> tuple[BaseProcess, Connection]:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=_answer_requests, args=(self._create_app, theirs), daemon=True)
        process.start()
        theirs.close()
        return process, ours

    def _stop_when_free(self) -> None:
        with self._lock:
            self._stop()

    def _stop(self) -> None:
        if self._child:
            process, connection = self._child
            process.kill()
            process.join()
            connection.close()
        self._child = None


def _answer_requests(create_app: Callable[[], Flask], connection: Connection) -> None:
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl+C.
    if sys.platform != "win32":
        os.nice(5)
    app = create_app()
    while True:
        environ, body = connection.recv()
        environ |= {"wsgi.input": io.BytesIO(body), "wsgi.errors": sys.stderr}
        chunks, status, headers = run_wsgi_app(app, environ, buffered=True)
        connection.send((status, list(headers)))
        content = io.BytesIO(b"".join(chunks))
        while chunk := content.read(_CHUNK_BYTES):
            connection.send_bytes(chunk)
        connection.send_bytes(b"")
