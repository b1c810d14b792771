"""`mark`: verdicts for a CSV of answers."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tutor.authoring.building import build_lesson
from tutor.authoring.document import ProblemError
from tutor.authoring.library import Library, Shelved
from tutor.cli import problems
from tutor.cli.answers_file import LARGEST_FILE, AnswersError, Row, read_answers
from tutor.drawing.prose import to_text
from tutor.lesson.lesson import Lesson
from tutor.lesson.marking import Marker
from tutor.lesson.marks import Mark, literal

_COLOURS = {"correct": "green", "follows": "cyan", "wrong": "red", "invalid": "yellow"}


@dataclass
class _Session:
    shelves: dict[str, Shelved]
    lessons: dict[tuple[str, int], Lesson | ProblemError] = field(default_factory=dict)
    markers: dict[tuple[str, str, int], Marker] = field(default_factory=dict)

    def mark(self, row: Row) -> Mark:
        if row.fault:
            return Mark("invalid", literal(row.fault))
        lesson = self._lesson(row.problem, row.seed)
        if isinstance(lesson, ProblemError):
            return Mark("invalid", literal(f"The problem cannot be used: {lesson.messages[0].text}"))
        return self.markers.setdefault((row.student, row.problem, row.seed), Marker(lesson)).mark(row.step, row.answer)

    def _lesson(self, name: str, seed: int) -> Lesson | ProblemError:
        if (name, seed) not in self.lessons:
            found = problems.by_id(name, self.shelves)
            try:
                self.lessons[name, seed] = build_lesson(found.sound(), seed)
            except ProblemError as error:
                problems.report(found.path, error.messages)
                self.lessons[name, seed] = error
        return self.lessons[name, seed]


@click.command()
@click.argument("answers", metavar="ANSWERS.csv", type=click.File("rb"))
@click.option("--problems", "folder", type=problems.FOLDER, help="Look here for problems before the bundled ones.")
@problems.as_json
def mark(answers: BinaryIO, folder: Path | None, as_json: bool) -> None:
    """Mark rows of student, problem, step, answer and, if need be, seed."""
    try:
        rows = read_answers(answers.read(LARGEST_FILE + 1))
    except AnswersError as error:
        click.echo(f"{answers.name}:{error.line}: {error}", err=True)
        raise SystemExit(1) from None
    session = _Session(Library((folder,) if folder else ()).shelves())
    table = Table("Student", "Problem", "Step", "Answer", "Verdict", "Feedback", box=None)
    for row in rows:
        result = session.mark(row)
        feedback = to_text(result.feedback) + (f" (Column {result.column}.)" if result.column else "")
        if as_json:
            about = {"student": row.student, "problem": row.problem, "step": row.step}
            click.echo(
                json.dumps({**about, "verdict": result.verdict, "mistakes": result.mistakes, "feedback": feedback})
            )
            continue
        cells = [
            Text(problems.printable(text), overflow="fold")
            for text in (row.student, row.problem, row.step, row.answer[:200], feedback)
        ]
        table.add_row(
            *cells[:4], Text("\n".join([result.verdict, *result.mistakes]), _COLOURS.get(result.verdict, "")), cells[4]
        )
    if not as_json:
        Console().print(table)
    raise SystemExit(int(any(isinstance(lesson, ProblemError) for lesson in session.lessons.values())))
