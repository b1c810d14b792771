"""What the makers of mistakes hand to `diagnosis.py`."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Mistaken:
    name: str
    # The ids that are a right name for it.
    ids: tuple[str, ...]
    formula: str
    value: Any


@dataclass(frozen=True)
class Problem:
    text: str
    # The weight whose gradient is asked for, and that gradient as a formula and in numbers.
    weight: str
    formula: str
    gradient: Any
    mistakes: list[Mistaken]


def typed(value: Any) -> str:
    """To three significant figures, as a student would type it. Whole numbers are exact."""
    if np.ndim(value):
        return f"[{', '.join(map(typed, value))}]"
    if abs(value - round(value)) < 1e-11 * abs(value) or value == 0:
        return str(round(value))
    return f"{value:#.3g}"
