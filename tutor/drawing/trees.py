"""A decision tree as boxes: leaves side by side, and each question above the middle of its branches."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Any

HEIGHT, LEVEL, GAP = 44, 88, 8
# Roughly the width of a letter.
_LETTER = 7.2


@dataclass(frozen=True)
class Box:
    # The middle of its top edge.
    x: float
    y: float
    width: float
    title: str
    note: str
    # "question", "leaf", or "open" while its split may not be seen.
    state: str


@dataclass
class TreePicture:
    boxes: list[Box] = field(default_factory=list)
    branches: list[tuple[Box, Box, str]] = field(default_factory=list)
    width: float = 0
    # The same tree in a sentence or two.
    spoken: str = ""

    @property
    def height(self) -> float:
        return max(box.y for box in self.boxes) + HEIGHT + GAP


def draw_tree(root: Mapping[str, Any], visible: Container[str]) -> TreePicture:
    """A node has a `branch`, a `title`, a `note` and `children`. If it names a `cell`, its split waits for that."""
    picture = TreePicture()

    def place(node: Mapping[str, Any], left: float, depth: int) -> tuple[Box, float, str]:
        hidden = bool(node["cell"]) and node["cell"] not in visible
        title, children = ("?", []) if hidden else (node["title"], node["children"])
        width = round(max(map(len, (title, node["note"], node["branch"]))) * _LETTER + 16, 1)
        placed, right = [], left
        for child in children:
            box, right, words = place(child, right, depth + 1)
            placed.append((box, child["branch"], words))
        right = max(right, left + width + GAP)
        middle = (placed[0][0].x + placed[-1][0].x) / 2 if placed else (left + right) / 2
        middle = min(max(middle, left + (width + GAP) / 2), right - (width + GAP) / 2)
        state = "open" if hidden else "question" if children else "leaf"
        box = Box(round(middle, 1), GAP + depth * LEVEL, width, title, node["note"], state)
        picture.boxes.append(box)
        picture.branches += [(box, child, branch) for child, branch, _ in placed]
        onward = "".join(f" If {branch}: [{words}]" for _, branch, words in placed)
        return box, right, f"{'not yet split' if hidden else title} ({node['note']}){onward}"

    _, picture.width, picture.spoken = place(root, 0, 0)
    return picture
