"""A problem file, checked against the schemas of its kinds."""

import difflib
import pathlib
from dataclasses import dataclass
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from tutor.authoring.document import Document, Message, ProblemError, read_document
from tutor.kinds import KINDS
from tutor.kinds.spec import Exercise, Id, Kind, Path, Prose, SpecError, Strict

MOST_PARTS = 30
Model = TypeVar("Model", bound=BaseModel)
# What people write for a key, where its spelling is no guide.
_MEANT = {
    "lr": "rate",
    "learning_rate": "rate",
    "weights": "parameters",
    "params": "parameters",
    "equations": "model",
    "optimizer": "update",
    "optimiser": "update",
    "name": "title",
    "description": "text",
}


class _Parts(Strict):
    title: str
    id: Id | None = None
    text: Prose = ""
    explanation: Prose = ""
    parts: list[dict[str, Any]]


@dataclass(frozen=True)
class Entry:
    """One exercise of a file."""

    path: Path
    kind: Kind
    spec: Exercise


@dataclass(frozen=True)
class Problem:
    id: str
    title: str
    text: str
    explanation: str
    entries: tuple[Entry, ...]
    document: Document
    folder: pathlib.Path | None = None

    def located(self, entry: Entry, error: SpecError, warning: bool = False) -> list[Message]:
        return [
            Message(self.document.line((*entry.path, *fault.path), fault.line), fault.message, warning)
            for fault in error.faults
        ]


def read_problem(raw: bytes, default_id: str) -> Problem:
    """Raises `ProblemError` with every fault of spelling and type. Faults of meaning show when a lesson is built."""
    document = read_document(raw)
    data = document.data
    if not isinstance(data, dict):
        raise ProblemError(Message(1, "A problem is a set of keys, starting with title: and model:."))
    messages: list[Message] = []
    if not str(data.get("title") or "").strip():
        messages.append(Message(document.line(("title",)), "The problem needs a title."))
    head: Exercise | _Parts | None
    if "parts" in data:
        head = _validated(_Parts, {"title": "", **data}, (), document, messages)
        parts = head.parts if head else []
        if head and not 0 < len(parts) <= MOST_PARTS:
            messages.append(Message(document.line(("parts",)), f"There must be 1 to {MOST_PARTS} parts."))
        entries = [_entry(part, ("parts", n), document, messages) for n, part in enumerate(parts[:MOST_PARTS])]
        ids = [part.get("id") for part in parts]
        for n, part_id in enumerate(ids):
            if part_id is None or part_id in ids[:n]:
                messages.append(Message(document.line(("parts", n, "id")), "Each part needs an id of its own."))
    else:
        entries = [_entry(data, (), document, messages)]
        head = entries[0].spec if entries[0] else None
    if messages or head is None:
        raise ProblemError(*messages)
    return Problem(
        head.id or default_id, head.title, head.text, head.explanation, tuple(filter(None, entries)), document
    )


def _entry(data: dict[str, Any], path: Path, document: Document, messages: list[Message]) -> Entry | None:
    name = str(data.get("kind", "backprop")).lower()
    if name not in KINDS:
        messages.append(Message(document.line((*path, "kind")), _unknown(name, list(KINDS), "kind")))
        return None
    spec = _validated(KINDS[name].schema, data, path, document, messages)
    return Entry(path, KINDS[name], spec) if spec else None


def _validated(
    schema: type[Model], data: dict[str, Any], path: Path, document: Document, messages: list[Message]
) -> Model | None:
    try:
        # A key with nothing after it is a key left out.
        known = {key: value for key, value in data.items() if value is not None or key not in schema.model_fields}
        return schema.model_validate(known)
    except ValidationError as error:
        messages += [Message(document.line((*path, *each["loc"])), _worded(each, schema)) for each in error.errors()]
        return None


def _worded(error: ErrorDetails, schema: type[BaseModel]) -> str:
    names = [str(part) for part in error["loc"] if isinstance(part, str) and part != "[key]"]
    name = names[-1] if names else "This"
    if error["type"] == "extra_forbidden":
        return _unknown(name, _keys_at(schema, names[:-1]), "key")
    if error["type"] == "missing":
        return f"The key {name} is missing." if isinstance(error["loc"][-1], str) else f"{name} needs more entries."
    if error["type"] == "value_error":
        about_a_value = names and error["loc"][-1] != "[key]"
        return f"{name}: " * bool(about_a_value) + error["msg"].removeprefix("Value error, ")
    wanted = {
        "dict_type": "should be names with values, as in {x: 1, y: 2}",
        "model_type": "should be keys with values, as in {key: value}",
        "list_type": "should be a list, as in [a, b]",
        "string_type": "should be text",
        "int_type": "should be a whole number",
        "string_pattern_mismatch": "should be up to 80 letters, digits, dots and hyphens",
    }.get(error["type"], "should " + error["msg"].partition(" should ")[2].replace(" after validation", ""))
    return (
        f"{name} {wanted}"
        + " (the limit)" * (error["type"] in ("too_long", "less_than_equal", "string_too_long"))
        + "."
    )


def _keys_at(schema: type[BaseModel], names: list[str]) -> list[str]:
    for name in names:
        annotation = schema.model_fields[name].annotation if name in schema.model_fields else None
        inner = [
            each
            for each in (annotation, *get_args(annotation))
            if isinstance(each, type) and issubclass(each, BaseModel)
        ]
        schema = inner[0] if inner else schema
    return list(schema.model_fields)


def _unknown(name: str, known: list[str], noun: str) -> str:
    near = [_MEANT[name]] if _MEANT.get(name) in known else difflib.get_close_matches(name[:40].lower(), known, n=1)
    advice = f"Did you mean {near[0]}?" if near else f"The {noun}s here are {', '.join(known)}."
    return f"“{name[:40]}” is not a {noun}. {advice}"
