"""An answer's form fields, as the one text that is stored and marked, and back again."""

from collections.abc import Iterable
from math import prod

from werkzeug.datastructures import MultiDict

from tutor.algebra.shapes import in_numbers
from tutor.course.attempts import LONGEST_KEPT
from tutor.lesson.answers import ChoiceAnswer, PathsAnswer, TensorAnswer, WiringAnswer
from tutor.lesson.lesson import Placed
from tutor.store.work import Edit


def field_name(placed: Placed) -> str:
    return f"answer-{placed.index}"


def posted_edits(steps: Iterable[Placed], form: MultiDict[str, str]) -> dict[str, Edit]:
    """A question that the form leaves out has none. Boxes with no tick send only their `served-` field."""
    edits = {}
    for placed in steps:
        base = form.get(f"served-{field_name(placed)}")
        if base is not None or field_name(placed) in form:
            edits[placed.key] = Edit(posted_text(placed, form)[:LONGEST_KEPT], base)
    return edits


def posted_text(placed: Placed, form: MultiDict[str, str]) -> str:
    answer, worked = placed.step.answer, placed.part.worked
    # A text box sends its line ends one way from a form, and another way from a script.
    values = [value.replace("\0", "").replace("\r\n", "\n") for value in form.getlist(field_name(placed))]
    if isinstance(answer, WiringAnswer) and worked.graph:
        chosen = iter(values)
        return "; ".join(
            f"{gate}: {', '.join(next(chosen, '') for _ in worked.graph[gate].wires)}" for gate in answer.gates
        )
    if isinstance(answer, TensorAnswer) and len(values) > 1:
        if not "".join(values).strip():
            return ""
        # As a spreadsheet would copy it, so that each entry stays whole.
        entries, width = [" ".join(value.replace(";", " ").split()) for value in values], row_length(placed, answer)
        return "\n".join("\t".join(entries[start : start + width]) for start in range(0, len(entries), width))
    return ", ".join(values) if isinstance(answer, ChoiceAnswer | PathsAnswer) else "\t".join(values)


def row_length(placed: Placed, answer: TensorAnswer) -> int:
    shape = in_numbers(placed.part.worked.sheet[answer.cell].shape)
    return shape[-1] if shape[-1] > 1 else prod(shape)
