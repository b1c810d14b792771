"""Cut text at separators that are outside every bracket."""

import re

_BRACKET = re.compile(r"(?P<opening>[(\[{]|\\begin)|(?P<closing>[)\]}]|\\end)")


def split_outside_brackets(text: str, separator: str) -> list[tuple[int, str]]:
    """Each piece, with its offset in the text. `separator` is a regular expression."""
    pieces, start, depth = [], 0, 0
    for match in re.finditer(f"{_BRACKET.pattern}|{separator}", text):
        if match["opening"]:
            depth += 1
        elif match["closing"]:
            depth -= 1
        elif depth == 0:
            pieces.append((start, text[start : match.start()]))
            start = match.end()
    return [*pieces, (start, text[start:])]
