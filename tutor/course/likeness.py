"""Tell that a lesson would give away an assigned one: it is the same problem, a copy, or the same model retyped."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tutor.algebra.expressions import Call, Expr, Ref
from tutor.engine.graph import Graph, node_of
from tutor.lesson.lesson import Lesson, Part
from tutor.store.accounts import INSTRUCTOR, Account
from tutor.store.assignments import AssignmentStore, Hold
from tutor.store.classes import STAFF


@dataclass(frozen=True)
class Held:
    """What is kept from one person while it is assigned."""

    problems: frozenset[str] = frozenset()
    likenesses: frozenset[str] = frozenset()

    def has_problem(self, name: str) -> bool:
        return name.partition("@")[0] in self.problems

    def covers(self, problem: str, lesson: Lesson) -> bool:
        return self.has_problem(problem) or self.has_any(lesson.parts)

    def has_any(self, parts: Iterable[Part]) -> bool:
        return bool(self.likenesses) and any(_likeness(part) in self.likenesses for part in parts)


NOTHING_HELD = Held()


def held_from(store: AssignmentStore, account: Account | None) -> Held:
    """From everyone, since a student can sign out. Only staff, and instructors who are not in the class, are exempt."""
    exempt = (STAFF, None) if account and account.role == INSTRUCTOR else (STAFF,)
    return held_by([hold for hold in store.holds(account.id if account else None) if hold.role not in exempt])


def held_by(holds: Sequence[Hold]) -> Held:
    return Held(
        frozenset(hold.source.partition("@")[0] for hold in holds),
        frozenset(likeness for hold in holds for likeness in hold.likenesses),
    )


def likenesses(lesson: Lesson) -> set[str]:
    return set(map(_likeness, lesson.parts))


def _likeness(part: Part) -> str:
    """For a model, its gates and wires, whatever the names and numbers. For anything else, its words and workings."""
    if part.worked.graph:
        return _structure(part.worked.graph)
    return _digest(part.text, [(step.prompt, sorted(step.working.splitlines())) for step in part.steps])


def _structure(graph: Graph) -> str:
    gates = graph.single_gates
    found: dict[str, str] = {}

    def of(expr: Expr) -> str:
        if isinstance(expr, Ref):
            name = node_of(expr) or ""
            return found.get(name) or _digest("leaf", len(graph.nodes[name].shape) if name in graph.nodes else 0)
        if not isinstance(expr, Call):
            return _digest(expr.value)
        args = [of(arg) for arg in expr.args]
        return _digest(expr.op, expr.options, sorted(args) if expr.op in ("add", "mul") else args)

    for node in gates:
        assert node.gate is not None
        found[node.name] = of(node.gate)
    return _digest(found.get(graph.output), len(gates))


def _digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode()).hexdigest()[:16]
