"""A class sits an exam while connections are cut, requests are repeated, and the database is away at the due time."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.classes.people import Pupil
from tests.live.client import Client
from tutor.attempts.session import exam_steps
from tutor.classes.auto_submit import hand_in_overdue
from tutor.store.deadlines import GRACE
from tutor.store.late_answers import LateAnswerStore
from tutor.store.tables import now

STUDENTS = 6


class Candidate:
    """Saves each answer as the sheet's script does, over a bad network."""

    def __init__(self, server, pupil, seed):
        self.rng, self.sheet = random.Random(seed), pupil.start().request.path
        self.pupil, self.client = pupil, Client(server, pupil)
        self.right = {placed.index: pupil.right(placed.index + 1) for placed in exam_steps(pupil.lesson)}
        self.served = self.client.get(self.sheet).hidden_fields
        self.typed, self.unsaved, self.receipts, self.sent = {}, set(), {}, []

    def type(self, count):
        """Each wrong answer is a new one, so that an old request can be told from a new one."""
        for index in self.rng.sample(sorted(self.right), count):
            if self.typed.get(index) != self.right[index]:
                is_right = self.rng.random() < 0.7
                self.typed[index] = self.right[index] if is_right else str(self.rng.randint(10**6, 10**7))
                self.unsaved.add(index)
                self.save(index)

    def save(self, index):
        name, path = f"answer-{index}", f"{self.pupil.attempt}/steps/{index + 1}/draft"
        fields = {name: self.typed[index], f"served-{name}": self.served[f"served-{name}"]}
        reply = self.deliver(self.client.request("POST", path, receipt=self.receipts.get(index, ""), **fields))
        if reply.status == 503:
            self.receipts[index] = reply.headers["Receipt"]
            return
        assert reply.status == 200, reply.text
        self.served[f"served-{name}"] = reply.headers["Saved-Digest"]
        self.unsaved.remove(index)

    def deliver(self, request):
        while self.rng.random() < 0.4:
            # Half of the cuts are in the last few bytes, where a shorter answer would still be readable.
            self.client.send_part(request, len(request) - self.rng.randint(1, self.rng.choice((60, len(request) - 1))))
        if self.rng.random() < 0.3:
            self.client.send(request)  # Its reply is lost.
        reply = self.client.send(request)
        self.sent.append(request)
        return reply

    def repeat_an_old_request(self):
        self.client.send(self.rng.choice(self.sent))

    def hand_in(self, **more):
        texts = {f"answer-{index}": text for index, text in self.typed.items()}
        served = {f"served-{name}": self.served[f"served-{name}"] for name in texts}
        return self.deliver(self.client.request("POST", self.sheet, anyway="yes", **texts | served | more))

    def catch_up(self):
        for index in sorted(self.unsaved):
            self.save(index)

    @property
    def grade(self):
        return round(10 * sum(text == self.right[index] for index, text in self.typed.items()) / len(self.right), 2)


@pytest.mark.parametrize("seed, outlasts_grace", [(1, False), (2, True)])
def test_every_grade_is_that_of_what_was_typed_in_time(
    postgres, postgres_url, app, server, teacher, seed, outlasts_grace
):
    teacher.set("neuron", mode="exam", follow_cost=100)
    everyone = [Candidate(server, Pupil(app, teacher, f"s{n}"), f"{seed}/{n}") for n in range(STUDENTS)]
    early, last_moment, *others = everyone
    store = teacher.services.store

    def all_do(act, candidates):
        with ThreadPoolExecutor(STUDENTS) as pool:
            list(pool.map(act, candidates))

    for _ in range(2):
        all_do(lambda each: each.type(6), everyone)
        all_do(Candidate.repeat_an_old_request, everyone)
    assert early.hand_in().status == 303

    with postgres.down(postgres_url):
        all_do(lambda each: each.type(8), [last_moment, *others])
        receipt = last_moment.hand_in().headers["Receipt"]
        last_sent = now()
    assert all(each.unsaved for each in others)
    # Set afterwards, so that the outcome does not depend on the machine's speed.
    due_at = last_sent - GRACE if outlasts_grace else last_sent
    teacher.services.assignments.change(teacher.assignment_id, due_at=due_at)
    assert hand_in_overdue(store) == 0
    assert last_moment.hand_in(receipt=receipt).status == 303
    all_do(Candidate.catch_up, others)

    teacher.let_time_run_out()
    all_do(Candidate.repeat_an_old_request, everyone)
    for each in others:
        assert each.hand_in(**{f"answer-{index}": "77" for index in each.right}).status == 409
        assert len(LateAnswerStore(store.database).of(each.pupil.attempt_id)) == len(each.right)

    assert teacher.grades() == {each.pupil.username: each.grade for each in everyone}
    assert len({each.grade for each in everyone}) > 2
    for each in everyone:
        marked = {each.pupil.lesson.by_key[one.step].index: one.text for one in store.responses(each.pupil.attempt_id)}
        assert marked == each.typed
