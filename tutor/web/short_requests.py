"""The short requests that a working student makes every second or so."""

import threading
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from tutor.web.context import services

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
# Past this, whoever has the turn is not being brief, and the next goes ahead beside them.
MAX_WAIT_SECONDS = 0.25
_turn = threading.Lock()


def short_request(view: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """They take turns within a process. Interleaved, each would hold the database's write lock while it waited for
    Python's, and a class would get a quarter fewer answers marked."""

    @wraps(view)
    def in_turn(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        has_turn = _turn.acquire(timeout=MAX_WAIT_SECONDS)
        try:
            with services().store.database.sharing_reads():
                return view(*args, **kwargs)
        finally:
            if has_turn:
                _turn.release()

    return in_turn
