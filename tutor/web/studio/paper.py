"""Worksheets, keys, answer sheets and graphs to download."""

from flask import Blueprint, abort, render_template, request
from werkzeug.wrappers import Response

from tutor.attempts.sharing import problem_named
from tutor.authoring.checking import check_file
from tutor.authoring.document import ProblemError
from tutor.authoring.exporting import Worksheet, count_repeats, first_variant, handouts, sheets_of
from tutor.authoring.variants import how_to_vary
from tutor.classes.spreadsheets import answer_sheet_csv
from tutor.drawing.paper.graph_files import GraphFile
from tutor.drawing.paper.latex import to_latex
from tutor.drawing.paper.pdf import PAPERS, PaperError, to_pdf
from tutor.drawing.prose import to_text
from tutor.store.authored import Authored
from tutor.web.context import services
from tutor.web.downloads import download
from tutor.web.studio.texts import own_or_404

blueprint = Blueprint("paper", __name__, url_prefix="/<id>/paper")
# Other costly requests wait meanwhile. More are printed in batches.
MAX_VARIANTS = 60
FILES = ("worksheet.pdf", "key.pdf", "answers.csv", "worksheet.tex", "key.tex")


@blueprint.get("")
def page(id: str) -> str:
    return _page(own_or_404(id))


@blueprint.post("")
def export(id: str) -> Response | tuple[str, int]:
    authored, form = own_or_404(id), request.form
    wanted, paper, count = form["file"], form.get("paper", "a4"), form.get("count", 1, type=int)
    if wanted not in FILES or paper not in PAPERS:
        abort(400)
    if not 1 <= count <= MAX_VARIANTS:
        return _page(authored, f"Choose from 1 to {MAX_VARIANTS} variants. For more, go on from a later one."), 422
    if check_file(authored.text.encode(), id, variants=0).errors:
        return _page(authored), 422
    # The sheet names a revision, so that its answers are marked against the very text that was printed.
    revision = services().authored.keep_revision(id, authored.text, publish=False)
    problem = problem_named(revision.name, revision.text)
    try:
        first = first_variant(count if count > 1 else None, form.get("first", type=int), fresh="fresh" in form)
        sheets = sheets_of(problem, first, count, for_pdf=wanted.endswith(".pdf"))
        if count > 1 and count_repeats(sheets) == count - 1:
            advice = to_text(how_to_vary(problem, redraw="" if first.fresh else "tick “Redraw fixed numbers”"))
            return _page(authored, f"Every variant would have the same numbers. {advice}"), 422
        return download(_content(sheets, wanted, paper), authored.title, f"-{wanted}")
    except ProblemError as error:
        return _page(authored, f"One of the variants cannot be built: {error}"), 422
    except PaperError as error:
        return _page(authored, str(error)), 422


def _content(sheets: list[Worksheet], wanted: str, paper: str) -> bytes:
    if wanted.endswith(".csv"):
        return answer_sheet_csv(sheets)
    pages = handouts(sheets, is_key=wanted.startswith("key"))
    return to_pdf(pages, paper) if wanted.endswith(".pdf") else to_latex(pages).encode()


@blueprint.get("/graph-<int:part>.<any(svg, dot):ending>")
def graph(id: str, part: int, ending: str) -> Response:
    authored = own_or_404(id)
    lesson = check_file(authored.text.encode(), id, variants=0).lesson
    if lesson is None or part >= len(lesson.parts) or lesson.parts[part].worked.graph is None:
        abort(404, "The draft has no such graph.")
    file = GraphFile(lesson.parts[part].worked, solved="solved" in request.args)
    title = f"{authored.title} {lesson.parts[part].id} {'solved' * file.solved}"
    return download((file.svg() if ending == "svg" else file.dot()).encode(), title, f".{ending}")


def _page(authored: Authored, refusal: str = "") -> str:
    report = check_file(authored.text.encode(), authored.id, variants=0)
    return render_template(
        "studio/paper.html",
        authored=authored,
        report=report,
        refusal=refusal,
        max_variants=MAX_VARIANTS,
    )
