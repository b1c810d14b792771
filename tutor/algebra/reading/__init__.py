"""From what people type to an expression: spelling, then tokens, then the grammar, then shapes."""

from functools import cache

from tutor.algebra.errors import Unreadable
from tutor.algebra.expressions import Call, Expr, call, rebuild
from tutor.algebra.reading.functions import parse, placeholders
from tutor.algebra.reading.resolving import resolve
from tutor.algebra.reading.vocabulary import Vocabulary
from tutor.algebra.shapes import Shape

LONGEST = 2000


def read(text: str, vocabulary: Vocabulary) -> tuple[Expr, Shape]:
    """An expression and its shape. Raises `Unreadable` or `ShapeError`. Nothing typed is ever run as code."""
    return settle(read_tree(text, vocabulary), vocabulary)


def read_tree(text: str, vocabulary: Vocabulary) -> Expr:
    """The first half of `read`, for when shapes are not known yet."""
    check_length(text)
    return parse(text, vocabulary)


def settle(tree: Expr, vocabulary: Vocabulary) -> tuple[Expr, Shape]:
    """The second half of `read`."""
    expr, shape = resolve(tree, vocabulary.shape_by_key)
    return rebuild(expr, _rows_as_transposes), shape


def check_length(text: str) -> None:
    if len(text) > LONGEST:
        raise Unreadable(f"This is {len(text):,} characters long. The limit is {LONGEST:,}.")


def _rows_as_transposes(part: Expr) -> Expr:
    return call("transpose", *part.args) if isinstance(part, Call) and part.op == "row" else part


@cache
def rule(text: str, *names: str) -> Expr:
    """One of the product's own rules, over placeholders. Its products and transposes are taken as written."""
    return parse(text, placeholders("a", "b", "c", "g", "out", *names))


__all__ = ["LONGEST", "Vocabulary", "check_length", "read", "read_tree", "rule", "settle"]
