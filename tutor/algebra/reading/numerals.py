"""Numbers as people write them: 0.25, .25, 2.5e-1, 0,25 and 431 080."""

import re
from fractions import Fraction

from tutor.algebra.errors import Unreadable

_EXPONENT = r"(?:[eE][+-]?[0-9]+)?"
_PLAIN = re.compile(rf"(?:[0-9]+(?:\.(?![a-zA-Z]{{2}})[0-9]*)?|\.[0-9]+){_EXPONENT}")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}(?:([, _])[0-9]{3})(?:\1[0-9]{3})*(?:\.[0-9]+)?(?![0-9])")
_DECIMAL_COMMA = re.compile(rf"[0-9]+,[0-9]+{_EXPONENT}")
_LARGEST_EXPONENT = 300


def read_numeral(text: str, start: int, *, commas_separate: bool, thousands: bool) -> tuple[Fraction, int] | None:
    """The number that starts here and where it ends, if one does."""
    grouped = _GROUPED.match(text, start)
    if grouped and not (commas_separate and grouped[1] == ","):
        digits = grouped[0].replace(grouped[1], "")
        if grouped[0].count(",") == 1 and "." not in digits and not thousands:
            raise Unreadable(
                f"“{grouped[0]}” could be {grouped[0].replace(',', '.')} or {digits}. Write it as one of those."
            )
        return _fraction(digits), grouped.end()
    match = (None if commas_separate else _DECIMAL_COMMA.match(text, start)) or _PLAIN.match(text, start)
    return (_fraction(match[0].replace(",", ".")), match.end()) if match else None


def _fraction(numeral: str) -> Fraction:
    digits, _, exponent = numeral.lower().partition("e")
    if len(digits) > _LARGEST_EXPONENT or len(exponent) > 6 or abs(int(exponent or 0)) > _LARGEST_EXPONENT:
        raise Unreadable(f"That number is too large, too small or too long. The limit is 10^±{_LARGEST_EXPONENT}.")
    return Fraction(numeral)
