"""One visitor sends costly requests to a single web process, while a student answers beside them. For Linux.

For each case it prints the student's longest wait for a verdict, and the most memory that the web process has held
so far.
"""

import re
import socket
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import click
from crowd import TEACHER, Browser, Server, children_of, make_class, seat, set_work

from tutor.resources import PROBLEMS
from tutor.store.accounts import AccountStore
from tutor.store.authored import AuthoredStore
from tutor.store.installation import open_database
from tutor.store.work import WorkStore


class Visitor:
    def __init__(self, port: int, store: WorkStore, scale: int) -> None:
        self.port, self.store, self.scale = port, store, scale

    def guest(self) -> Browser:
        browser = Browser(self.port)
        browser.token = re.findall(r'name="csrf_token" value="([^"]+)"', browser.get("/own"))[0]
        return browser

    def work_through(self, model: str, inputs: str, parameters: str) -> None:
        """Make the lesson, answer, watch it solved, and ask for an exam sheet and for new numbers."""
        browser = self.guest()
        browser.post("/own", model=model, inputs=inputs, parameters=parameters, rate="0.1")
        attempt = browser.path
        browser.post(f"{attempt}/steps/1", **{"answer-0": "1"})
        for step in (1, 3, 10_000):
            browser.get(f"{attempt}/watch?step={step}")
        browser.get("/")
        browser.post(f"{attempt}/again", mode="exam")
        browser.post(f"{attempt}/again", numbers="new")

    def half_sent(self) -> None:
        with ExitStack() as connections:
            for _ in range(50 * self.scale):
                connection = connections.enter_context(socket.create_connection(("127.0.0.1", self.port)))
                connection.sendall(b"POST /own HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\nmodel=")
            time.sleep(3)

    def recurrence(self) -> None:
        for lines in (20, 40, 70, 120):
            model = "\n".join(f"h{n + 1} = tanh(w*h{n} + u*x)" for n in range(lines))
            self.work_through(model, "x = 0.5, h0 = 0.1", "w = 0.9, u = 0.4")

    def outer(self) -> None:
        for n in range(3 * self.scale):
            vector = [(n + 7 * at) % 100 / 100 for at in range(300)]
            self.work_through("M = outer(a, b)\nL = sum(tanh(M))", f"a = {vector}", f"b = {vector}")

    def attempts(self) -> None:
        browser = self.guest()
        browser.get("/problems/simple-rnn")
        for _ in range(1000 * self.scale):
            browser.post(f"{browser.path}/again", numbers="new")

    def long_answers(self) -> None:
        browser = self.guest()
        browser.get("/problems/sigmoid-slope")
        draft = f"{browser.path}/steps/1/draft"
        for n in range(2000 * self.scale):
            browser.post(draft, **{"answer-0": " + ".join(f"exp(u/{n + term})" for term in range(1, 60))})

    def flood(self) -> None:
        def send(_: int) -> None:
            self.guest().get("/problems/simple-rnn")

        with ThreadPoolExecutor(100) as pool:
            list(pool.map(send, range(200 * self.scale)))

    def pdf_keys(self) -> None:
        owner = AccountStore(self.store.database).named(TEACHER)
        assert owner is not None
        text = next(PROBLEMS.rglob("*sigmoid-chain.yaml")).read_text(encoding="utf-8")
        problem = AuthoredStore(self.store.database).create(owner, "Keys", text)
        Browser(self.port).sign_in(TEACHER).post(f"/studio/{problem.id}/paper", file="key.pdf", count=45, fresh="")


CASES: dict[str, Callable[[Visitor], None]] = {
    "half-sent": Visitor.half_sent,
    "recurrence": Visitor.recurrence,
    "outer": Visitor.outer,
    "attempts": Visitor.attempts,
    "long-answers": Visitor.long_answers,
    "flood": Visitor.flood,
    "pdf-keys": Visitor.pdf_keys,
}


def peak_megabytes(pid: int) -> int:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024


@click.command(help=__doc__)
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--scale", default=1, show_default=True, help="Multiplies the number of connections, lessons and guests.")
def main(cases: tuple[str, ...], scale: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        store = WorkStore(open_database(Path(folder)))
        classroom, accounts = make_class(store, len(CASES))
        assignment = set_work(store, classroom, "Homework", ["sigmoid-chain"])
        with Server(Path(folder), "--workers", "1", "--no-training") as server, ThreadPoolExecutor(1) as pool:
            for name, account in zip(cases or CASES, accounts, strict=False):
                student = seat(store, server.port, assignment, account)
                student.catch_up(store, 1)
                began, waits = time.monotonic(), []
                answer = student.think(error_rate=1)
                student.send(answer)
                visit = pool.submit(CASES[name], Visitor(server.port, store, scale))
                while not visit.done():
                    sent = time.monotonic()
                    student.send(answer)
                    waits.append(time.monotonic() - sent)
                    time.sleep(0.1)
                visit.result()
                peak, took = max(map(peak_megabytes, children_of(server.process.pid))), time.monotonic() - began
                print(f"{name} ({took:.0f} s): longest of {len(waits)} waits {max(waits):.2f} s, {peak} MB", flush=True)
        store.database.engine.dispose()


if __name__ == "__main__":
    main()
