"""How an attempt or an assignment names its problem: `neuron`, or for the studio's, `p-abcdefghjk@3`."""

from typing import NamedTuple


class ProblemRef(NamedTuple):
    id: str
    # A revision's number, or "draft". None means the latest that is published.
    revision: str | None = None

    def __str__(self) -> str:
        return self.id if self.revision is None else f"{self.id}@{self.revision}"


def parse_ref(text: str) -> ProblemRef:
    id, at, revision = text.partition("@")
    return ProblemRef(id, revision if at else None)
