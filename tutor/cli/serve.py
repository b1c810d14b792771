"""`serve` and `worker`: the web app on a production server, and the training of the lab's networks."""

import gc
import ipaddress
import os
import signal
import socket
import sys
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tutor import settings
from tutor.cli import problems
from tutor.cli.installation import opened_database, plain_refusals

if TYPE_CHECKING:
    from flask import Flask

# Each keeps a few connections, and PostgreSQL allows 100 in all unless it is told otherwise.
MOST_USUAL_WORKERS = 8
_mnist_option = click.option(
    "--data", "mnist", type=problems.FOLDER, help="A folder of MNIST's IDX files, in place of a download."
)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Use 0.0.0.0 to let other machines connect.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--problems", "folder", type=problems.FOLDER, help="Offer the problem files in this folder too.")
@_mnist_option
@click.option(
    "--workers",
    type=click.IntRange(1, 64),
    help=f"Web processes. Default: one if only this machine can connect, or else two a core, to {MOST_USUAL_WORKERS}.",
)
@click.option("--no-training", is_flag=True, help="Leave the lab's runs to `worker` commands.")
def serve(
    host: str, port: int, folder: Path | None, mnist: Path | None, workers: int | None, no_training: bool
) -> None:
    """Start the web app, and a worker that trains the lab's networks."""
    # The other commands start faster without the web stack.
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    from tutor.course.jobs import worker_running
    from tutor.web.accounts import first_run_notice

    _pass_on(settings.PROBLEMS_VARIABLE, folder)
    _pass_on(settings.MNIST_VARIABLE, mnist)
    with plain_refusals():
        public_url, proxies = settings.public_url(), settings.trusted_proxies()
    address = _free_address(host, port)
    url = public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"
    with opened_database() as database:
        invitation = first_run_notice(settings.data_home(), url)
    is_shared = bool(public_url or proxies) or not ipaddress.ip_address(address).is_loopback
    server = Granian(
        f"{__name__}:app_of_one_worker",
        factory=True,
        interface=Interfaces.WSGI,
        address=address,
        port=port,
        workers=workers or usual_workers(is_shared),
        blocking_threads=4,
        backpressure=1024,
        log_level=LogLevels.warning,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
    )
    greeting = f"Backprop Tutor is at {url}/\nIts data is in {database.name}. Press Ctrl+C to stop.\n{invitation}"
    server.on_startup(lambda: click.echo(greeting, nl=False))
    with nullcontext() if no_training else worker_running(settings.data_home()):
        server.serve()


@click.command()
@_mnist_option
def worker(mnist: Path | None) -> None:
    """Train the lab's networks, one at a time, and serve no pages."""
    from tutor.course.jobs import worker_running

    _pass_on(settings.MNIST_VARIABLE, mnist)
    with opened_database() as database:
        click.echo(f"Training the runs that wait in {database.name}. Press Ctrl+C to stop.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), worker_running(settings.data_home()):
        while True:
            time.sleep(60)


def app_of_one_worker() -> "Flask":
    from tutor.course.clerk import start_clerk
    from tutor.course.jobs import end_with_parent
    from tutor.web import create_app

    end_with_parent()
    app = create_app()
    # A class's lessons are millions of long-lived objects. At the usual rate, looking through them causes long pauses.
    gc.freeze()
    gc.set_threshold(20_000, 20, 100)
    start_clerk(app.extensions["tutor"].store)
    return app


def _pass_on(variable: str, folder: Path | None) -> None:
    if folder:
        os.environ[variable] = str(folder.resolve())


def usual_workers(is_shared: bool) -> int:
    """One student needs only one, and Granian runs no more on Windows.

    A connection stays with its process, so with one a core, the busier process would fall behind beside an idle core.
    """
    if not is_shared or sys.platform == "win32":
        return 1
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(2 * cores, MOST_USUAL_WORKERS)


def _free_address(host: str, port: int) -> str:
    """Granian would share a port with a server that is already running, and split the visitors between them."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, socket.AF_INET6 if ":" in host else socket.AF_INET)[0]
        socket.create_server((str(address[0]), port), family=family).close()
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.") from None
    return str(address[0])
