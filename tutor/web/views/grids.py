"""Tensors as grids: to read beside a step, and to type an answer into."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from math import prod

import numpy as np

from tutor.algebra.shapes import dimensions, in_numbers
from tutor.lesson.answers import TensorAnswer
from tutor.lesson.notation import colour_of
from tutor.lesson.worked import WorkedExercise
from tutor.solver.tracing import entry_key

MAX_ROWS, MAX_COLUMNS, MAX_SLICES = 12, 12, 8


@dataclass(frozen=True)
class Box:
    key: str
    at: tuple[int, ...]
    text: str
    # Whether the student types this entry, and if it has been marked, whether it was right.
    asked: bool = False
    right: bool | None = None


@dataclass(frozen=True)
class Grid:
    key: str
    label: str
    role: str
    shape: str
    # Matrices, by their leading indices.
    slices: dict[str, list[list[Box]]]
    cut: bool


def _places(worked: WorkedExercise, key: str) -> dict[str, list[list[tuple[int, ...]]]]:
    shape = in_numbers(worked.sheet[key].shape)
    if len(shape) == 1:
        places: list[tuple[int, ...]] = [(i,) for i in range(min(shape[0], 2 * MAX_COLUMNS))]
        return {"": [places] if worked.notation.is_row(shape[0]) else [[place] for place in places]}
    return {
        (f"[{', '.join(map(str, lead))}]" if lead else ""): [
            [(*lead, i, j) for j in range(min(shape[-1], MAX_COLUMNS))] for i in range(min(shape[-2], MAX_ROWS))
        ]
        for lead in islice(np.ndindex(shape[:-2]), MAX_SLICES if prod(shape) > 12 else None)
    }


def grid(
    worked: WorkedExercise, key: str, *, known: bool, typed: Mapping[tuple[int, ...], tuple[str, bool | None]] = {}
) -> Grid:
    def box(at: tuple[int, ...]) -> Box:
        if at in typed:
            return Box(entry_key(key, at), at, typed[at][0], asked=True, right=typed[at][1])
        return Box(entry_key(key, at), at, worked.notation.text(key, at).replace("-", "−") if known else "?")

    cell = worked.sheet[key]
    slices = {name: [list(map(box, row)) for row in rows] for name, rows in _places(worked, key).items()}
    shown = sum(len(row) for rows in slices.values() for row in rows)
    return Grid(
        key,
        worked.notation.symbol(key),
        colour_of(cell),
        dimensions(cell.shape),
        slices,
        shown < prod(in_numbers(cell.shape)),
    )


def answer_grid(worked: WorkedExercise, answer: TensorAnswer, text: str, marks: tuple[bool, ...]) -> Grid:
    """Where a few entries of a large tensor are asked, the rest are shown around them."""
    key, places = worked.places(answer.cell)
    entries = text.replace("\n", "\t").split("\t")
    typed = {at: ("".join(entries[n : n + 1]), marks[n] if n < len(marks) else None) for n, at in enumerate(places)}
    return grid(worked, key, known=key != answer.cell, typed=typed)
