"""The real server, in a process of its own, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

ROOT = Path(__file__).parent.parent
COMMAND = (sys.executable, "-c", "from tutor.cli.main import main; main()")


def wait_for(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Server:
    def __init__(self, home, *flags, command=(sys.executable, str(ROOT / "app.py")), env=None):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*command, "--port", str(self.port), *map(str, flags)]
        self.env = {**os.environ, "PYTHONPATH": str(ROOT), "BACKPROP_TUTOR_HOME": str(home), **(env or {})}
        self.folder = Path(home).parent
        self.log = self.folder / f"server-{self.port}.log"

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, env=self.env, cwd=self.folder, stdout=log, stderr=log, start_new_session=True
            )
        deadline = time.monotonic() + 90
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                build_opener(ProxyHandler({})).open(f"{self.url}/health", timeout=30).close()
            except OSError:
                time.sleep(0.1)
            else:
                return self
        raise AssertionError(f"The server did not start:\n{self.log.read_text()}")

    def kill(self):
        """With no chance to tidy up, as in a power cut."""
        if hasattr(os, "killpg"):
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        else:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(self.process.pid)], check=False)
        self.process.wait()
        time.sleep(0.2)

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        self.kill()
