"""A real PostgreSQL server for the tests, and fresh databases on it."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from tutor.store.postgresql import PostgreSQL
from tutor.store.schema import migrate

# The tests cut no power, so nothing need reach the disk.
QUICK = "-c fsync=off -c full_page_writes=off -c shared_buffers=32MB -c unix_socket_directories="


def find_programs():
    """Debian keeps them off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


@contextmanager
def throwaway_server(programs):
    """On loopback. The value is its URL."""
    with tempfile.TemporaryDirectory(prefix="tutor-postgres-") as folder:
        # It refuses to run as root.
        user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        if user:
            shutil.chown(folder, user)

        def run(program, *words):
            command = [programs / program, "-D", "data", *words]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        password = secrets.token_hex(8)
        Path(folder, "password").write_text(password)
        run("initdb", "--username=tutor", "--pwfile=password", "--auth=password", "-E", "UTF8", "--no-locale", "-N")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        run("pg_ctl", "start", "--log=log", "-o", f"-h 127.0.0.1 -p {port} {QUICK}")
        try:
            yield f"postgresql://tutor:{password}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


class Postgres:
    def __init__(self, url):
        self.url = url

    def execute(self, statement):
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(statement)

    @contextmanager
    def database(self, options=""):
        """The value is its URL."""
        name = f"tutor_test_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name} {options}")
        try:
            yield urlsplit(self.url)._replace(path=f"/{name}").geturl()
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    @contextmanager
    def template(self):
        """The name of a database with empty tables, which is quicker to copy than to make."""
        with self.database() as url:
            database = PostgreSQL(url)
            migrate(database)
            database.engine.dispose()
            yield name_in(url)

    @contextmanager
    def down(self, url):
        """To its clients this is a restart: their connections are cut, and new ones refused until it is over."""
        name = name_in(url)
        self.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        self.execute(f"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '{name}'")
        yield
        self.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")


def name_in(url):
    return urlsplit(url).path[1:]
