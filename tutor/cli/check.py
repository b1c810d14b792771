"""`check`: every fault in a problem file, at its line."""

import json

import click

from tutor.authoring.checking import check_problem
from tutor.authoring.library import Library
from tutor.cli import problems


@click.command()
@click.argument("names", metavar="PROBLEM...", nargs=-1, required=True)
@problems.as_json
def check(names: tuple[str, ...], as_json: bool) -> None:
    """Report the errors in problem files, and warn of numbers that teach badly."""
    library, failed = Library(), False
    for name in names:
        found = problems.find(name, library)
        messages = check_problem(found.problem) if found.problem else found.error.messages if found.error else []
        failed |= any(not message.warning for message in messages)
        if as_json:
            for message in messages:
                click.echo(
                    json.dumps(
                        {
                            "file": str(found.path),
                            "line": message.line,
                            "message": message.text,
                            "warning": message.warning,
                        }
                    )
                )
        elif messages:
            problems.report(found.path, messages, err=False)
        else:
            click.echo(problems.printable(f"{name} is sound."))
    raise SystemExit(int(failed))
