"""Convolution as matrix products, forwards and backwards.

The usual way copies out every window, which makes 25 copies of the input for a 5×5 kernel. Here the input is copied
once for each *column* of the kernel. The rows that one row of outputs needs then lie side by side, and are a matrix
as they stand. That is a fifth of the copying, and each product fits in the processor's cache.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from tutor.algebra.operations.windows import Window
from tutor.training.tape import Tape, zeros


@dataclass(frozen=True)
class _Convolution:
    tape: Tape
    x: np.ndarray
    w: np.ndarray
    window: Window
    phases: int

    @property
    def outputs(self) -> tuple[int, ...]:
        return self.window.outputs((self.x.shape[0], self.x.shape[3]))

    def padded(self) -> tuple[np.ndarray, np.ndarray]:
        """Zeros in the shape of the padded input, and the part of them that is not padding."""
        rows, channels, _, columns, batch = self.x.shape
        height, width = self.window.padded((rows, columns))
        down, across = self.window.inside((rows, columns))
        padded = zeros(height, channels, 1, width, batch)
        return padded, padded[down, :, :, across]

    def shifted(self, padded: np.ndarray) -> np.ndarray:
        """A view of what each column of the kernel meets: (row, kernel column, channel, phase, column, batch)."""
        row, channel, _, column, image = padded.strides
        step = self.window.stride[1] * column
        shape = (len(padded), self.w.shape[3], self.w.shape[1], self.phases, self.outputs[1] // self.phases)
        strides = (row, self.window.dilation[1] * column, channel, step, step * self.phases, image)
        return as_strided(padded, (*shape, padded.shape[-1]), strides)

    def patches(self) -> np.ndarray:
        """For each row of outputs, a matrix with one window in each column. The matrices overlap in memory."""
        key = ("patches", id(self.x))
        if key not in self.tape.kept:
            padded = self.x
            if any(self.window.padding):
                padded, inside = self.padded()
                self.tape.do(np.copyto, inside, self.x)
            copies = self.tape.copy(self.shifted(padded))
            copies = copies.reshape(len(copies), self.w.shape[3] * self.w.shape[1], -1)
            shape = (self.outputs[0], self.window.reach[0] * copies.shape[1], copies.shape[2])
            strides = (self.window.stride[0] * copies[0].nbytes, copies[0, 0].nbytes, copies.itemsize)
            self.tape.kept[key] = as_strided(copies, shape, strides)
        return self.tape.kept[key]

    def kernels(self) -> tuple[np.ndarray, np.ndarray]:
        """Room for the kernels in the order of a patch, and a view of it in their own. Dilation leaves rows of 0."""
        made, taken, _, width = self.w.shape
        ordered = zeros(made, self.window.reach[0], width, taken)
        return ordered, ordered[:, :: self.window.dilation[0]].transpose(0, 3, 1, 2)

    def rows_met(self) -> Iterator[tuple[int, int, int]]:
        """Each row of the padded input that is used, with the first and last row of outputs that it went into."""
        reach, stride = self.window.reach[0], self.window.stride[0]
        for row in range((self.outputs[0] - 1) * stride + reach):
            first, last = max(0, (row - reach) // stride + 1), min(self.outputs[0] - 1, row // stride)
            if first <= last:
                yield row, first, last


def _convolution(tape: Tape, x: np.ndarray, w: np.ndarray, phases: int, options: dict[str, Any]) -> _Convolution:
    window = Window(w.shape[2:], options["stride"], options["padding"], options["dilation"])
    return _Convolution(tape, x, w, window, phases)


def forward(tape: Tape, x: np.ndarray, w: np.ndarray, phases: int = 1, **options: Any) -> np.ndarray:
    plan = _convolution(tape, x, w, phases, options)
    (rows, columns), (kernels, as_given) = plan.outputs, plan.kernels()
    out = zeros(rows, len(w), phases, columns // phases, x.shape[-1])
    tape.do(np.copyto, as_given, w)
    tape.do(np.matmul, kernels.reshape(len(w), -1), plan.patches(), out=out.reshape(rows, len(w), -1))
    return out


def to_kernel(tape: Tape, total: np.ndarray, g: np.ndarray, x: np.ndarray, w: np.ndarray, **options: Any) -> None:
    """Each weight collects every input that it met, times that output's gradient."""
    plan = _convolution(tape, x, w, g.shape[2], options)
    kernels, as_given = plan.kernels()
    by_row = zeros(len(g), len(w), kernels[0].size)
    tape.do(np.matmul, g.reshape(len(g), len(w), -1), plan.patches().transpose(0, 2, 1), out=by_row)
    tape.do(np.add.reduce, by_row, axis=0, out=kernels.reshape(len(w), -1))
    tape.do(np.copyto, total, as_given)


def to_input(tape: Tape, g: np.ndarray, x: np.ndarray, w: np.ndarray, **options: Any) -> np.ndarray:
    """The gradient of each shifted copy is one product a row. The input was copied, so its copies' gradients add."""
    plan = _convolution(tape, x, w, 1, options)
    if g.shape[2] > 1:
        g = tape.copy(g.swapaxes(2, 3))  # Out of its phases, so that the additions below run along whole rows.
    (padded, inside), stride = plan.padded(), plan.window.stride[0]
    kernels, as_given = plan.kernels()
    tape.do(np.copyto, as_given, w)
    # Going down the rows of outputs, an input row meets the kernel's rows from the bottom up, a stride apart.
    upwards = [tape.copy(kernels.swapaxes(0, 1)[start::stride][::-1]) for start in range(stride)]
    targets = plan.shifted(padded)
    copies = zeros(*targets.shape)
    for row, first, last in plan.rows_met():
        rows = upwards[row % stride]
        met = rows[len(rows) - 1 - (row // stride - first) :][: last - first + 1]
        arriving = g[first : last + 1].reshape(len(met) * len(w), -1)
        out = copies[row].reshape(-1, arriving.shape[1])
        tape.do(np.matmul, met.reshape(len(arriving), -1).T, arriving, out=out)
    tape.do(padded.fill, 0)
    for column in range(w.shape[3]):
        tape.do(np.add, targets[:, column], copies[:, column], out=targets[:, column])
    return tape.copy(inside) if any(plan.window.padding) else padded
