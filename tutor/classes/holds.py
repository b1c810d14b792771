"""What assignments keep from whom, until their solutions open."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from tutor.authoring.document import ProblemError
from tutor.authoring.library import Library
from tutor.authoring.problem import Problem
from tutor.classes.fingerprints import gives_away, layer_fingerprints, part_fingerprints
from tutor.classes.pinning import usual_lesson
from tutor.classes.signatures import MODEL, NETWORK, TEXT, Held, model_signature, model_signatures
from tutor.kinds.spec import Draw, SpecError
from tutor.layers.network import Network
from tutor.lesson.lesson import Lesson
from tutor.store.accounts import INSTRUCTOR, Account
from tutor.store.assignments import AssignmentStore, Hold, Pinned
from tutor.store.classes import STAFF
from tutor.store.references import parse_ref
from tutor.store.submissions import SubmissionStore


def held_from(store: AssignmentStore, account: Account | None) -> Held:
    """From everyone, since a student can sign out. Only staff, and instructors who are not in the class, are exempt."""
    is_instructor = account is not None and account.role == INSTRUCTOR
    exempt = (STAFF, None) if is_instructor else (STAFF,)
    holds = [hold for hold in current_holds(store, account.id if account else None) if hold.role not in exempt]
    upcoming = frozenset(hold.problem for hold in holds if not hold.has_opened)
    return Held([hold for hold in holds if hold.has_opened], upcoming, is_instructor)


def current_holds(store: AssignmentStore, account: int | None) -> list[Hold]:
    return [_upgraded(store, hold) for hold in store.holds(account)]


def _upgraded(store: AssignmentStore, hold: Hold) -> Hold:
    """Signatures with no prefix were made by an earlier rule. A migration cannot build lessons, so it is done here."""
    if all(signature.startswith((MODEL, NETWORK, TEXT)) for signature in hold.likenesses):
        return hold
    pinned, found = store.pinned(hold.item), []
    with suppress(ProblemError):
        found = sorted(model_signatures(usual_lesson(pinned)))
    store.set_likenesses(hold.item, pinned.version, found)
    return replace(hold, likenesses=found)


def lesson_shows_answers(store: SubmissionStore, held: Held, lesson: Lesson) -> bool:
    """Those of anyone's attempt at what is held."""
    shown = {fingerprint for part in lesson.parts for fingerprint in part_fingerprints(part)}
    return gives_away(shown, store.fingerprints([hold.item for hold in held.holds]))


def network_shows_answers(store: SubmissionStore, held: Held, network: Network) -> bool:
    items = [hold.item for hold in held.holds if any(signature.startswith(NETWORK) for signature in hold.likenesses)]
    return gives_away(layer_fingerprints(network), store.fingerprints(items))


def closed_with(pinned: Pinned, library: Library) -> list[str]:
    """The titles of the other public problems that have one of its models."""
    titles = []
    for id, entry in library.catalog().items():
        problem = entry.problem
        if problem is None or problem.assignments_only or id == parse_ref(pinned.source).id:
            continue
        if set(pinned.likenesses).intersection(_models(problem)):
            titles.append(problem.title)
    return titles


def _models(problem: Problem) -> Iterable[str]:
    """From the sheets alone, since whole lessons are slow to build."""
    for entry in problem.entries:
        with suppress(SpecError):
            if graph := entry.kind.work(entry.spec, Draw(folder=problem.folder)).graph:
                yield model_signature(graph)
