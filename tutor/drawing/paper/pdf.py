"""Handouts as one PDF, typeset by Typst."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import tostring

import typst

from tutor.drawing.paper.figures import Drawing
from tutor.drawing.paper.graph_files import GraphFile
from tutor.drawing.paper.handout import Handout, Question, Section
from tutor.drawing.paper.trees import maths_tree, prose_tree, untagged
from tutor.solver.labels import scope_title

PAPERS = {"a4": "a4", "letter": "us-letter"}
# In points: the room that a graph has on either paper.
_WIDTH, _HEIGHT = 490, 560
# Points to a pixel. A graph is cut into strips rather than drawn too small to read.
_USUAL_SCALE, _CUT_BELOW, _SMALLEST_SCALE = 0.68, 0.5, 0.3
_MOST_STRIPS = 6
# Typst holds a whole document in memory, at about half a megabyte for each worked question.
MAX_QUESTIONS = 2_000


class PaperError(Exception):
    pass


def check_length(handouts: Sequence[Handout], copies: int = 1) -> None:
    each = sum(len(section.questions) for handout in handouts for section in handout.sections)
    if each * copies > MAX_QUESTIONS:
        advice = "Print fewer variants at a time, and go on from a later one"
        raise PaperError(f"{each * copies:,} questions are past the limit of {MAX_QUESTIONS:,} in one PDF. {advice}.")


def to_pdf(handouts: Sequence[Handout], paper: str = "a4") -> bytes:
    """Each handout starts a page, and numbers its pages from 1."""
    check_length(handouts)
    job = json.dumps({"paper": PAPERS[paper], "handouts": [_handout(each) for each in handouts]})
    layout = Path(__file__).with_name("sheet.typ")
    try:
        pdf: bytes = typst.compile(layout, root=layout.parent, font_paths=_fonts(), sys_inputs={"job": job})
    except typst.TypstError as error:
        raise PaperError(f"This cannot be typeset: {error.message}.") from None
    return pdf


@cache
def _fonts() -> typst.Fonts:
    """Typst's own, and the system's for the scripts that those lack."""
    return typst.Fonts()


def _handout(handout: Handout) -> dict[str, Any]:
    return {
        "title": handout.title,
        "problem": handout.problem,
        "variant": handout.variant,
        "fingerprint": handout.fingerprint,
        "is_key": handout.is_key,
        "points": f"{handout.points:g}",
        "text": prose_tree(handout.text),
        "sections": [_section(section, is_key=handout.is_key) for section in handout.sections],
        "explanation": prose_tree(handout.explanation),
    }


def _section(section: Section, *, is_key: bool) -> dict[str, Any]:
    return {
        "title": section.title,
        "text": prose_tree(section.text) if section.text.strip() else None,
        "facts": {title: [maths_tree(line) for line in lines] for title, lines in section.facts.items()},
        "has_short_text": not _is_long(section.text),
        "has_long_facts": _is_long("\n".join(line for lines in section.facts.values() for line in lines)),
        "notes": section.notes,
        "graph": _graph(GraphFile(section.part.worked, is_key, section.shown)) if section.has_graph else None,
        "drawings": [_drawing(drawing) for drawing in section.drawings],
        "questions": [_question(question) for question in section.questions],
        "explanation": prose_tree(section.explanation),
    }


def _question(question: Question) -> dict[str, Any]:
    texts = [question.prompt, question.working, question.answer, *(text for text, _ in question.choices.values())]
    return {
        **vars(question),
        "points": f"{question.points:g}",
        "prompt": prose_tree(question.prompt),
        "choices": {
            letter: {"text": prose_tree(text), "ticked": ticked} for letter, (text, ticked) in question.choices.items()
        },
        "blanks": [{**vars(each), "label": maths_tree(each.label) if each.label else None} for each in question.blanks],
        "grid": _drawing(question.grid) if question.grid else None,
        "working": prose_tree(question.working),
        "is_long": _is_long("\n".join(texts)) or sum(each.rows for each in question.blanks) > 20,
    }


def _is_long(source: str) -> bool:
    """Whether this prose or maths might not fit on one page, and so must be allowed to break."""
    return len(untagged(source)) > 1500 or source.count("\n") + source.count("\\\\") > 24


def _drawing(drawing: Drawing) -> dict[str, Any]:
    width = float(drawing.svg.attrib["width"])
    scale = min(_USUAL_SCALE, _WIDTH / width)
    if scale < _SMALLEST_SCALE:
        return {"svg": None, "width": _WIDTH, "caption": prose_tree("A figure here is too wide to print.")}
    svg = tostring(drawing.svg, encoding="unicode")
    return {"svg": svg, "width": width * scale, "caption": prose_tree(drawing.caption)}


def _graph(file: GraphFile) -> dict[str, Any]:
    strips = file.strips(_WIDTH / _CUT_BELOW)
    scale = min(_USUAL_SCALE, _WIDTH / max(right - left for left, right in strips), _HEIGHT / file.picture.height)
    if scale < _SMALLEST_SCALE or len(strips) > _MOST_STRIPS:
        return {"strips": [], "height": 0, "caption": "The graph is too large to print."}
    worked, captions = file.worked, []
    if scope := scope_title(worked.first_pass):
        captions.append(f"{scope}.")
    if file.graph.has_tensors:
        captions.append("Shapes are in brackets.")
    elif worked.solution.has_numbers:
        captions.append("Values go above the nodes" + (", and gradients below" if file.graph.wrt else "") + ".")
    if len(strips) > 1:
        captions.append("Each row of the graph continues on the next.")
    return {
        "strips": [{"svg": file.svg(left, right), "width": (right - left) * scale} for left, right in strips],
        "height": len(strips) * file.picture.height * scale,
        "caption": " ".join(captions),
    }
