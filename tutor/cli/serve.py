"""`serve`: the web app, on a production server."""

import os
import socket
from pathlib import Path

import click

from tutor.cli import problems
from tutor.settings import MNIST_VARIABLE, PROBLEMS_VARIABLE, data_home


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Use 0.0.0.0 to let other machines connect.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535))
@click.option("--problems", "folder", type=problems.FOLDER, help="Offer the problem files in this folder too.")
@click.option("--data", "mnist", type=problems.FOLDER, help="A folder of MNIST's IDX files, in place of a download.")
def serve(host: str, port: int, folder: Path | None, mnist: Path | None) -> None:
    """Start the web app, and the worker that trains the lab's networks."""
    # The other commands start faster without the web stack.
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    from tutor.course.jobs import worker_running
    from tutor.store.database import UnusableDatabase
    from tutor.store.installation import open_database
    from tutor.web.accounts import first_run_notice

    if folder:
        os.environ[PROBLEMS_VARIABLE] = str(folder.resolve())
    if mnist:
        os.environ[MNIST_VARIABLE] = str(mnist.resolve())
    address = _free_address(host, port)
    try:
        open_database(data_home()).engine.dispose()
    except UnusableDatabase as error:
        raise click.ClickException(str(error)) from None
    server = Granian(
        "tutor.web:create_app",
        factory=True,
        interface=Interfaces.WSGI,
        address=address,
        port=port,
        blocking_threads=4,
        backpressure=1024,
        log_level=LogLevels.warning,
        respawn_failed_workers=True,
        workers_kill_timeout=5,
    )
    shown = f"[{host}]" if ":" in host else host
    server.on_startup(
        lambda: click.echo(
            f"Backprop Tutor is at http://{shown}:{port}/\nIts data is in {data_home()}. Press Ctrl+C to stop."
        )
    )
    server.on_startup(lambda: click.echo(first_run_notice(data_home(), f"http://{shown}:{port}"), nl=False))
    with worker_running(data_home(), open_database):
        server.serve()


def _free_address(host: str, port: int) -> str:
    """Granian would share a port with a server that is already running, and split the visitors between them."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, socket.AF_INET6 if ":" in host else socket.AF_INET)[0]
        socket.create_server((str(address[0]), port), family=family).close()
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.") from None
    return str(address[0])
