"""Costly requests leave the web process. `benchmarks/heavy_visitor.py` measures what that gains."""

import os
import select
import signal
import sys
from pathlib import Path

import pytest

from benchmarks.crowd import children_of
from tests.classes.people import CHAIN
from tests.live.client import Client, answers
from tests.server import wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The processes are found in /proc.")
VECTOR = list(range(300))
OUTER = {"model": "L = sum(outer(a, b))", "inputs": f"a = {VECTOR}", "parameters": f"b = {VECTOR}"}


def child_of(server):
    (web,) = children_of(server.process.pid)
    (child,) = (pid for pid in children_of(web) if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes())
    return child


def test_answers_are_marked_while_costly_requests_are_stuck_and_those_recover(server, student, teacher, ada):
    teacher.set(CHAIN)
    ada.start()
    guest, staff, client = Client(server, student), Client(server, teacher), Client(server, ada)
    assert guest.post("/own", **OUTER).status == 200
    child = child_of(server)
    os.kill(child, signal.SIGSTOP)
    stuck = [
        guest.begin(guest.request("GET", guest.path)),
        staff.begin(staff.request("POST", f"{teacher.editor}/paper", file="key.pdf")),
    ]
    assert "Right" in client.post(f"{ada.attempt}/steps/1", **answers(ada.right(1))).text
    assert client.get("/problems/chain-rule").status == 200
    assert select.select(stuck, [], [], 0.5)[0] == []
    os.kill(child, signal.SIGKILL)
    assert sorted(guest.finish(connection).status for connection in stuck) == [200, 503]
    assert staff.post(f"{teacher.editor}/paper", file="key.pdf").text.startswith("%PDF")

    child = child_of(server)
    os.kill(server.process.pid, signal.SIGTERM)
    wait_for(lambda: not Path(f"/proc/{child}").exists())
