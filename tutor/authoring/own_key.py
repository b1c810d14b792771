"""Compare what the instructor says is right, or wrong, with what is computed."""

from collections.abc import Iterator

from tutor.authoring.document import Document, Message
from tutor.authoring.problem import Entry
from tutor.drawing.prose import to_text
from tutor.lesson.lesson import Lesson, Part
from tutor.lesson.marking import Marker
from tutor.lesson.marks import StudentWork


def key_errors(document: Document, entry: Entry, part: Part) -> Iterator[Message]:
    """The key is marked as a student's work would be, so a mistake in it is named, and followed through."""
    marker = Marker(Lesson("", "", (part,)))
    order = {key: position for position, key in enumerate(part.worked.sheet.cells)}

    def position(key: str) -> int:
        return order.get(getattr(part.answers.get(key), "cell", ""), len(order))

    for key in sorted(entry.spec.key, key=position):
        path = (*entry.path, "key", key)
        typed = document.typed(path)
        mark = marker.mark(part.full_key(key), typed)
        if key not in part.answers:
            yield document.message(path, to_text(mark.feedback).replace(part.full_key(""), ""))
        elif mark.verdict in ("invalid", "ungraded"):
            why = to_text(mark.feedback) if mark.verdict == "invalid" else "A written answer is never marked."
            yield document.message(path, f"Your key's {key} was not compared. {why}", warning=True)
        elif mark.verdict != "correct":
            cause = f" This looks like {' or '.join(mark.mistakes)}." if mark.mistakes else ""
            if mark.verdict == "follows":
                cause += " It follows from an earlier error in your key."
            computed = part.answers[key].model(part.worked)
            yield document.message(path, f"Your key has {typed[:200]} for {key}, but it is {computed[:200]}.{cause}")


def anticipated_errors(document: Document, entry: Entry, part: Part) -> Iterator[Message]:
    for step in part.steps:
        if step.answer:
            for foreseen in step.foreseen:
                assert step.answer is not None
                reading = step.answer.read_anticipated(foreseen.answer, part.worked)
                if step.answer.mark(reading, part.worked, StudentWork()).verdict == "correct":
                    text = f"“{foreseen.answer[:60]}” is right for {step.key}, so its feedback will never be shown."
                    yield document.message((*entry.path, "steps", step.key, "wrong"), text, warning=True)
