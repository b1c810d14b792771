"""A problem as a single sheet, marked on handing in."""

from contextlib import suppress

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from tutor.course.attempts import Sitting, exam_steps
from tutor.store.work import Closed
from tutor.web.context import sitting_or_404
from tutor.web.forms import field_name, posted_text, text_digest
from tutor.web.views.sheet import SheetPage

blueprint = Blueprint("exam", __name__, url_prefix="/attempts/<attempt_id>/sheet")


@blueprint.get("")
def sheet(attempt_id: str) -> str:
    page = SheetPage(_exam(attempt_id), warned="check" in request.args, merged="merged" in request.args)
    return render_template("exam/sheet.html", page=page)


@blueprint.post("")
def hand_in(attempt_id: str) -> Response:
    sitting = _exam(attempt_id)
    texts = {placed.key: posted_text(placed, request.form) for placed in exam_steps(sitting.lesson)}
    elsewhere = _typed_elsewhere(sitting, texts)
    if sitting.attempt.handed_in_at:
        if any(
            text_digest(text) != text_digest(sitting.drafts.get(key, "")) for key, text in (texts | elsewhere).items()
        ):
            raise Closed(
                "This sheet was handed in already, as it then stood. What you changed since is not part of it."
            )
        return redirect(url_for(".sheet", attempt_id=attempt_id), 303)
    sitting.keep_drafts({key: text for key, text in texts.items() if key not in elsewhere})
    if elsewhere:
        return redirect(url_for(".sheet", attempt_id=attempt_id, merged=1), 303)
    if "save" in request.form:
        return redirect(url_for(".sheet", attempt_id=attempt_id), 303)
    unfinished = sitting.unreadable(texts) or not all(map(str.strip, texts.values()))
    if unfinished and "anyway" not in request.form:
        return redirect(url_for(".sheet", attempt_id=attempt_id, check=1), 303)
    with suppress(Closed):  # By a double click, or by the clock, with these same answers.
        sitting.hand_in(texts)
    return redirect(url_for(".sheet", attempt_id=attempt_id), 303)


def _typed_elsewhere(sitting: Sitting, texts: dict[str, str]) -> dict[str, str]:
    """Saved answers to the questions that this page left untouched. A stale tab must not wipe them out."""
    found = {}
    for key, text in texts.items():
        served, saved = (
            request.form.get(f"served-{field_name(sitting.lesson.by_key[key])}"),
            sitting.drafts.get(key, ""),
        )
        if served == text_digest(text) != text_digest(saved):
            found[key] = saved
    return found


def _exam(attempt_id: str) -> Sitting:
    sitting = sitting_or_404(attempt_id)
    return sitting if sitting.is_exam else abort(404)
