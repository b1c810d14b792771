"""LaTeX as Unicode text, for a terminal. It is read off the MathML, so it says what the page says."""

import html
import re
import unicodedata
from xml.etree.ElementTree import Element, fromstring

from tutor.algebra.names import NameParts
from tutor.drawing.caching import text_cache
from tutor.drawing.maths import MathsError, convert

_RAISED = dict(zip("0123456789+−()⊤′i", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵀ′ⁱ", strict=True))
_LOWERED = dict(zip("0123456789ij", "₀₁₂₃₄₅₆₇₈₉ᵢⱼ", strict=True))
_ACCENTS = {"ˆ": "\u0302", "^": "\u0302", "¯": "\u0304", "‾": "\u0304", "˜": "\u0303", "~": "\u0303"}
_SPACED = set("=≈+×⊙⋅·→<>←∈")


@text_cache
def plain(latex: str) -> str:
    try:
        text = _cleaned(_text(mathml_tree(latex)))
    except MathsError:
        return latex
    return "\n".join(re.sub(r"[ \xa0]+", " ", line).strip() for line in text.split("\n"))


def scripts(latex: str) -> NameParts:
    """A displayed name as its base and its scripts, for a drawing to set by itself."""
    try:
        element = mathml_tree(latex)
    except MathsError:
        return NameParts(latex, "", "")
    while len(element) == 1:
        element = element[0]
    texts = [_cleaned(_text(child)).replace(" ", "") for child in element]
    match element.tag:
        case "msubsup" | "msub":
            return NameParts(texts[0], "", *texts[1:])
        case "msup":
            return NameParts(texts[0], "", "", texts[1])
    return NameParts(plain(latex), "", "")


def mathml_tree(latex: str) -> Element:
    # XML knows only five of HTML's named entities.
    return fromstring(
        re.sub(r"&(?!(?:lt|gt|amp|quot|apos);)\w+;", lambda entity: html.unescape(entity[0]), convert(latex))
    )


def _cleaned(text: str) -> str:
    return re.sub("[\u2061-\u2064\ufe00\ufe01]", "", text)


def _text(element: Element) -> str:  # noqa: C901 (one flat match)
    parts = [_text(child) for child in element]
    match element.tag, parts:
        case "mrow", _ if element.get("class") == "boxed":
            return f"[{''.join(parts)}]"
        case "mrow", _ if "cancel" in element.get("class", ""):
            return "".join(f"{character}\u0336" for character in "".join(parts).strip())
        case "mfrac", [top, bottom]:
            return f"{_held(top)}/{_held(bottom)}"
        case "msqrt", _:
            return f"√{_held(''.join(parts))}"
        case "mover", [base, accent] if accent in _ACCENTS:
            return unicodedata.normalize("NFC", base + _ACCENTS[accent])
        case "msup" | "mover", [base, above]:
            return base + _script(above, _RAISED, "^")
        case "msub" | "munder", [base, below]:
            return base + _script(below, _LOWERED, "_")
        case "msubsup" | "munderover", [base, below, above]:
            return base + _script(below, _LOWERED, "_") + _script(above, _RAISED, "^")
        case "mtable", _:
            return "\n".join(parts) if any("=" in row or "≈" in row for row in parts) else "; ".join(parts)
        case "mtr", _:
            return " ".join(parts)
        case "mspace", _:
            return " " if element.get("width") else ""
        case "mo", _ if element.text in _SPACED:
            return f" {element.text} "
    if parts:
        # A minus after something is a subtraction, and gets room.
        return "".join(
            " − "
            if part == "−" and n and parts[n - 1].strip() not in ("", "(", "=", "≈", ",")
            else part + (" " if part == "," else "")
            for n, part in enumerate(parts)
        )
    return unicodedata.normalize("NFKC", element.text or "") if element.tag == "mi" else element.text or ""


def _held(text: str) -> str:
    text = text.strip()
    return f"({text})" if re.search(r"[ /]", re.sub(r"\([^()]*\)|\[[^][]*\]", "", text)) else text


def _script(text: str, letters: dict[str, str], mark: str) -> str:
    return "".join(map(letters.__getitem__, text)) if set(text) <= set(letters) else mark + _held(text)
