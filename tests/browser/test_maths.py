from tests.server import Server
from tests.test_maths import RULED, with_maths

MARKED = r"\cancel{a} \boxed{b} \textcolor{red}{c} \begin{cases} 1 & x \end{cases}" + RULED


def test_an_authors_markings_are_drawn(new_page, problems, tmp_path):
    (problems / "marked.yaml").write_text(with_maths(MARKED), encoding="utf-8")
    with Server(tmp_path / "home", "--problems", problems) as server:
        page = new_page(server.url)
        page.goto("/problems/marked")

        def style(selector, name):
            return page.locator(selector).first.evaluate("(each, name) => getComputedStyle(each)[name]", name)

        assert "linear-gradient" in style("mrow.cancel", "backgroundImage")
        assert style("mrow.boxed", "borderTopStyle") == style("mtd.rule-top", "borderTopStyle") == "solid"
        assert style("mtable.rule-top", "borderBottomStyle") == "solid"
        assert style("[mathcolor] mi", "color") == "rgb(255, 0, 0)"
        assert style("mtd.condition", "paddingLeft") == style("mtd.condition", "fontSize")
