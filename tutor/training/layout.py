"""How a batch lies in memory. The batch is the last axis, so that every copy and comparison runs over long rows.

A vector of n entries is (n, batch). An image is (row, channel, phase, column, batch), where the image's column
c lies at phase c % phases and column c // phases. There is one phase, except on the way into a pool of width 2 or
more: the entries that its windows compare are then whole blocks, rather than neighbours.
"""

import numpy as np

from tutor.algebra.operations.windows import Sizes
from tutor.training.tape import zeros


def batch_of(shape: Sizes, batch: int) -> np.ndarray:
    if len(shape) == 1:
        return zeros(*shape, batch)
    channels, rows, columns = shape
    return zeros(rows, channels, 1, columns, batch)


def as_written(array: np.ndarray) -> np.ndarray:
    """A view with the batch first, and then the axes that the layer list speaks of."""
    return array.T if array.ndim == 2 else array.squeeze(2).transpose(3, 1, 0, 2)
