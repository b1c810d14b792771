"""The likely meaning of a misspelt name."""

import difflib
from collections.abc import Iterable

MAX_COMPARED_LENGTH = 100


def closest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Empty if none is close."""
    return "".join(difflib.get_close_matches(name[:MAX_COMPARED_LENGTH], list(known), n=1, cutoff=cutoff))


def with_suggestion(message: str, meant: str, otherwise: str = "") -> str:
    return f"{message} Did you mean {meant}?" if meant else f"{message} {otherwise}".rstrip()
