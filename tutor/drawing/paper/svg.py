"""SVG that stands alone, with no style sheet."""

import re
from xml.etree.ElementTree import Element, SubElement

INK, WIRE, WASH, VALUE, GRADIENT, UPDATE = "#1c1f24", "#6b717a", "#f6f5f1", "#0b5cad", "#b34700", "#7a3fb0"
_FONTS = "'New Computer Modern Math', 'STIX Two Math', 'Cambria Math', serif"


def canvas(width: float, height: float, left: float = 0) -> Element:
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"{left:.0f} 0 {width:.0f} {height:.0f}")
    set_attributes(root, width=round(width), height=round(height), font_family=_FONTS, text_anchor="middle", fill=INK)
    add(root, "rect", x=left, width=width, height=height, fill="white")
    return root


def set_attributes(element: Element, **attributes: object) -> None:
    for name, value in attributes.items():
        element.set(name.replace("_", "-"), f"{value:.1f}" if isinstance(value, float) else str(value))


def add(parent: Element, tag: str, **attributes: object) -> Element:
    element = SubElement(parent, tag)
    set_attributes(element, **attributes)
    return element


def add_text(parent: Element, text: str, x: float, y: float, size: int, **attributes: object) -> None:
    if text:
        # XML has no way to write most control characters.
        add(parent, "text", x=x, y=y, font_size=size, **attributes).text = re.sub(r"[\x00-\x1f]", " ", text)
