"""Lessons as versioned JSON. Work is stored against one of these, so a changed problem never changes a verdict."""

from pydantic import TypeAdapter

from tutor.lesson.lesson import Lesson

# Once a version is released, a change that old snapshots cannot be read under needs a new one, and a migration.
FORMAT = 1
_LESSONS = TypeAdapter(Lesson)


def freeze(lesson: Lesson) -> bytes:
    return _LESSONS.dump_json(lesson)


def thaw(snapshot: bytes, version: int) -> Lesson:
    if version != FORMAT:
        raise ValueError(f"This lesson was stored in format {version}, by a newer release.")
    # Otherwise a field that has been renamed would load without an error, and lose its values.
    return _LESSONS.validate_json(snapshot, extra="forbid")


def as_stored(lesson: Lesson) -> Lesson:
    """To compare with a stored one. Storing turns some tuples into lists, and the two are never equal."""
    return thaw(freeze(lesson), FORMAT)
