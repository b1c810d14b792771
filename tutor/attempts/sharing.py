"""Who may open a problem from the studio.

ID names its latest published revision, which others may open once it is shared. ID@3 names a revision, and ID@draft
the draft, which only the owner may open.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from tutor.authoring.document import ProblemError
from tutor.authoring.library import CatalogEntry
from tutor.authoring.problem import Problem, read_problem
from tutor.store.accounts import Account
from tutor.store.authored import PRIVATE, AuthoredStore
from tutor.store.references import parse_ref

DRAFT = "draft"


def may_open(store: AuthoredStore, name: str, account: Account | None) -> bool:
    authored = store.get(parse_ref(name).id)
    if authored is None:
        return False
    is_owner = account is not None and account.id == authored.owner
    return is_owner or (name == authored.id and authored.sharing != PRIVATE)


def open_authored(store: AuthoredStore, name: str, account: Account | None) -> Problem | None:
    """None alike for what does not exist and what may not be seen. Raises `ProblemError` for a faulty draft."""
    if not may_open(store, name, account):
        return None
    id, which = parse_ref(name)
    if which == DRAFT:
        draft = store.get(id)
        return problem_named(name, draft.text) if draft else None
    if which is not None and not (which.isdecimal() and len(which) < 10):
        return None
    revision = store.revision(id, int(which)) if which else store.current(id)
    return problem_named(name, revision.text) if revision else None


@lru_cache(maxsize=128)
def problem_named(name: str, text: str) -> Problem:
    """The file's own id is ignored, so that it cannot pass for another problem. It has no folder, and reads no file."""
    return replace(read_problem(text.encode(), name), id=name)


def listed_problems(store: AuthoredStore) -> Iterator[CatalogEntry]:
    for revision in store.listed():
        try:
            yield CatalogEntry(Path(revision.problem), problem_named(revision.problem, revision.text))
        except ProblemError as error:  # A later release may refuse what an earlier one published.
            yield CatalogEntry(Path(revision.problem), None, error)
