"""An answer's form fields, as the one text that is stored and marked, and back again."""

from collections.abc import Iterable

from werkzeug.datastructures import MultiDict

from tutor.attempts.session import MAX_KEPT_LENGTH
from tutor.lesson.lesson import PlacedStep
from tutor.store.work import Edit


def field_name(placed: PlacedStep) -> str:
    return f"answer-{placed.index}"


def posted_edits(steps: Iterable[PlacedStep], form: MultiDict[str, str]) -> dict[str, Edit]:
    """A question that the form leaves out has none. Boxes with no tick send only their `served-` field."""
    edits = {}
    for placed in steps:
        base = form.get(f"served-{field_name(placed)}")
        if base is not None or field_name(placed) in form:
            edits[placed.key] = Edit(posted_text(placed, form)[:MAX_KEPT_LENGTH], base)
    return edits


def posted_text(placed: PlacedStep, form: MultiDict[str, str]) -> str:
    answer, worked = placed.step.answer, placed.part.worked
    # A text box sends its line ends one way from a form, and another way from a script.
    values = [value.replace("\0", "").replace("\r\n", "\n") for value in form.getlist(field_name(placed))]
    return answer.text_from(values, worked) if answer else ""
