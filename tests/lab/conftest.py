import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.lab.support import publish_stand_in
from tutor.training import idx


@pytest.fixture(autouse=True)
def no_real_data(monkeypatch):
    """No test reads the user's own copy of MNIST, or can reach the real address."""
    monkeypatch.delenv("BACKPROP_TUTOR_MNIST", raising=False)
    monkeypatch.setattr(idx, "ADDRESS", "unset://")
    monkeypatch.setattr(idx, "RETRIES", 0)


@pytest.fixture
def idx_folder(tmp_path, monkeypatch):
    folder = tmp_path / "idx"
    folder.mkdir()
    for name, packed in publish_stand_in(monkeypatch).items():
        (folder / name).write_bytes(packed)
    return folder


@pytest.fixture
def mirror(no_real_data, idx_folder, monkeypatch):
    """Serves `idx_folder` on loopback. The value is the list of paths that were asked for."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *details):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=idx_folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setattr(idx, "ADDRESS", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield asked
        server.shutdown()
