"""Marking an uploaded file of answers. Nothing of it is kept."""

from base64 import b64encode

from flask import Blueprint, render_template, request

from tutor.attempts.sharing import DRAFT, open_authored
from tutor.authoring.answers_file import AnswersError, read_answers
from tutor.authoring.bulk_marking import BulkMarker, commonest_mistakes, totals
from tutor.authoring.document import Message, ProblemError
from tutor.authoring.library import find_entry
from tutor.authoring.problem import Problem
from tutor.classes.spreadsheets import marks_csv, totals_csv
from tutor.store.authored import is_authored
from tutor.store.references import ProblemRef, parse_ref
from tutor.web.accounts.sessions import instructor
from tutor.web.context import services

blueprint = Blueprint("marks", __name__, url_prefix="/marks")
# Other costly requests wait meanwhile. The command line takes more.
MAX_ROWS = 20_000
MAX_LESSONS = 500
MAX_ROWS_SHOWN = 500


@blueprint.get("")
def form() -> str:
    return render_template("studio/marks.html", refusal="")


@blueprint.post("")
def mark() -> str | tuple[str, int]:
    file = request.files.get("file")
    if not file:
        return _refused("Choose a file first.")
    try:
        rows = read_answers(file.read())
    except AnswersError as error:
        return _refused(f"{file.filename}, line {error.line}: {error}")
    if not rows:
        return _refused(f"{file.filename} has no answers under its header.")
    if len(rows) > MAX_ROWS or len({(row.problem, row.variant) for row in rows}) > MAX_LESSONS:
        limit = f"{MAX_ROWS:,} rows or {MAX_LESSONS} variants"
        return _refused(f"The file is past this page's limit of {limit}. Split it, or use the mark command.")
    marker = BulkMarker(_problem)
    marked = [marker.mark(row) for row in rows]
    summed = totals(marked)
    return render_template(
        "studio/marked.html",
        name=file.filename,
        count=len(marked),
        marked=marked[:MAX_ROWS_SHOWN],
        totals=summed,
        mistakes=commonest_mistakes(marked),
        failures=marker.failures,
        # A revision cannot be edited.
        unverified=sorted(name for name in marker.unverified if not is_authored(name.lower())),
        marks_url=_as_url(marks_csv(marked)),
        totals_url=_as_url(totals_csv(summed)),
    )


def _refused(why: str) -> tuple[str, int]:
    return render_template("studio/marks.html", refusal=why), 422


def _as_url(content: bytes) -> str:
    return "data:text/csv;base64," + b64encode(content).decode()


def _problem(name: str) -> Problem:
    store = services().authored
    if not is_authored(name.lower()):
        if entry := find_entry(name, services().library.files()):
            return entry.sound()
    elif (authored := store.get(parse_ref(name.lower()).id)) and authored.owner == instructor().id:
        name = name.lower()
        names = (
            [name]
            if parse_ref(name).revision
            else [each.name for each in store.revisions(name)] or [str(ProblemRef(name, DRAFT))]
        )
        if len(names) > 1:
            advice = f"Say which, as the foot of the worksheet does: for the latest, {names[0]}."
            raise ProblemError(Message(1, f"It has {len(names)} revisions. {advice}"))
        if problem := open_authored(store, names[0], instructor()):
            return problem
    raise ProblemError(Message(1, "There is no such problem. Its name is at the foot of the worksheet."))
