"""Random models. Each gate is written twice, as text for the product and in SymPy, so the two share no code."""

from dataclasses import dataclass

import sympy
from hypothesis import assume
from hypothesis import strategies as st

from tests.support import lesson_of
from tutor.authoring.document import ProblemError

GATES = [
    ("{0} + {1}", lambda a, b: a + b),
    ("{0} - {1}", lambda a, b: a - b),
    ("{0} * {1}", lambda a, b: a * b),
    ("{0} * {1} + {0}", lambda a, b: a * b + a),
    ("{0} / (1 + {1}^2)", lambda a, b: a / (1 + b**2)),
    ("({0} - {1})^2 / 2", lambda a, b: (a - b) ** 2 / 2),
    ("sigmoid({0})", lambda a, b: 1 / (1 + sympy.exp(-a))),
    ("tanh({0} * {1})", lambda a, b: sympy.tanh(a * b)),
    ("exp(-{0}^2)", lambda a, b: sympy.exp(-(a**2))),
    ("log(2 + sin({0}))", lambda a, b: sympy.log(2 + sympy.sin(a))),
    ("sqrt(3 + cos({0}))", lambda a, b: sympy.sqrt(3 + sympy.cos(a))),
    ("swish({0})", lambda a, b: a / (1 + sympy.exp(-a))),
    ("relu({0} + 0.037)", lambda a, b: sympy.Max(a + sympy.Rational("0.037"), 0)),
    ("max({0}, {1} + 0.013)", lambda a, b: sympy.Max(a, b + sympy.Rational("0.013"))),
]
LEAVES = ("x", "w1", "w2")


@dataclass
class RandomModel:
    text: str
    numbers: dict
    # Each line in terms of the leaves.
    closed_forms: dict
    output: str

    def __repr__(self):
        return self.text

    @property
    def lesson(self):
        return lesson_of(self.text)

    def at(self, expr, **moved):
        values = {sympy.Symbol(name, real=True): value for name, value in {**self.numbers, **moved}.items()}
        return expr.xreplace({symbol: sympy.Float(value, 60) for symbol, value in values.items()}).evalf(50)


@st.composite
def models(draw, max_lines=5):
    tenths = st.integers(-24, 24).filter(lambda n: abs(n) > 1)
    numbers = {name: sympy.Rational(draw(tenths), 10) for name in LEAVES}
    forms = {name: sympy.Symbol(name, real=True) for name in LEAVES}
    lines, last = ["swish(u) = u * sigmoid(u)"], "w1"
    for n in range(1, draw(st.integers(2, max_lines)) + 1):
        template, function = draw(st.sampled_from(GATES))
        names = draw(st.permutations([last, draw(st.sampled_from(list(forms)))])) if "{1}" in template else [last, last]
        last = f"h{n}"
        lines.append(f"{last} = {template.format(*names)}")
        forms[last] = function(*(forms[name] for name in names))
    text = "title: Random\nmodel: |\n" + "".join(f"  {line}\n" for line in lines)
    text += f"inputs: {{x: {numbers['x']}}}\nparameters: {{w1: {numbers['w1']}, w2: {numbers['w2']}}}\n"
    text += f"update: {{rate: 0.1}}\ndetail: {draw(st.sampled_from(['gates', 'lines', 'fine']))}\n"
    try:
        lesson_of(text)
    except ProblemError as error:
        assume("too large" not in str(error))
        raise
    return RandomModel(text, numbers, forms, last)
