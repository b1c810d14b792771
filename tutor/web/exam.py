"""A problem as a single sheet, marked on handing in."""

from contextlib import suppress

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from tutor.attempts.session import AttemptSession, exam_steps
from tutor.store.work import Closed
from tutor.web.context import session_or_404
from tutor.web.forms import posted_edits
from tutor.web.views.sheet import ExamPage

blueprint = Blueprint("exam", __name__, url_prefix="/attempts/<attempt_id>/sheet")


@blueprint.get("")
def sheet(attempt_id: str) -> str:
    page = ExamPage(_exam(attempt_id), warned="check" in request.args)
    return render_template("exam/sheet.html", page=page)


@blueprint.post("")
def hand_in(attempt_id: str) -> Response | tuple[str, int]:
    session = _exam(attempt_id)
    edits = posted_edits(exam_steps(session.lesson), request.form)
    try:
        conflicts = session.keep_drafts(edits)
    except Closed:
        if session.changes_in(edits):
            raise
        return _to_sheet(attempt_id)  # A double click, or the clock, handed in these same answers.
    session = _exam(attempt_id)  # With what has just been saved.
    if conflicts:
        unsaved = session.changes_in({key: edits[key] for key in conflicts})
        return render_template("exam/sheet.html", page=ExamPage(session, merged=True, unsaved=unsaved)), 409
    if "save" in request.form:
        return _to_sheet(attempt_id)
    texts = {placed.key: session.drafts.get(placed.key, "") for placed in exam_steps(session.lesson)}
    unfinished = session.unreadable(texts) or not all(map(str.strip, texts.values()))
    if unfinished and "anyway" not in request.form:
        return _to_sheet(attempt_id, check=1)
    with suppress(Closed):  # By a double click, or by the clock, with these same answers.
        session.hand_in(texts)
    return _to_sheet(attempt_id)


def _to_sheet(attempt_id: str, check: int | None = None) -> Response:
    return redirect(url_for(".sheet", attempt_id=attempt_id, check=check), 303)


def _exam(attempt_id: str) -> AttemptSession:
    session = session_or_404(attempt_id)
    return session if session.is_exam else abort(404)
