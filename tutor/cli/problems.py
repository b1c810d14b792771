"""Find the problems that a command names."""

import re
from pathlib import Path

import click

from tutor.algebra.suggestions import closest, with_suggestion
from tutor.authoring.document import Message, ProblemError
from tutor.authoring.library import SUFFIXES, CatalogEntry, Library, find_entry, load_problem

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def find(name: str, library: Library) -> CatalogEntry:
    """A path, or the id of a problem in the library."""
    path = Path(name)
    if not path.is_file() and path.suffix.lower() not in SUFFIXES:
        return by_id(name, library.catalog())
    try:
        return CatalogEntry(path, load_problem(path))
    except ProblemError as error:
        return CatalogEntry(path, None, error)


def by_id(name: str, catalog: dict[str, CatalogEntry]) -> CatalogEntry:
    if entry := find_entry(name, catalog):
        return entry
    message = with_suggestion("There is no such problem.", closest(name, catalog))
    return CatalogEntry(Path(name[:100]), None, ProblemError(Message(1, message)))


def printable(text: str) -> str:
    """A file's text must not be able to drive the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def report(path: Path, messages: list[Message], *, err: bool = True) -> None:
    for message in messages:
        click.echo(printable(message.at(str(path))), err=err)


def write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise click.ClickException(f"{path} cannot be written: {error.strerror}.") from None
