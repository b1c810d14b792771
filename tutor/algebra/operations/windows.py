"""Sliding windows: the kernels of convolution and pooling, forwards and backwards.

Everything here takes arrays with all their axes: (batch, channel, *space) and (out channel, in channel, *space).
Each loop visits one position within the window, and handles that position of every window at once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np

from tutor.algebra.arithmetic import Arithmetic, Value, floats

Sizes = tuple[int, ...]


@dataclass(frozen=True)
class Window:
    size: Sizes
    stride: Sizes
    padding: Sizes
    dilation: Sizes

    @property
    def reach(self) -> Sizes:
        """How far the window extends, gaps included."""
        return tuple(gap * (size - 1) + 1 for size, gap in zip(self.size, self.dilation, strict=True))

    def padded(self, space: Sizes) -> Sizes:
        return tuple(size + 2 * pad for size, pad in zip(space, self.padding, strict=True))

    def outputs(self, space: Sizes) -> Sizes:
        along = zip(self.padded(space), self.reach, self.stride, strict=True)
        return tuple((size - reach) // stride + 1 for size, reach, stride in along)

    def positions(self, space: Sizes) -> Iterator[tuple[Sizes, tuple[slice, ...]]]:
        """Each position within the window, and the entries of the padded input that it meets as the window slides."""
        counts = self.outputs(space)
        for offset in np.ndindex(*self.size):
            along = zip(offset, self.dilation, self.stride, counts, strict=True)
            yield offset, tuple(slice(at * gap, at * gap + (n - 1) * by + 1, by) for at, gap, by, n in along)

    def inside(self, space: Sizes) -> tuple[slice, ...]:
        return tuple(slice(pad, pad + size) for size, pad in zip(space, self.padding, strict=True))


def _pad(x: Value, window: Window) -> Value:
    padded: Value = np.zeros(x.shape[:2] + window.padded(x.shape[2:]), dtype=x.dtype)
    padded[..., *window.inside(x.shape[2:])] = x
    return padded


def correlate(x: Value, w: Value, window: Window) -> Value:
    """Each output is its window of x times the kernel, added up."""
    padded = _pad(x, window)
    terms = (np.tensordot(padded[..., *met], w[..., *at], (1, 1)) for at, met in window.positions(x.shape[2:]))
    return np.moveaxis(reduce(np.add, terms), -1, 1)


def scatter(g: Value, w: Value, window: Window, space: Sizes, keep: int = 0) -> Value:
    """The gradient of the input: each output sends its gradient, times the kernel, back over its window.

    `keep` is for a known mistake. Where windows overlap, 1 keeps only the first window's share, and -1 the last's.
    """
    padded: Value = np.zeros((len(g), w.shape[1], *window.padded(space)), dtype=g.dtype)
    for at, met in list(window.positions(space))[:: keep or 1]:
        share = np.moveaxis(np.tensordot(g, w[..., *at], (1, 0)), -1, 1)
        padded[..., *met] = share if keep else padded[..., *met] + share
    return padded[..., *window.inside(space)]


def collect(g: Value, x: Value, window: Window) -> Value:
    """The gradient of the kernel: each weight collects every input that it met, times that output's gradient."""
    padded = _pad(x, window)
    all_but_channels = [0, *range(2, x.ndim)]
    gradient: Value = np.zeros((g.shape[1], x.shape[1], *window.size), dtype=g.dtype)
    for at, met in window.positions(x.shape[2:]):
        gradient[..., *at] = np.tensordot(g, padded[..., *met], (all_but_channels, all_but_channels))
    return gradient


def members(x: Value, window: Window) -> list[Value]:
    """For each position within a pooling window, what every window holds there."""
    return [x[..., *met] for _, met in window.positions(x.shape[-len(window.size) :])]


def winners(x: Value, window: Window) -> list[Value]:
    """For each position within a pooling window, 1 for the windows whose first maximum is there."""
    held = members(floats(x), window)
    first = np.argmax(held, axis=0)
    return [(first == position).astype(np.int8) for position in range(len(held))]


def unpool(m: Arithmetic, shares: list[Value], like: Value, window: Window, keep: int) -> Value:
    """Hand each position of each window its share of that window's gradient. `keep` is as for `scatter`."""
    gradient = m.of(np.zeros(like.shape))
    positions = window.positions(like.shape[-len(window.size) :])
    for share, (_, met) in list(zip(shares, positions, strict=True))[:: keep or 1]:
        earlier = gradient[..., *met]
        gradient[..., *met] = np.where(share == 0, earlier, share) if keep else earlier + share
    return gradient
