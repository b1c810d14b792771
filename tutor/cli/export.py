"""`export`: worksheets, keys, answer sheets and graphs."""

import re
from pathlib import Path

import click

from tutor.authoring.document import ProblemError
from tutor.authoring.exporting import (
    MAX_VARIANTS,
    Worksheet,
    count_repeats,
    first_variant,
    handouts,
    sheets_of,
)
from tutor.authoring.library import Library
from tutor.authoring.problem import Problem
from tutor.authoring.variants import how_to_vary
from tutor.classes.spreadsheets import answer_sheet_csv
from tutor.cli import problems
from tutor.drawing.paper.graph_files import GraphFile
from tutor.drawing.paper.latex import to_latex
from tutor.drawing.paper.pdf import PAPERS, PaperError, to_pdf
from tutor.drawing.prose import to_text

FORMATS = (".pdf", ".tex", ".svg", ".dot", ".csv")


@click.command()
@click.argument("names", metavar="PROBLEM...", nargs=-1, required=True)
@click.option("--output", "-o", type=problems.NEW_FILE, required=True, help=f"Ends in one of {', '.join(FORMATS)}.")
@click.option("--key", "is_key", is_flag=True, help="The worked key, in place of the worksheet.")
@click.option("--variants", "count", type=click.IntRange(1, MAX_VARIANTS), help="This many, skipping repeats.")
@click.option("--seed", type=int, help="Which variant, or the first of them.")
@click.option("--fresh", is_flag=True, help="Redraw the fixed numbers too. The variants are then F1, F2 and so on.")
@click.option("--paper", type=click.Choice(list(PAPERS), case_sensitive=False), default="a4", show_default=True)
def export(
    names: tuple[str, ...], output: Path, count: int | None, seed: int | None, paper: str, *, is_key: bool, fresh: bool
) -> None:
    """Write a worksheet or its key (.pdf, .tex), the graph (.svg, .dot), or an answer sheet for `mark` (.csv)."""
    ending = output.suffix.lower()
    if ending not in FORMATS:
        raise click.BadParameter(f"The name must end in one of {', '.join(FORMATS)}.", param_hint="--output")
    library, by_problem, failed = Library(), [], False
    for name in names:
        found = problems.find(name, library)
        try:
            by_problem.append(
                sheets_of(found.sound(), first_variant(count, seed, fresh=fresh), count or 1, for_pdf=ending == ".pdf")
            )
        except PaperError as error:
            raise click.ClickException(f"{error} --seed gives the first.") from None
        except ProblemError as error:
            problems.report(found.path, error.messages)
            failed = True
            continue
        _warn(name, found.sound(), by_problem[-1], in_latex=ending == ".tex")
    # Each student's sheets come together.
    sheets = [sheet for bundle in zip(*by_problem, strict=True) for sheet in bundle]
    if sheets:
        for path, content in _files(sheets, output, is_key=is_key, paper=paper).items():
            problems.write(path, content)
            click.echo(problems.printable(f"Wrote {path}."))
    raise SystemExit(int(failed))


def _warn(name: str, problem: Problem, sheets: list[Worksheet], *, in_latex: bool) -> None:
    first, last, notes = sheets[0].variant, sheets[-1].variant, []
    if last.seed - first.seed >= len(sheets):
        notes.append(f"Variants with the same numbers as an earlier one are skipped, so the last is {last}.")
    if repeats := count_repeats(sheets):
        advice = to_text(how_to_vary(problem, redraw="" if first.fresh else "add --fresh"))
        notes.append(f"{repeats} of the {len(sheets)} variants had to repeat another's numbers. {advice}")
    if in_latex and any(section.drawings for section in handouts(sheets[:1], is_key=False)[0].sections):
        notes.append("Its figures are left out of LaTeX. A PDF has them.")
    for note in notes:
        click.echo(problems.printable(f"{name}: warning: {note}"), err=True)


def _files(sheets: list[Worksheet], output: Path, paper: str, *, is_key: bool) -> dict[Path, bytes]:
    match output.suffix.lower():
        case ".pdf":
            try:
                return {output: to_pdf(handouts(sheets, is_key=is_key), paper)}
            except PaperError as error:
                raise click.ClickException(str(error)) from None
        case ".tex":
            return {output: to_latex(handouts(sheets, is_key=is_key)).encode()}
        case ".csv":
            return {output: answer_sheet_csv(sheets)}
    return _graphs(sheets, output, is_key=is_key)


def _graphs(sheets: list[Worksheet], output: Path, *, is_key: bool) -> dict[Path, bytes]:
    """A file for each graph. Where there are several, each name says what sets it apart."""
    graphs = {
        (sheet.lesson.id, part.id, str(sheet.variant)): GraphFile(part.worked, is_key)
        for sheet in sheets
        for part in sheet.lesson.parts
        if part.worked.graph
    }
    if not graphs:
        raise click.ClickException("There is no computation graph to draw: no exercise has a model.")
    differs = [len(set(column)) > 1 for column in zip(*graphs, strict=True)]
    files = {}
    for names, graph in graphs.items():
        tail = "".join(f"-{name}" for name, needed in zip(names, differs, strict=True) if needed and name)
        path = output.with_stem(output.stem + re.sub(r"[^\w.-]", "_", tail))
        files[path] = (graph.svg() if output.suffix.lower() == ".svg" else graph.dot()).encode()
    return files
