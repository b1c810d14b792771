"""Pooling, both ways. A max-pool whose input comes in phases is fast; any other uses the table's kernel."""

from functools import partial
from typing import Any

import numpy as np

from tutor.algebra.operations import OPERATIONS
from tutor.algebra.shapes import in_numbers
from tutor.training.layout import as_written, batch_of
from tutor.training.tape import SINGLE, Tape, zeros


def plain(op: str, tape: Tape, *args: np.ndarray, **options: Any) -> np.ndarray:
    row, written = OPERATIONS[op], [as_written(arg) for arg in args]
    out = batch_of(in_numbers(row.shape(*(arg.shape[1:] for arg in written), **options)), len(written[0]))
    tape.plain(partial(row.kernel, SINGLE, *written, **options), as_written(out))
    return out


def largest(tape: Tape, x: np.ndarray, **options: Any) -> np.ndarray:
    """The largest of each row of a window, and then the largest of those."""
    if x.shape[2] == 1:
        return plain("maxpool2d", tape, x, **options)
    across = tape.kept["across", id(x)] = _largest(tape, _columns(x))
    out = tape.kept["largest", id(x)] = _largest(tape, _rows(across, options["size"][0]))
    return out


def to_largest(tape: Tape, g: np.ndarray, x: np.ndarray, **options: Any) -> np.ndarray:
    if x.shape[2] == 1:
        return plain("maxpool2d_input", tape, g, x, **options)
    height, across = options["size"][0], tape.kept["across", id(x)]
    to_across, to_x = zeros(*across.shape), zeros(*x.shape)
    _route(tape, g, tape.kept["largest", id(x)], _rows(across, height), _rows(to_across, height))
    _route(tape, to_across, across, _columns(x), _columns(to_x))
    return to_x


def _columns(x: np.ndarray) -> list[np.ndarray]:
    return np.split(x, x.shape[2], axis=2)


def _rows(x: np.ndarray, height: int) -> list[np.ndarray]:
    return [x[row : len(x) - len(x) % height : height] for row in range(height)]


def _largest(tape: Tape, members: list[np.ndarray]) -> np.ndarray:
    best, out = members[0], zeros(*members[0].shape)
    for member in members[1:]:
        tape.do(np.maximum, best, member, out=out)
        best = out
    return out


def _route(tape: Tape, g: np.ndarray, best: np.ndarray, members: list[np.ndarray], shares: list[np.ndarray]) -> None:
    """Each member that equals the largest takes whatever gradient is left, so that a tie goes to the first."""
    won = np.zeros(g.shape, bool)
    for member, share in zip(members[:-1], shares, strict=False):
        tape.do(np.equal, member, best, out=won)
        tape.do(np.multiply, g, won, out=share)
        tape.do(np.subtract, g, share, out=shares[-1])
        g = shares[-1]
