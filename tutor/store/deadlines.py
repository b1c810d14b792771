"""The one rule for when work is late."""

from datetime import datetime, timedelta
from typing import Any

# Work is still taken for this long after it is due, so that a slow connection costs nothing.
GRACE = timedelta(seconds=30)


def has_passed(due_at: Any, moment: datetime) -> Any:
    """For a time, a bool. For a column, the same test as SQL."""
    return due_at <= moment - GRACE
