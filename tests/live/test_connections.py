"""Requests that are cut off, slow or too many."""

import os
import signal
from contextlib import ExitStack

import pytest

from tests.classes.people import CHAIN
from tests.live.client import Client, answers
from tests.server import wait_for


def test_a_cut_off_hand_in_changes_nothing(server, teacher, ada):
    teacher.set(CHAIN, mode="exam")
    ada.start()
    client, sheet, typed = Client(server, ada), f"{ada.attempt}/sheet", answers("1.25", "2.25", "3.25")
    client.post(sheet, save="", **typed)
    whole = client.request("POST", sheet, anyway="yes", **typed)
    for missing in (1, 10, 30, 45):
        client.send_part(whole, len(whole) - missing)
    store = ada.services.store
    assert sorted(store.drafts(ada.attempt_id).values()) == list(typed.values())
    assert store.attempt(ada.attempt_id).handed_in_at is None


def test_a_cut_off_answer_is_not_marked(server, teacher, ada):
    teacher.set(CHAIN)
    ada.start()
    client = Client(server, ada)
    client.send_part(client.request("POST", f"{ada.attempt}/steps/1", **answers("3/3")), -len("%2F3"))
    assert ada.services.store.responses(ada.attempt_id) == []


def test_half_sent_requests_hold_up_nobody(server, student):
    client = Client(server, student)
    with ExitStack() as connections:
        for _ in range(300):
            connections.enter_context(client.begin(client.request("POST", "/own", model="f = w x")[:-5]))
        assert [client.get(path).status for path in ("/health", "/problems/neuron")] == [200, 200]


def test_one_visitors_backlog_is_not_served_before_anothers_request(server, student, teacher, ada):
    teacher.set(CHAIN)
    ada.start()
    guest, client = Client(server, student), Client(server, ada)
    client.get(ada.attempt)
    database = ada.services.store.database
    with ExitStack() as connections, database.writing():  # Each of the guest's requests waits for this lock.
        for _ in range(20):
            connections.enter_context(guest.begin(guest.request("GET", "/problems/neuron")))
        connection = client.begin(client.request("GET", ada.attempt))
        connection.settimeout(20)
        assert client.finish(connection).status == 200


@pytest.mark.parametrize("stop", ["SIGHUP", "SIGTERM", "SIGINT"])
def test_a_closed_terminal_stops_the_server_as_other_signals_do(server, stop):
    os.kill(server.process.pid, getattr(signal, stop))
    server.process.join(30)
    assert server.process.exitcode == 0
    wait_for(server.port_is_free)
