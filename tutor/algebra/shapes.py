"""Shapes. A scalar's is (), and a size is a number or a name such as K."""

import re
from itertools import zip_longest
from math import prod

from tutor.algebra.errors import ShapeError
from tutor.algebra.expressions import Option

Size = int | str
Shape = tuple[Size, ...]
Axes = int | tuple[int, ...] | None

MAX_ENTRIES = 100_000
MAX_AXES = 6


def dimensions(shape: Shape) -> str:
    return "×".join(map(str, shape))


def describe(shape: Shape) -> str:
    if not shape:
        return "a scalar"
    if len(shape) == 1:
        return f"a vector of length {shape[0]}"
    article = "an" if re.match(r"(?:[AEFHILMNORSXaefhilmnorsx]|8\d*|11|18)×", dimensions(shape)) else "a"
    return f"{article} {dimensions(shape)} {'matrix' if len(shape) == 2 else 'tensor'}"


def entries(shape: Shape) -> int:
    """How many numbers a tensor holds. A named size counts as the few that marking tries it with."""
    return prod(size if isinstance(size, int) else 5 for size in shape)


def within_limits(shape: Shape) -> Shape:
    if len(shape) > MAX_AXES:
        raise ShapeError(f"a tensor with {len(shape)} axes is past the limit of {MAX_AXES}")
    if entries(shape) > MAX_ENTRIES:
        raise ShapeError(f"{describe(shape)} is past the limit of {MAX_ENTRIES:,} entries")
    return shape


def in_numbers(shape: Shape) -> tuple[int, ...]:
    sizes = tuple(size for size in shape if isinstance(size, int))
    if len(sizes) < len(shape):
        raise ShapeError(f"this needs sizes in numbers, not {dimensions(shape)}")
    return sizes


def broadcast(*shapes: Shape) -> Shape:
    """NumPy's rule: line the shapes up on the right, and let sizes of 1 stretch."""
    result: list[Size] = []
    for sizes in zip_longest(*map(reversed, shapes), fillvalue=1):
        stretched = set(sizes) - {1}
        if len(stretched) > 1:
            kinds = " and ".join(describe(shape) for shape in dict.fromkeys(shapes) if shape)
            raise ShapeError(f"{kinds} cannot be combined entry by entry")
        result.append(stretched.pop() if stretched else 1)
    return tuple(reversed(result))


def axes_of(shape: Shape, axis: Option | None) -> tuple[int, ...]:
    """The axes that `axis=` names, counted from 0. None names them all."""
    if axis is None:
        return tuple(range(len(shape)))
    named = axis if isinstance(axis, tuple) else (int(axis),)
    for index in named:
        if not -len(shape) <= index < len(shape):
            raise ShapeError(f"{describe(shape)} has no axis {index}; axes count from 0")
    return tuple(sorted({index % len(shape) for index in named}))


def same_but_for_orientation(a: Shape, b: Shape) -> bool:
    """As n, n×1 and 1×n are."""
    a_sizes, b_sizes = ([size for size in shape if size != 1] for shape in (a, b))
    return a_sizes == b_sizes and len(a_sizes) <= 1 and max(len(a), len(b)) <= 2
