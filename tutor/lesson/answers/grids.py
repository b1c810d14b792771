"""Cut a typed matrix into its entries: [[2, 7], [6, 21]], 2 7; 6 21, pasted rows, LaTeX or a NumPy printout."""

import re

from tutor.algebra.errors import Unreadable
from tutor.algebra.shapes import MAX_AXES

Nested = str | list["Nested"]

_WRAPPERS = re.compile(r"\\(?:left|right|begin\{\w+\}|end\{\w+\})|\$")
# A space parts two entries unless it stands beside an operator: 1 -2 is two entries, and 1 - 2 is one.
_SPACE = r"(?<![-−+*/^·×\s]) +(?![\s*/^·×]|[-−+]\s)"


def split_entries(text: str, *, decimal_commas: bool = False) -> Nested:
    text = _WRAPPERS.sub("", text).replace("\\\\", ";").replace("\r", "").replace("\xa0", " ")
    return _split(text, (r"[;\n]", r"[\t&]", *(() if decimal_commas else (",",)), _SPACE, r"(?<=\])(?=\[)"), 0)


def _split(text: str, separators: tuple[str, ...], depth: int) -> Nested:
    if depth > 3 * MAX_AXES:
        raise Unreadable("This is nested too deeply to be a tensor.")
    text = text.strip(" \n")
    hidden = _brackets_hidden(text)
    for separator in separators:
        if cuts := [match.span() for match in re.finditer(separator, hidden)]:
            starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)]
            pieces = [text[start:end] for start, end in zip(starts, ends, strict=True)]
            if separator == separators[0]:
                pieces = [piece.strip(" ").removesuffix(",") for piece in pieces if piece.strip(" ")]
            elif separator == "," and not pieces[-1].strip():
                pieces.pop()
            # Tabs keep each entry whole, so that it can have a decimal comma or spaces of its own.
            if separator == separators[1]:
                return list(pieces)
            return [_split(piece, separators, depth + 1) for piece in pieces]
    if re.fullmatch(r"[(\[]#*[)\]]", hidden):
        inner = _split(text[1:-1], separators, depth + 1)
        return inner if isinstance(inner, list) else [inner] if text[0] == "[" else text
    return text


def _brackets_hidden(text: str) -> str:
    """The text with whatever is inside brackets replaced by #, so that only the outer level is cut."""
    depth, hidden = 0, []
    for character in text:
        depth -= character in ")]}"
        hidden.append("#" if depth > 0 else character)
        depth += character in "([{"
    if depth:
        raise Unreadable("The brackets do not pair up.")
    return "".join(hidden)


def flattened(nested: Nested) -> tuple[list[str], tuple[int, ...]]:
    """The entries row by row, and their shape."""
    if isinstance(nested, str):
        return [nested], ()
    rows = [flattened(row) for row in nested]
    shapes = {shape for _, shape in rows}
    if len(shapes) != 1:
        lengths = ", ".join(str(len(entries)) for entries, _ in rows[:8])
        raise Unreadable(f"The rows are not all the same length: they have {lengths or 'no'} entries.")
    return [entry for entries, _ in rows for entry in entries], (len(rows), *shapes.pop())
