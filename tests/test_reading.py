"""The grammar."""

from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tutor.algebra.arithmetic import QUICK
from tutor.algebra.errors import FormulaError, ShapeError, Undefined, Unreadable
from tutor.algebra.evaluation import evaluate
from tutor.algebra.expressions import Number, Ref, call
from tutor.algebra.latex import Typeset, typeset
from tutor.algebra.names import name_latex
from tutor.algebra.reading.formulas import read
from tutor.algebra.reading.vocabulary import Vocabulary
from tutor.algebra.source import to_source
from tutor.algebra.tidy import tidy

SHAPES = {"W": (3, 2), "u": (3,), "v": (2,), "M": (3, 2)}
NAMES = ["a", "b", "x", "x1", "w1", "yhat", "eta", "theta_2", "net_h", "ab_c", *SHAPES]
VOCABULARY = Vocabulary({name: Ref(name) for name in NAMES}, shape_by_key=lambda key: SHAPES.get(key, ()))


def respelled(text):
    return to_source(read(text, VOCABULARY)[0], str)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("3b(x-a)", "3 * b * (x - a)"),
        ("w1x1x", "w1 * x1 * x"),
        ("w₁x₁²", "w1 * x1^2"),
        ("ŷ − η·θ₂", "yhat - eta * theta_2"),
        ("bη", "b * eta"),
        (r"\hat y\,\theta_{2}", "yhat * theta_2"),
        (r"\mathrm{net}_{h}", "net_h"),
        (r"$\frac12\left[a-b\right]^{2}$", "1 / 2 * (a - b)^2"),
        (r"\sqrt{x}\cdot\operatorname{ReLU}(a)", "sqrt(x) * relu(a)"),
        ("½x", "1 / 2 * x"),
        ("𝑥 ∗ 𝑎", "x * a"),
        ("xexp(a)", "x * exp(a)"),
        ("a ln x", "a * log(x)"),
        ("-x^2", "-x^2"),
        ("a^b^x", "a^(b^x)"),
        ("2**-x", "2^(-x)"),
        ("a|x|", "a * abs(x)"),
        ("||a| - b|", "abs(abs(a) - b)"),
        ("[a >= b]", "1 - step(b - a)"),
        ("1_{x>0}", "1 * step(x)"),
        ("np.maximum(0,x)", "max(0, x)"),
        ("max(0,5)", "max(0, 5)"),
        ("exp(0,5)", "exp(0.5)"),
        ("1 234 567", "1234567"),
        ("σ′(x)", "sigmoid'(x)"),
        ("sin²x", "sin(x)^2"),
        ("Wv", "W @ v"),
        ("W'u", "W.T @ u"),
        ("2uvᵀ", "2 * outer(u, v)"),
        (r"u^\top W v", "u @ W @ v"),
        ("u·u", "u @ u"),
        ("u(1-u)", "u * (1 - u)"),
        ("v ⊙ W^T u", "v * (W.T @ u)"),
        ("W.T.dot(u)", "W.T @ u"),
        ("np.outer(u, v).sum(axis=0)", "sum(outer(u, v), axis=0)"),
        ("‖u‖²", "sqrt(sum(u^2))^2"),
        ("1ᵀW", "sum(W, axis=0)"),
        (r"W^T \mathbf{1}", "sum(W.T, axis=1)"),
        ("sigmoid_prime(x) dσ(a)/da", "sigmoid'(x) * sigmoid'(a)"),
        ("12.5%", "0.125"),
        ("W[2][-1]", "W[2][-1]"),
    ],
)
def test_spellings(text, meaning):
    assert respelled(text) == meaning


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("1/2x", 4, "above or below"),
        ("x/a(1-a)", 4, "above or below"),
        ("e^2x", 4, "where the exponent ends"),
        ("ln 2x", 5, "how much of this"),
        ("a + 1,234", 5, "1.234 or 1234"),
        ("tanh^-1(x)", 6, "inverse"),
        ("1 1/2", 3, "Two numbers"),
        ("σ(x) + thetta_2", 8, "Did you mean theta_2?"),
        ("2 X1", 3, "Did you mean x1?"),
        ("tahn(x)", 1, "Did you mean tanh?"),
        ("a_b", 1, "not a name"),
        ("x2", 1, "not a name"),
        ("a * (x + (b)", 5, "never closed"),
        ("a)", 2, "closes nothing"),
        ("a + * b", 5, "not expected"),
        ("exp(a, b)", 1, "takes 1 argument"),
        ("sum(u, axes=0)", 1, "no option"),
        ("1e999", 1, "too large"),
        ("(" * 51 + "x" + ")" * 51, 51, "limit is 50"),
        ("x" + " + x" * 500, None, "limit is 2,000"),
    ],
)
def test_what_cannot_be_read_says_where_and_why(text, column, words):
    with pytest.raises(Unreadable, match=words.replace("?", r"\?")) as caught:
        read(text, VOCABULARY)
    assert caught.value.column == column


def test_the_limits_themselves_are_allowed():
    assert respelled("(" * 50 + "x" + ")" * 50) == "x"
    assert evaluate(read("x" + "-x+x" * 499, VOCABULARY)[0], lambda key: QUICK.of(7), QUICK) == 7


def test_every_picked_entry_must_exist():
    with pytest.raises(ShapeError, match="no entry"):
        read("pick(v, (-2, 2))", VOCABULARY)


def test_names_that_split_two_ways_are_asked_about():
    with pytest.raises(Unreadable, match="could be"):
        read("pqr", Vocabulary({name: Ref(name) for name in ("p", "q", "r", "pq")}))


@pytest.mark.parametrize(
    ("text", "words"), [("W u", "3×2 matrix times a vector of length 3"), ("W @ M", "inner sizes")]
)
def test_a_shape_error_gives_the_shapes(text, words):
    with pytest.raises(ShapeError, match=words):
        read(text, VOCABULARY)


def grow(smaller):
    unary = st.sampled_from(["negate", "exp", "sigmoid", "tanh", "abs", "relu"])
    binary = st.sampled_from(["add", "subtract", "multiply", "divide", "max"])
    powers = st.builds(call, st.just("power"), smaller, st.sampled_from([Number(Fraction(n)) for n in (2, -1)]))
    return st.builds(call, unary, smaller) | st.builds(call, binary, smaller, smaller) | powers


NUMBERS = st.sampled_from(["2", "-3", "1/3", "-2/7", "0.25", "1e-8"]).map(lambda text: Number(Fraction(text)))
FORMULAS = st.recursive(NUMBERS | st.sampled_from(NAMES[:9]).map(Ref), grow, max_leaves=10)


@settings(max_examples=200)
@given(FORMULAS)
def test_printing_and_reading_again_keeps_a_formula(expr):
    def value(of):
        return evaluate(of, lambda key: QUICK.of(0.37 * NAMES.index(key) - 1.2), QUICK)

    latex = typeset(expr, lambda key: Typeset(name_latex(key))).latex
    with suppress(Undefined):
        expected = value(expr)
        for again in (read(to_source(expr, str), VOCABULARY)[0], read(latex, VOCABULARY)[0], tidy(expr)):
            assert abs(value(again) - expected) <= 1e-12 * (abs(expected) + 1)


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from(
            [*"()[]{}|^_*/+-,.'=<>\\ ", "1", "2.5", "e", "x", "W", "u", "exp", "max", r"\frac", "^T", "Σ", "axis="]
        ),
        max_size=12,
    )
)
def test_nonsense_gets_a_message_and_never_a_crash(pieces):
    try:
        expr, _ = read("".join(pieces), VOCABULARY)
    except FormulaError as error:
        assert str(error)
    else:
        assert typeset(expr, lambda key: Typeset(key, shape=SHAPES.get(key, ()))).latex
