"""LaTeX as MathML, with each tagged symbol given its role and its place in the graph."""

import re
from html import escape

from markupsafe import Markup
from math_core import LatexError, LatexToMathML

from tutor.drawing.caching import text_cache

# The converter recurses, and would take the process down on absurd nesting.
LONGEST = 60_000
DEEPEST = 150
_CONVERTER = LatexToMathML(fancy_error=False)
CELL_TAG = re.compile(r"\\cell\{(value|gradient|update)\}\{([^{}]*)\}")
# The content security policy forbids inline styles, so the few that matter become classes.
_CLASSES = {"text-align: right": "right", "text-align: left": "left"}


class MathsError(Exception):
    pass


def convert(latex: str, block: bool = False) -> str:
    """Raises `MathsError`."""
    latex = re.sub(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", latex)
    if len(latex) > LONGEST or _depth(latex) > DEEPEST:
        raise MathsError("it is too long, or nested too deeply")
    tags: dict[tuple[str, str], int] = {}

    def as_colour(match: re.Match[str]) -> str:
        # A colour is the one thing that the converter carries through to an element, so it numbers the tag.
        n = tags.setdefault((match[1], match[2]), len(tags))
        return rf"\color[RGB]{{1,{n // 256 % 256},{n % 256}}}"

    def as_class(match: re.Match[str]) -> str:
        colour = re.match(r"color:#01([0-9A-Fa-f]{4})", match[1])
        if colour and int(colour[1], 16) < len(tags):
            role, place = list(tags)[int(colour[1], 16)]
            return f' class="{role}"' + f' data-place="{escape(place)}"' * bool(place)
        return next((f' class="{name}"' for style, name in _CLASSES.items() if style in match[1]), "")

    try:
        mathml = _CONVERTER.convert_with_local_state(CELL_TAG.sub(as_colour, latex), displaystyle=block)
    except LatexError as error:
        raise MathsError(re.sub(r"^\d+: ", "", str(error))) from None
    return re.sub(r"<[^<>]*>", lambda tag: re.sub(r' style="([^"]*)"', as_class, tag[0]), mathml)


def _depth(latex: str) -> int:
    """Commands that follow one another, as in \\sqrt\\sqrt, nest as surely as braces do."""
    depth = deepest = run = 0
    for token in re.findall(r"\\[a-zA-Z]+|\\.|\S", latex):
        depth += (token in ("{", r"\left", r"\begin")) - (token in ("}", r"\right", r"\end") and depth > 0)
        run = run + 1 if token[0] in "\\^_" else 0
        deepest = max(deepest, depth + run)
    return deepest


@text_cache
def mathml(latex: str, block: bool = False) -> Markup:
    """Maths that cannot be typeset is shown as it was typed."""
    try:
        return Markup(convert(latex, block))
    except MathsError:
        return Markup("<code>{}</code>").format(CELL_TAG.sub("", latex)[:2000])
