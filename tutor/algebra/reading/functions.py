"""Turn a function's name and arguments, as written, into a call."""

from functools import cache

from tutor.algebra.errors import Unreadable
from tutor.algebra.expressions import ONE, Call, Expr, Gate, Number, Option, Ref, call
from tutor.algebra.operations import Operation, row_of
from tutor.algebra.reading.parser import Argument, Parser
from tutor.algebra.reading.resolving import resolve
from tutor.algebra.reading.tokens import tokenise
from tutor.algebra.reading.vocabulary import SHORTHANDS, Vocabulary

PLACEHOLDERS = ("a", "b", "c")
_OPTION_ALIASES = {"dim": "axis", "keepdim": "keepdims", "kernel_size": "size"}
_REQUIRED_OPTIONS = ("at", "shape")


def apply(
    vocabulary: Vocabulary, name: str, primes: int, arguments: list[Argument], options: dict[str, Argument]
) -> Expr:
    gate = vocabulary.gates.get(name) or (_shorthand(name) if name in SHORTHANDS else None)
    template = Call("gate", (), gate=gate) if gate else call(name)
    row = row_of(template)
    if name == "heaviside":
        arguments = arguments[:1]  # NumPy's second argument is the value at 0 alone.
    if name in ("max", "min") and len(arguments) > 2 and not options:
        if len(arguments) > 50:
            raise Unreadable(f"{name} takes at most 50 arguments.")
        arguments = [apply(vocabulary, name, 0, arguments[:-1], {}), arguments[-1]]
    args, chosen = _bind(row, arguments, options)
    if primes:
        return _primed(template, primes).on(*args)
    return template.on(*args).having(**chosen)


def _bind(
    row: Operation, arguments: list[Argument], named: dict[str, Argument]
) -> tuple[list[Expr], dict[str, Option]]:
    least, most = row.arity
    named = {_OPTION_ALIASES.get(key, key): value for key, value in named.items()}
    if "bias" in row.ports and (bias := named.pop("b", None) or named.pop("bias", None)) is not None:
        arguments = [*arguments, bias]
    spare = arguments[most:] if most is not None else []
    args = [argument for argument in arguments[:most] if isinstance(argument, Number | Ref | Call)]
    if len(args) < max(least, len(arguments) - len(spare)) or len(spare) > len(row.options):
        wanted = f"{least} argument{'s' * (least != 1)}" if least == most else f"at least {least} arguments"
        raise Unreadable(f"{row.name} takes {wanted}.")
    options: dict[str, Option] = {}
    for key, value in [*zip(row.options, spare, strict=False), *named.items()]:
        if key not in row.options:
            has = f"Its options are {', '.join(row.options)}." if row.options else "It has none."
            raise Unreadable(f"{row.name} has no option “{key[:40]}”. {has}")
        options[key] = whole_option(key, value)
    for key in _REQUIRED_OPTIONS:
        if key in row.options and key not in options:
            raise Unreadable(f"{row.name} needs {key}=.")
    return args, {key: value for key, value in options.items() if value != row.options[key] or value is True}


def whole_option(key: str, value: Argument) -> Option:
    if isinstance(value, Number) and value.value.denominator == 1:
        value = int(value.value)
    if isinstance(value, Number | Ref | Call) or (value == () and key != "shape"):
        raise Unreadable(f"{key}= takes a whole number, a pair such as (3, 2), True or False.")
    return value


def _primed(template: Call, primes: int) -> Call:
    # Slopes are formulas in this very language, so this import has to wait until the reader exists.
    from tutor.algebra.derivatives import slope_gate

    row = row_of(template)
    if template.gate and row.arity == (1, 1):
        of_a_number = resolve(template.on(ONE), lambda key: ())[0]
        template = of_a_number.on() if isinstance(of_a_number, Call) and of_a_number.gate else call("sum")
    if not row_of(template).elementwise or row.arity != (1, 1) or primes > 1:
        raise Unreadable("One prime can go on a function of one number, as in σ'(z).")
    return Call("gate", (), gate=slope_gate(template))


@cache
def _shorthand(name: str) -> Gate:
    count = 3 if name == "where" else 1
    return Gate(name, PLACEHOLDERS[:count], parse(SHORTHANDS[name], placeholders(*PLACEHOLDERS)))


def placeholders(*names: str) -> Vocabulary:
    return Vocabulary({name: Ref(name) for name in names})


def parse(text: str, vocabulary: Vocabulary) -> Expr:
    """The tree as written, before shapes are considered."""
    tokens = tokenise(text, vocabulary)
    if len(tokens) == 1:
        raise Unreadable("There is nothing here yet.")
    return Parser(tokens, lambda *call_parts: apply(vocabulary, *call_parts)).formula()
