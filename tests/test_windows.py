"""Convolution and pooling against naive loops, over random shapes, strides and paddings."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.support import lesson_of, numbers_of
from tests.test_operations import assert_gradients_match_finite_differences, problem_for


def sizes(axes, low, high):
    return st.tuples(*[st.integers(low, high)] * axes)


def option(values):
    return values if len(values) > 1 else values[0]


def taps(outputs, kernel, stride, padding, dilation, space):
    """(output position, kernel position, input position) for each product that is not with padding."""
    for out, tap in product(np.ndindex(outputs), np.ndindex(kernel)):
        at = tuple(o * s + t * d - p for o, t, s, d, p in zip(out, tap, stride, dilation, padding, strict=True))
        if all(0 <= i < n for i, n in zip(at, space, strict=True)):
            yield out, tap, at


def solved(formula, *shapes):
    worked = lesson_of(problem_for(formula, *shapes, low=-2) + "stages: [result]\n").parts[0].worked
    assert_gradients_match_finite_differences(worked)
    return [worked.solution.numbers.get(f"value/{name}") for name in ("a", "b", "c", "out")]


@given(st.data(), st.sampled_from([1, 2]), st.booleans())
def test_convolution(data, axes, flip):
    kernel, stride, padding, dilation, spare = (
        data.draw(sizes(axes, *ends)) for ends in ((1, 3), (1, 3), (0, 2), (1, 2), (0, 2))
    )
    batch, taken, made = data.draw(sizes(3, 1, 2))
    reach = [d * (k - 1) + 1 for k, d in zip(kernel, dilation, strict=True)]
    space = tuple(max(r - 2 * p, 1) + extra for r, p, extra in zip(reach, padding, spare, strict=True))
    settings = f"stride={option(stride)}, padding={option(padding)}, dilation={option(dilation)}, flip={flip}"
    x, w, b, y = solved(f"conv{axes}d(a, b, c, {settings})", (batch, taken, *space), (made, taken, *kernel), (made,))
    outputs = tuple(
        len(range(0, n + 2 * p - r + 1, s)) for n, p, r, s in zip(space, padding, reach, stride, strict=True)
    )
    expected = np.zeros((batch, made, *outputs))
    for n, o in np.ndindex(batch, made):
        expected[n, o] = b[o]
        for c, (out, tap, at) in product(range(taken), taps(outputs, kernel, stride, padding, dilation, space)):
            weight = tuple(k - 1 - t for k, t in zip(kernel, tap, strict=True)) if flip else tap
            expected[n, o, *out] += x[n, c, *at] * w[o, c, *weight]
    np.testing.assert_allclose(y, expected, atol=1e-12)


@given(sizes(2, 2, 3), sizes(2, 2, 3), sizes(2, 1, 2), sizes(2, 0, 1), sizes(2, 1, 2))
def test_transposed_convolution(space, kernel, stride, padding, channels):
    formula = f"conv_transpose2d(a, b, stride={stride}, padding={padding})"
    x, w, _, y = solved(formula, (channels[0], *space), (*channels, *kernel))
    made = tuple((n - 1) * s + k - 2 * p for n, s, k, p in zip(space, stride, kernel, padding, strict=True))
    expected = np.zeros((channels[1], *made))
    for (c, o), (source, tap, at) in product(np.ndindex(channels), taps(space, kernel, stride, padding, (1, 1), made)):
        expected[o, *at] += x[c, *source] * w[c, o, *tap]
    np.testing.assert_allclose(y, expected, atol=1e-12)


@given(st.data(), st.sampled_from([1, 2]), st.sampled_from([("max", np.max), ("avg", np.mean)]))
def test_pooling(data, axes, kind):
    window, stride, spare = (data.draw(sizes(axes, *ends)) for ends in ((1, 3), (1, 3), (0, 3)))
    space = tuple(map(sum, zip(window, spare, strict=True)))
    x, _, _, y = solved(f"{kind[0]}pool{axes}d(a, size={option(window)}, stride={option(stride)})", (2, *space))
    assert y.shape == (2, *(extra // s + 1 for extra, s in zip(spare, stride, strict=True)))
    for c, *out in np.ndindex(y.shape):
        held = x[c][tuple(slice(o * s, o * s + k) for o, s, k in zip(out, stride, window, strict=True))]
        np.testing.assert_allclose(y[c, *out], kind[1](held), atol=1e-12)


def test_a_tie_in_a_max_pool_goes_to_the_first_entry():
    text = "title: T\nmodel: p = maxpool2d(X, size=2)\nparameters: {X: [[1, 5], [5, 5]]}\nupstream: [[3]]"
    assert numbers_of(text)["grad/X"].tolist() == [[0, 3], [0, 0]]
