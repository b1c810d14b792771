"""A problem as a single sheet, marked on handing in."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from tutor.course.attempts import Sitting, exam_steps
from tutor.web.context import sitting_or_404
from tutor.web.forms import posted_text
from tutor.web.views.sheet import SheetPage

blueprint = Blueprint("exam", __name__, url_prefix="/attempts/<attempt_id>/sheet")


@blueprint.get("")
def sheet(attempt_id: str) -> str:
    return render_template("exam/sheet.html", page=SheetPage(_exam(attempt_id), warned="check" in request.args))


@blueprint.post("")
def hand_in(attempt_id: str) -> Response:
    sitting = _exam(attempt_id)
    texts = {placed.key: posted_text(placed, request.form) for placed in exam_steps(sitting.lesson)}
    sitting.keep_drafts(texts)
    unfinished = sitting.unreadable(texts) or not all(map(str.strip, texts.values()))
    if unfinished and "anyway" not in request.form:
        return redirect(url_for(".sheet", attempt_id=attempt_id, check=1), 303)
    sitting.hand_in(texts)
    return redirect(url_for(".sheet", attempt_id=attempt_id), 303)


def _exam(attempt_id: str) -> Sitting:
    sitting = sitting_or_404(attempt_id)
    return sitting if sitting.is_exam else abort(404)
