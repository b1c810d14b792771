"""`check`: every error in a problem file, at its line."""

import json

import click

from tutor.authoring.checking import USUAL_VARIANTS, Report, check_file
from tutor.authoring.document import ProblemError
from tutor.authoring.library import CatalogEntry, Library, read_file
from tutor.cli import problems


@click.command()
@click.argument("names", metavar="PROBLEM...", nargs=-1, required=True)
@click.option(
    "--variants",
    type=click.IntRange(0, 1000),
    default=USUAL_VARIANTS,
    show_default=True,
    help="How many variants to try, besides the problem as written.",
)
@problems.as_json
def check(names: tuple[str, ...], variants: int, *, as_json: bool) -> None:
    """Report the errors in problem files, and warn of numbers that teach badly."""
    library, failed = Library(), False
    for name in names:
        found = problems.find(name, library)
        report = _report(found, variants)
        failed |= bool(report.errors)
        if as_json:
            for message in report.messages:
                about = {"file": str(found.path), "line": message.line}
                click.echo(json.dumps(about | {"message": message.text, "warning": message.warning}))
        elif report.messages:
            problems.report(found.path, report.messages, err=False)
        else:
            click.echo(problems.printable(f"{name} is sound ({report.summary})."))
    raise SystemExit(int(failed))


def _report(found: CatalogEntry, variants: int) -> Report:
    try:
        return check_file(read_file(found.path), found.path.stem, found.path.parent, variants)
    except ProblemError as error:
        return Report((found.error or error).messages)
