"""A true answer is never marked wrong, in whatever notation it is written."""

import random
from collections import Counter

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st
from sympy.printing.numpy import NumPyPrinter

from tests import notations
from tests.graphs import models
from tests.support import mark
from tutor.drawing.prose import maths_errors

SYMPY_PRINTERS = {
    "paper": str,
    "latex": sympy.latex,
    "numpy": lambda expr: NumPyPrinter().doprint(expr),
    "matlab": sympy.octave_code,
}


@given(models(max_lines=3), st.sampled_from(list(SYMPY_PRINTERS)))
def test_a_scalar_gradient_as_sympy_prints_it(model, notation):
    gradient = sympy.diff(model.closed_forms[model.output], sympy.Symbol("w1", real=True))
    assume(not gradient.has(sympy.Heaviside, sympy.Abs, sympy.Max))
    text = SYMPY_PRINTERS[notation](gradient)
    assert mark(model.text, "formula/w1", text).verdict != "wrong", text


@pytest.mark.parametrize("notation", notations.GRADIENTS)
def test_the_gradients_of_dense_networks(notation):
    rng, verdicts = random.Random(notation), Counter()
    for _ in range(8):
        network = notations.network(rng)
        for key, tree in network.gradients.items():
            text = notations.printed(tree, notation, rng, network.ranks[key])
            result = mark(network.text, key, text)
            assert result.verdict != "wrong", (network, key, text)
            assert not list(maths_errors(result.feedback))
            verdicts[result.verdict] += 1
            assert mark(network.text, key, f"-({text})").verdict != "correct"
    # Only MATLAB's * between square matrices has to be asked about.
    assert verdicts["invalid"] <= (0.4 if notation == "matlab" else 0.05) * verdicts.total()
