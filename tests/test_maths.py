"""Markings in an author's maths are drawn, or `check` says that they cannot be."""

import pytest

from tests.support import lesson_of, messages_of
from tutor.drawing.maths import convert
from tutor.drawing.paper.handout import handout_of
from tutor.drawing.paper.latex import to_latex
from tutor.drawing.paper.pdf import to_pdf
from tutor.drawing.paper.trees import maths_tree
from tutor.drawing.plain import plain

RULED = r"\begin{array}{|c|c} \hline a & b \\ \hline c & d \\ \hline \end{array}"


def with_maths(latex):
    return f"title: T\nkind: question\nanswer: 1\ntext: |\n  ${latex}$\n"


@pytest.mark.parametrize(
    ("latex", "on_the_page", "on_paper", "in_latex"),
    [
        (r"\cancel{x}", 'class="cancel"', "'cancel'", "{cancel}"),
        (r"\xcancel{x}", 'class="cancel bcancel"', "'bcancel'", "{cancel}"),
        (r"\boxed{x}", 'class="boxed"', "'boxed'", r"\boxed"),
        (r"\textcolor{red}{x}", 'mathcolor="#FF0000"', "'#FF0000'", "{xcolor}"),
        (r"\textbf{x} \textit{y}", "<b>", "'bold'", r"\textbf"),
        (RULED, 'class="rule-top rule-right"', "{'hline': [0, 1, 2], 'vline': [0, 1]}", r"\hline"),
        (r"\begin{array}{c:c} a & b \end{array}", "dashed-right", "'vline': [1]}, True", "{arydshln}"),
        (r"\begin{cases} 1 & x > 0 \\ 0 & x < 0 \end{cases}", 'class="left condition"', "'matrix'", "{cases}"),
    ],
)
def test_a_marking_is_drawn_everywhere(latex, on_the_page, on_paper, in_latex):
    handouts = [handout_of(lesson_of(with_maths(latex)), "0", is_key=False)]
    assert messages_of(with_maths(latex)) == []
    assert on_the_page in convert(latex) and "style=" not in convert(latex).replace("displaystyle", "")
    assert on_paper in repr(maths_tree(latex)) and to_pdf(handouts).startswith(b"%PDF")
    assert in_latex in to_latex(handouts)


def test_a_terminal_shows_what_is_cancelled_or_boxed():
    assert plain(r"\cancel{2} x = \boxed{y}") == "2\u0336x = [y]"


def test_check_names_a_marking_that_cannot_be_drawn():
    [message] = messages_of(with_maths(r"\phase{x}"))
    assert message.line == 5 and "cannot be typeset" in message.text
