"""Handouts as a LaTeX document, for LuaLaTeX or XeLaTeX.

Prose is escaped, and maths is let through only if each command in it is one that typesets maths. Nothing that a
problem's author writes can therefore define a macro, read a file or run a program.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from markdown_it.tree import SyntaxTreeNode

from tutor.drawing.maths import MathsError, convert
from tutor.drawing.paper.handout import Handout, Question, Section
from tutor.drawing.paper.trees import syntax_tree, untagged

PREAMBLE = r"""% !TeX program = lualatex
\documentclass[11pt]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath}"""
_SETTINGS = r"""\usepackage{unicode-math}
\setcounter{MaxMatrixCols}{2500}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6em}
\begin{document}"""
# By the commands that need them. A small TeX installation lacks these, so they are loaded only at need.
_PACKAGES = {
    r"\\[bx]?cancel\b": r"\usepackage{cancel}",
    r"\\(?:text)?color\b": r"\usepackage[dvipsnames]{xcolor}",
    r"\\hdashline\b|\\begin\{array\}\{[^}]*:": r"\usepackage{arydshln}",
    r"\\begin\{[dr]+cases\}": r"\usepackage{mathtools}",
}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "{}$&#_%"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "[": "{[}", "]": "{]}"}
)
# Characters that the text font lacks, and the maths font has.
_MATHS_ONLY = re.compile("[\u0391-\u03c9\u2190-\u22ff]")
_DEFINES = re.compile(r"\\(?:\w*command|[egx]?def|let|global|Declare\w*)")
_WRAPPERS = {
    "paragraph": ("", "\n\n"),
    "strong": (r"\textbf{", "}"),
    "em": (r"\emph{", "}"),
    "blockquote": ("\\begin{quote}\n", "\\end{quote}\n"),
    "bullet_list": ("\\begin{itemize}\n", "\\end{itemize}\n"),
    "ordered_list": ("\\begin{enumerate}\n", "\\end{enumerate}\n"),
    "list_item": (r"\item ", ""),
    "softbreak": (" ", ""),
    "hardbreak": ("\\newline\n", ""),
}


def to_latex(handouts: Sequence[Handout]) -> str:
    pages = "\n\n\\clearpage\n\n".join("\n\n".join(filter(None, _handout(each))) for each in handouts)
    packages = "".join(f"{line}\n" for command, line in _PACKAGES.items() if re.search(command, pages))
    return f"{PREAMBLE}\n{packages}{_SETTINGS}\n\n{pages}\n\n\\end{{document}}\n"


def _handout(handout: Handout) -> Iterator[str]:
    yield rf"\section*{{{_text(handout.title)}}}"
    opening = r"\textbf{Worked key}\hfill" if handout.is_key else r"Name \hrulefill\quad"
    problem = rf"Problem \texttt{{{_text(handout.problem)}}}"
    yield rf"{opening} {problem}, variant {handout.variant}, fingerprint \texttt{{{handout.fingerprint}}}"
    yield _prose(handout.text)
    for section in handout.sections:
        yield from _section(section)
    yield _prose(handout.explanation)


def _section(section: Section) -> Iterator[str]:
    yield (rf"\subsection*{{{_text(section.title)}}}" if section.title else "")
    yield _prose(section.text)
    for title, lines in section.facts.items():
        yield rf"{{\raggedright\textbf{{{title}.}} " + "\\qquad\n".join(map(_inline, lines)) + r"\par}"
    yield _text(section.notes)
    for question in section.questions:
        yield from _question(question)
    yield _prose(section.explanation)


def _question(question: Question) -> Iterator[str]:
    yield (rf"\subsubsection*{{{_text(question.heading)}}}" if question.heading else "")
    scope = rf"\emph{{{question.scope}.}} " if question.scope else ""
    number = rf"\textbf{{{question.number}.}} " if question.number else ""
    yield f"{number}{scope}{_prose(question.prompt)}"
    for letter, (text, ticked) in question.choices.items():
        box = r"\mdlgblksquare" if ticked else r"\mdlgwhtsquare"
        yield rf"\quad ${box}$ {letter}. {_prose(text)}"
    yield (rf"\vspace{{{7 * question.room}mm}}" if question.room else "")
    for blank in question.blanks:
        yield (_inline(f"{blank.label} =") if blank.label else r"\leavevmode") + r" \hrulefill"
        yield (rf"\vspace{{{7 * blank.rows}mm}}" if blank.rows > 1 else "")
    yield _prose(question.working)
    yield (rf"Answer: \texttt{{{_text(question.answer)}}}" if question.answer else "")


def _text(text: str) -> str:
    escaped = re.sub(r"[\x00-\x1f\x7f]", " ", text).translate(_ESCAPES)
    return _MATHS_ONLY.sub(lambda match: f"${match[0]}$", escaped)


def _prose(markdown: str) -> str:
    return _node(syntax_tree(markdown)).strip()


def _node(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text":
            return _text(node.content)
        case "code_inline":
            return _typed(node.content)
        case "fence" | "code_block":
            return "\\newline\n".join(_typed(line).replace(" ", "\\ ") for line in node.content.splitlines()) + "\n\n"
        case "math_inline":
            return _inline(node.content)
        case "math_block" | "math_inline_double":
            maths = _safe_maths(node.content)
            return f"\\[ {maths} \\]\n" if maths else _typed(untagged(node.content))
        case "table":
            rows = [row.children for part in node.children for row in part.children]
            head, *body = ("{}" + " & ".join(map(_node, row)) + " \\\\\n" for row in rows)
            return f"\\begin{{tabular}}{{{'l' * len(rows[0])}}}\n{head}\\hline\n{''.join(body)}\\end{{tabular}}\n\n"
    before, after = _WRAPPERS.get(node.type, ("", ""))
    if node.type == "link" and node.markup != "autolink":
        after = f" ({_typed(str(node.attrs['href']))})"
    return before + "".join(map(_node, node.children)) + after


def _typed(text: str) -> str:
    return rf"\texttt{{{_text(text)}}}"


def _inline(latex: str) -> str:
    maths = _safe_maths(latex)
    return rf"\({maths}\)" if maths else _typed(untagged(latex))


def _safe_maths(tagged: str) -> str:
    """Empty unless it is maths and nothing else."""
    # TeX reads ^^5c as a backslash, and a comment would hide the rest of a line from these checks.
    latex = " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", untagged(tagged)).split())
    if "^^" in latex or re.search(r"[%#$]", re.sub(r"\\.", "", latex)):
        return ""
    try:
        convert(latex)
    except MathsError:
        return ""
    return latex if all(map(_typesets_maths, re.findall(r"\\(?:[a-zA-Z]+|.)", latex))) else ""


@lru_cache(maxsize=1024)
def _typesets_maths(command: str) -> bool:
    """The page's converter knows only such commands, apart from those that define others."""
    try:
        convert(command)
    except MathsError as error:
        if "Unknown command" in str(error):
            return False
    return not _DEFINES.fullmatch(command)
