"""The grammar, by recursive descent. Each method reads one level of precedence, loosest first.

    comparison  sum > sum
    sum         hadamard + hadamard - ...
    hadamard    product ⊙ product ...
    product     signed * signed / signed @ ...
    signed      -signed | run
    run         power power ...        factors written side by side
    power       postfix ^ exponent
    postfix     atom.T  atom[0]  atom.sum()
    atom        2  x  f(...)  (...)  |...|

Factors side by side, or joined by a dot, are left as "beside" and "dot" for `resolving` to settle by their shapes.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from tutor.algebra.errors import Unreadable
from tutor.algebra.expressions import ONE, ZERO, Call, Expr, Number, Option, call, combine
from tutor.algebra.reading.tokens import Token
from tutor.algebra.reading.vocabulary import EULER

DEEPEST = 50
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|", "‖": "‖"}
_PRODUCTS = {"*": "multiply", "/": "divide", "@": "matmul", "·": "dot", "⊗": "outer"}
_STARTS = {"number", "name", "function", "(", "[", "{", "√", "Σ", "⟋"}
# Past this many terms, a chain of subtractions is kept flat, so that length never turns into depth.
_SHORT_CHAIN = 8

Argument = Expr | Option
# apply(name, primes, arguments, options)
Apply = Callable[[str, int, list[Argument], dict[str, Argument]], Expr]


class Parser:
    def __init__(self, tokens: list[Token], apply: Apply) -> None:
        self.tokens = tokens
        self.apply = apply
        self.at = 0
        self.depth = 0
        self.open: list[str] = [""]

    def formula(self) -> Expr:
        expr = self.comparison()
        if self.next.kind != "end":
            self._unexpected()
        return expr

    def comparison(self) -> Expr:
        left = self.sum()
        if not (sign := self._take(">", "<", ">=", "<=")):
            return left
        right = self.sum()
        # a >= b is "not b > a".
        high, low = (left, right) if sign.kind in (">", "<=") else (right, left)
        strict = call("step", high if low == ZERO else call("subtract", high, low))
        return call("subtract", ONE, strict) if "=" in sign.kind else strict

    def sum(self) -> Expr:
        terms = [self.hadamard()]
        subtractions = 0
        while sign := self._take("+", "-"):
            term = self.hadamard()
            if sign.kind == "+":
                terms.append(term)
            elif (subtractions := subtractions + 1) > _SHORT_CHAIN:
                terms.append(call("negate", term))
            else:
                terms = [call("subtract", combine("add", *terms), term)]
        return combine("add", *terms)

    def hadamard(self) -> Expr:
        factors = [self.product()]
        while self._take("⊙"):
            factors.append(self.product())
        return combine("multiply", *factors)

    def product(self) -> Expr:
        factors = [self.signed()]
        divisions = 0
        while sign := self._take(*_PRODUCTS):
            factor = self.signed(divisor=sign.kind == "/")
            if sign.kind == "*":
                factors.append(factor)
            elif sign.kind == "/" and (divisions := divisions + 1) > _SHORT_CHAIN:
                factors.append(call("divide", ONE, factor))
            elif sign.kind == "·" and isinstance(factors[0], Call) and factors[0].op == "dot" and len(factors) == 1:
                factors = [call("dot", *factors[0].args, factor)]
            else:
                factors = [call(_PRODUCTS[sign.kind], combine("multiply", *factors), factor)]
        return combine("multiply", *factors)

    def signed(self, divisor: bool = False) -> Expr:
        if sign := self._take("+", "-"):
            with self._nested():
                return _with_sign(sign, self.signed(divisor))
        factors = [self.power()]
        while self._factor_follows():
            if divisor:
                self._fail("This could be above or below the line: a/bc may mean (a/b)c or a/(bc). Add brackets.")
            if self.next.kind == "number" and self.tokens[self.at - 1].kind == "number":
                self._fail(
                    "Two numbers stand side by side here. Is a sign missing, or is there a stray point or space?"
                )
            factors.append(self.power())
        return combine("beside", *factors)

    def power(self) -> Expr:
        base = self.postfix()
        if not self._take("^"):
            return base
        exponent = self._exponent()
        bare = self.tokens[self.at - 1].kind
        if self.next.kind == "name" and self.next.glued and (bare == "name" or (bare == "number" and base == EULER)):
            self._fail("It is not clear where the exponent ends. Put it in brackets, as in e^(-2x).")
        return self._suffixes(call("exp", exponent) if base == EULER else call("power", base, exponent))

    def _exponent(self) -> Expr:
        with self._nested():
            sign = self._take("+", "-")
            return _with_sign(sign, self._exponent()) if sign else self.power()

    def postfix(self) -> Expr:
        return self._suffixes(self.atom())

    def _suffixes(self, expr: Expr) -> Expr:
        for _ in range(DEEPEST):
            if token := self._take("⊤"):
                expr = call("transpose", expr) if token.value is None else call("to-the-T", expr, token.value)
            elif self._take("'"):
                expr = call("primed", expr)
            elif token := self._take("index"):
                expr = call("index", expr, at=token.value)
            elif self.next.kind == "." and self.tokens[self.at + 1].kind == "function":
                self.at += 1
                expr = self._function(expr)
            else:
                return expr
        self._too_deep()

    def atom(self) -> Expr:
        if token := self._take("number", "name"):
            value: Expr = token.value
            return value
        with self._nested():
            if self.next.kind == "function":
                return self._function()
            if self._take("√"):
                if self.next.kind == "[":
                    self._fail("Write other roots as powers, as in x^(1/3).")
                return call("sqrt", self.atom() if self.next.kind in "({" else self._bare_argument("sqrt"))
            if self._take("Σ"):
                return call("sum", self.hadamard())
            if self._take("⟋"):
                return call("divide", self.atom(), self.atom())
            if opener := self._take(*_CLOSERS):
                with self._brackets(opener):
                    inner = self.comparison()
                name = {"|": "abs", "‖": "norm"}.get(opener.kind)
                return self.apply(name, 0, [inner], {}) if name else inner
        self._unexpected()

    def _function(self, *receiver: Expr) -> Expr:
        name = self.next
        self.at += 1
        primes = 0
        while self._take("'"):
            primes += 1
        exponent = self._function_power() if self._take("^") else None
        arguments: list[Argument] = [*receiver]
        options: dict[str, Argument] = {}
        if opener := self._take("(", "[", "{"):
            with self._brackets(opener):
                while self.next.kind != _CLOSERS[opener.kind]:
                    if option := self._take("option"):
                        options[option.value] = self._argument()
                    else:
                        arguments.append(self._argument())
                    if not self._take(","):
                        break
        else:
            arguments.append(self._bare_argument(name.text))
        try:
            result = self.apply(name.value, primes, arguments, options)
        except Unreadable as error:
            raise Unreadable(str(error), name.column) from None
        return result if exponent is None else call("power", result, exponent)

    def _function_power(self) -> Expr:
        """The 2 of tanh^2(z)."""
        exponent = None if self.next.kind == "-" else self.atom()
        if not isinstance(exponent, Number) or exponent.value <= 0:
            self._fail("Put this power after the brackets, as in tanh(z)^-1: before them it could mean the inverse.")
        return exponent

    def _argument(self) -> Argument:
        if truth := self._take("truth"):
            return bool(truth.value)
        if (sizes := self._sizes()) is not None:
            return sizes
        return self.comparison()

    def _sizes(self) -> tuple[int, ...] | None:
        """A list of whole numbers, such as the (3, 2) of a stride, if one comes next."""
        start, sizes, commas = self.at, [], 0
        if opener := self._take("(", "["):
            while True:
                sign = -1 if self._take("-") else 1
                if self.next.kind != "number" or self.next.value.value.denominator != 1:
                    break
                sizes.append(sign * int(self.next.value.value))
                self.at += 1
                if not self._take(","):
                    break
                commas += 1
            if (commas or not sizes) and self._take(_CLOSERS[opener.kind]):
                return tuple(sizes)
        self.at = start
        return None

    def _bare_argument(self, name: str) -> Expr:
        """The p of log p."""
        if not self._factor_follows():
            self._fail(f"{name} needs an argument in brackets, as in {name}(x).")
        argument = self.power()
        if self._factor_follows() and self.next.kind not in ("function", "√"):
            self._fail(f"It is not clear how much of this is inside {name}. Put its argument in brackets.")
        return argument

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    def _take(self, *kinds: str) -> Token | None:
        if self.next.kind not in kinds:
            return None
        self.at += 1
        return self.tokens[self.at - 1]

    def _factor_follows(self) -> bool:
        return self.next.kind in _STARTS or (self.next.kind in ("|", "‖") and self.open[-1] != self.next.kind)

    @contextmanager
    def _nested(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > DEEPEST:
            self._too_deep()
        yield
        self.depth -= 1

    @contextmanager
    def _brackets(self, opener: Token) -> Iterator[None]:
        self.open.append(opener.kind)
        yield
        if not self._take(_CLOSERS[opener.kind]):
            if self.next.kind in ("end", ")", "]", "}"):
                raise Unreadable(f"This “{opener.kind}” is never closed.", opener.column)
            self._unexpected()
        self.open.pop()

    def _unexpected(self) -> NoReturn:
        token = self.next
        if token.kind == "end":
            self._fail(f"Something is missing after the last “{self.tokens[self.at - 1].text}”.")
        if token.kind in ")]}" and len(self.open) == 1:
            self._fail(f"This “{token.kind}” closes nothing.")
        if token.kind == "=":
            self._fail("Give just one formula or number here, with no “=” in it.")
        self._fail(f"“{token.text}” was not expected here.")

    def _too_deep(self) -> NoReturn:
        self._fail(f"This is nested too deeply. The limit is {DEEPEST} levels.")

    def _fail(self, message: str) -> NoReturn:
        raise Unreadable(message, self.next.column)


def _with_sign(sign: Token, expr: Expr) -> Expr:
    if sign.kind == "+":
        return expr
    return Number(-expr.value) if isinstance(expr, Number) else call("negate", expr)
