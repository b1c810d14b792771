"""Find the errors that earlier ones hide, by fixing each in a scratch copy and reading the file again.

A fix must never cause an error of its own. Where none is safe, the rest of that exercise goes unexamined.
"""

import pathlib
from dataclasses import dataclass, replace
from typing import Any

from tutor.authoring.building import build_lesson
from tutor.authoring.document import Document, Message, ProblemError, read_document
from tutor.authoring.problem import problem_from
from tutor.kinds import KINDS

MAX_ROUNDS = 12
# Nothing else in a file depends on these.
_DETAILS = ("text", "explanation", "precision", "view", "hints", "prompt", "label", "key", "form", "fixed")
# Without these there are other steps, so the keys that name steps go too.
_OUTLINE = ("update", "wrt", "stages", "detail", "entries", "gradients")
_NAMING_STEPS = ("ask", "steps", "entries", "gradients")
_EVERY_KEY = {"parts", *(key for kind in KINDS.values() for key in kind.schema.model_fields)}
# In place of a value that cannot be read. What is reported with both does not depend on the value.
_STAND_INS = (1.37, {"random": [0.1, 0.9], "shape": [7, 11]})


def all_errors(raw: bytes, folder: pathlib.Path | None = None) -> list[Message]:
    first = _Recovery(raw, folder, _STAND_INS[0])
    errors = first.errors()
    if first.stood_in:
        confirmed = _Recovery(raw, folder, _STAND_INS[1]).errors()
        errors = [error for error in errors if error in confirmed]
    return ProblemError(*errors).messages


@dataclass
class _Recovery:
    raw: bytes
    folder: pathlib.Path | None
    stand_in: object
    stood_in: bool = False

    def errors(self) -> list[Message]:
        try:
            document = read_document(self.raw)
        except ProblemError as error:
            return error.messages
        found, document = list(document.errors), replace(document, errors=())
        for _ in range(MAX_ROUNDS):
            try:
                build_lesson(replace(problem_from(document, "draft"), folder=self.folder))
            except ProblemError as error:
                found += error.messages
                if all(self._fix(document, message) for message in error.messages):
                    continue
            break
        return found

    def _fix(self, document: Document, message: Message) -> bool:
        data, path = document.data, message.path
        if not path:
            return False
        if path[0] != "parts" or len(path) < 2 or not isinstance(path[1], int):
            return self._fix_exercise(document, data, path, message)
        part = data["parts"][path[1]]
        if not isinstance(part, dict):
            return False
        if not (path[2:] and self._fix_exercise(document, part, path[2:], message)):
            data["parts"][path[1]] = {"id": f"unread {path[1]}", "kind": "question", "answer": 1}
        return True

    def _fix_exercise(self, document: Document, data: Any, path: tuple[Any, ...], message: Message) -> bool:
        key, inner = path[0], path[1:]
        if key == "kind" or (message.meant and not inner and message.meant in data):
            return False
        if message.meant and not inner and key in data:
            data[message.meant] = data.pop(key)
            document.respell(message.path, message.meant)
        elif key in ("title", "id"):
            data[key] = f"line {message.line}"
        elif key in ("steps", "names") and inner and isinstance(data.get(key), dict):
            data[key].pop(inner[0], None)
        elif key == "ask" and inner and isinstance(data.get(key), list):
            data[key][inner[0]] = "*"
        elif key in ("inputs", "parameters") and len(inner) == 1 and data[key][inner[0]] is not self.stand_in:
            data[key][inner[0]], self.stood_in = self.stand_in, True
        elif key in ("data", "reduce") and not inner and data.get("data") and data.get("reduce") != "sum":
            data["reduce"] = "sum"
        else:
            return self._drop(data, key, inner)
        return True

    @staticmethod
    def _drop(data: Any, key: str, inner: tuple[Any, ...]) -> bool:
        """Remove a key that the rest can do without. False if this is no such key."""
        if key in (*_DETAILS, "steps", "names"):
            data.pop(key, None)
        elif key in _OUTLINE:
            for dropped in (key, *_NAMING_STEPS):
                data.pop(dropped, None)
        elif not inner and key in data and key not in _EVERY_KEY and not isinstance(data[key], dict | list):
            del data[key]
        else:
            return False
        return True
