"""Writing a problem: the editor's page, saving as one types, and the preview."""

from flask import Blueprint, current_app, flash, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from tutor.attempts.session import start_attempt
from tutor.attempts.sharing import DRAFT
from tutor.authoring.checking import Report, check_file
from tutor.authoring.document import Message
from tutor.authoring.variants import Variant
from tutor.store.authored import Authored
from tutor.store.references import ProblemRef
from tutor.web.context import services, student
from tutor.web.studio.preview import Preview
from tutor.web.studio.texts import own_or_404, posted_text, title_of

blueprint = Blueprint("editor", __name__, url_prefix="/<id>")
MAX_SEED = 10**9


@blueprint.get("")
def page(id: str) -> str:
    authored = own_or_404(id)
    return _page(authored, authored.text)


@blueprint.post("")
def act(id: str) -> Response | tuple[str, int]:
    """Every button saves first, so that it acts on the text that is on the screen."""
    action, text, variant = request.form.get("action"), posted_text(), _variant()
    authored = _save(id, text, overwrite=action == "overwrite")
    if authored.text != text:
        return _page(authored, text), 409
    if action == "publish":
        report = check_file(text.encode(), id)
        if report.errors:
            return _page(authored, text, "Fix the errors, and then publish.", report), 422
        revision = services().authored.keep_revision(id, text, publish=True)
        flash(f"Revision {revision.number} is published.")
        return redirect(url_for("studio.publishing.sharing", id=id), 303)
    if action == "try":
        lesson = Preview.of(text, variant).lesson
        if lesson is None:
            return _page(authored, text, "Fix the errors, and then try it."), 422
        attempt = start_attempt(services().store, student(), str(ProblemRef(id, DRAFT)), lesson)
        return redirect(url_for("lesson.page", attempt_id=attempt.id), 303)
    seed = variant.seed + {"next": 1, "previous": -1}.get(action or "", 0)
    return redirect(url_for(".page", id=id, seed=seed or None, fresh=variant.fresh or None), 303)


@blueprint.post("/draft")
def save(id: str) -> tuple[dict[str, object], int]:
    text = posted_text()
    authored = _save(id, text)
    return ({"version": authored.version, "title": authored.title}, 200) if authored.text == text else ({}, 409)


@blueprint.post("/preview")
def preview(id: str) -> dict[str, object]:
    own_or_404(id)
    return _panes(posted_text())


@blueprint.post("/check")
def check(id: str) -> dict[str, object]:
    own_or_404(id)
    return {"messages": render_template("studio/messages.html", report=check_file(posted_text().encode(), id))}


def _save(id: str, text: str, *, overwrite: bool = False) -> Authored:
    own_or_404(id)
    if overwrite:
        return services().authored.replace(id, title_of(text), text, "Replaced from another tab")
    return services().authored.save(id, title_of(text), text, request.form.get("version", 0, type=int))


def _variant() -> Variant:
    return Variant(min(max(request.values.get("seed", 0, type=int), 0), MAX_SEED), "fresh" in request.values)


def _panes(text: str, report: Report | None = None) -> dict[str, object]:
    """The errors and the preview, as HTML."""
    try:
        shown = Preview.of(text, _variant())
        # Figures look to `page` for the step that is open. Here there is none.
        html, report = render_template("studio/preview.html", preview=shown, page=shown), report or shown.report
    except Exception:
        # Whatever a text does to the engine, its owner must still be able to open it and change it.
        current_app.logger.exception("A draft could not be previewed.")
        html, report = "", Report([Message(1, "The tutor failed on this text. The server's log has the details.")])
    messages = render_template("studio/messages.html", report=report)
    return {"messages": messages, "preview": html, "builds": report.lesson is not None}


def _page(authored: Authored, text: str, refusal: str = "", report: Report | None = None) -> str:
    in_conflict = text != authored.text
    return render_template(
        "studio/editor.html",
        authored=authored,
        text=text,
        # A page that lost to another tab stays out of date until its owner chooses.
        version=0 if in_conflict else authored.version,
        in_conflict=in_conflict,
        refusal=refusal,
        variant=_variant(),
        panes=_panes(text, report),
    )
