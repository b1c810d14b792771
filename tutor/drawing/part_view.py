"""What every figure is drawn from, on the screen and on paper."""

from collections.abc import Container
from dataclasses import dataclass

from tutor.lesson.lesson import Part


@dataclass
class PartView:
    part: Part
    # The cells whose numbers may be seen.
    visible: Container[str]
