"""A matrix as a small SVG picture, which takes its colours from the page."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby

import numpy as np

SHADES = 8


@dataclass(frozen=True)
class Picture:
    height: int
    width: int
    # Path data by strength, from -1 to 1. Each path is a set of level strokes, one pixel thick.
    shades: dict[float, str]


def picture(matrix: np.ndarray, largest: float | None = None) -> Picture:
    """An entry of size `largest` is drawn at full strength. By default that is the matrix's own largest."""
    levels = np.round(SHADES * matrix / (largest or np.abs(matrix).max() or 1)).astype(int)
    shades: dict[float, str] = defaultdict(str)
    for y, row in enumerate(levels.tolist()):
        x = 0
        for level, alike in groupby(row):
            length = len(list(alike))
            if level:
                shades[level / SHADES] += f"M{x} {y}h{length}"
            x += length
    return Picture(len(matrix), len(matrix[0]), dict(shades))
