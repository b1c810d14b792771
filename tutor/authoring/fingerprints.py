"""A few letters on a printed sheet, by which `mark` can tell that it has built the same lesson again."""

import hashlib
import json

from tutor.lesson.answers import DesignAnswer
from tutor.lesson.lesson import Lesson

# With no digit or vowel, a spreadsheet cannot take it for a number or a date.
_LETTERS = "BCDFGHJKMNPQRSTVWXZ"
_LENGTH = 6


def fingerprint(lesson: Lesson) -> str:
    """Of the given numbers, the questions' keys and their answers. Wording, hints and points may change."""
    facts: dict[str, object] = {}
    for part in lesson.parts:
        for key, cell in part.worked.sheet.cells.items():
            if cell.given and cell.given.numbers:
                facts[f"given {part.full_key(key)}"] = [f"{float(number):.10g}" for number in cell.given.numbers]
        for step in part.steps:
            if step.answer and step.on_paper:
                facts[f"answer {part.full_key(step.key)}"] = step.answer.model(part.worked)
            if isinstance(step.answer, DesignAnswer):
                facts[f"design {part.id}"] = step.answer.input, step.answer.output, step.answer.using
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).digest()
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:_LENGTH])
