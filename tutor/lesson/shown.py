"""The worked-out numbers that a worksheet or an exam gives, because the lesson starts after them."""

import numpy as np

from tutor.autodiff.keys import parse_key
from tutor.lesson.lesson import Lesson, Part
from tutor.lesson.marking import Marker


def shown_cells(lesson: Lesson, part: Part) -> list[str]:
    """Those that the screen shows by its first question. None, if another part asks for one of them."""
    keys: list[str] = []
    for step in part.steps:
        keys += [key for key in step.shows if _is_worth_printing(part, key)]
        if step.on_paper:
            break
    others = [other for other in lesson.parts if other is not part]
    if any(_asks_for(other, part, key) for key in keys for other in others):
        return []
    return list(dict.fromkeys(keys))


def sheet_marker(lesson: Lesson) -> Marker:
    """For a worksheet or an exam, whose student may work from the numbers that it gives."""
    marker = Marker(lesson)
    for part in lesson.parts:
        marker.show(part.id, shown_cells(lesson, part))
    return marker


def _is_worth_printing(part: Part, key: str) -> bool:
    worked, graph = part.worked, part.worked.graph
    if key not in worked.sheet or not worked.solution.has_numbers:
        return False
    if part.network:
        return parse_key(key).kind == "shape"
    if "classifier" in part.figures:
        return parse_key(key).kind in ("scores", "roc")
    cell = worked.sheet[key]
    if graph is None or cell.node not in graph.nodes or parse_key(key).suffix not in ("", worked.first_pass):
        return False
    # The screen gives just the shape of a tensor within a line, and the output's own gradient is no news.
    is_inner_tensor = bool(cell.shape) and not graph[cell.node].named
    is_seed = cell.role == "gradient" and cell.node == graph.output
    return cell.role in ("value", "local", "gradient") and not is_inner_tensor and not is_seed


def _asks_for(other: Part, part: Part, key: str) -> bool:
    """Whether the other part asks for what this cell holds, as when two parts share a forward pass."""
    if other.network and part.network and other.network.input == part.network.input:
        return any(step.on_paper and step.cell == key for step in other.steps)
    cell, value = part.worked.sheet[key], part.worked.solution.numbers[key]
    numbers = other.worked.solution.numbers
    for step in other.steps:
        if step.on_paper and step.cell in numbers:
            asked = other.worked.sheet[other.worked.places(step.cell)[0]]
            if (asked.role, asked.node) == (cell.role, cell.node) and np.array_equal(numbers[asked.key], value):
                return True
    return False
