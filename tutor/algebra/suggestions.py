"""The likely meaning of a misspelt name."""

import difflib
from collections.abc import Collection, Iterable

MAX_COMPARED_LENGTH = 100


def match_case(name: str, known: Collection[str]) -> str:
    """The known name that differs only in case, if there is just one. Case still tells grad/w from grad/W."""
    if name in known:
        return name
    alike = [each for each in known if each.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else name


def closest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """Empty if none is close."""
    return "".join(difflib.get_close_matches(name[:MAX_COMPARED_LENGTH], list(known), n=1, cutoff=cutoff))


def with_suggestion(message: str, meant: str, otherwise: str = "") -> str:
    return f"{message} Did you mean {meant}?" if meant else f"{message} {otherwise}".rstrip()
