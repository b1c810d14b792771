"""A cache for typeset text. Visitors choose some of that text, so it is bounded by bytes and not by entries."""

import sys
import threading
from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from cachetools import LRUCache, cached

Options = ParamSpec("Options")
Text = TypeVar("Text", bound=str)
MAX_BYTES_EACH = 6_000_000
# For an entry's key, and its place in the cache.
_OVERHEAD_BYTES = 400


def text_cache(typeset: Callable[Concatenate[str, Options], Text]) -> Callable[Concatenate[str, Options], Text]:
    @cached(LRUCache(MAX_BYTES_EACH, getsizeof=lambda entry: entry[1]), lock=threading.Lock())
    def with_size(source: str, /, *args: Options.args, **kwargs: Options.kwargs) -> tuple[Text, int]:
        text = typeset(source, *args, **kwargs)
        return text, sys.getsizeof(source) + sys.getsizeof(text) + _OVERHEAD_BYTES

    @wraps(typeset)
    def from_cache(source: str, /, *args: Options.args, **kwargs: Options.kwargs) -> Text:
        return with_size(source, *args, **kwargs)[0]

    return from_cache
