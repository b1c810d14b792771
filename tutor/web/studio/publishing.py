"""Who may open a problem, and its history: revisions, spare drafts, and files."""

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from tutor.store.authored import BY_LINK, LISTED, PRIVATE, Authored
from tutor.web.context import services
from tutor.web.downloads import download
from tutor.web.studio.texts import own_or_404, title_of, uploaded_text

blueprint = Blueprint("publishing", __name__, url_prefix="/<id>")
_NOW = {
    PRIVATE: "Only you can open it now.",
    BY_LINK: "Anyone with the link can open it now.",
    LISTED: "It is on the home page now, for everyone.",
}


@blueprint.get("/sharing")
def sharing(id: str) -> str:
    return render_template("studio/sharing.html", authored=own_or_404(id), current=services().authored.current(id))


@blueprint.post("/sharing")
def share(id: str) -> Response:
    own_or_404(id)
    chosen = request.form["sharing"]
    if chosen not in _NOW or (chosen != PRIVATE and services().authored.current(id) is None):
        abort(400, "Publish the problem before you share it.")
    services().authored.share(id, chosen)
    flash(_NOW[chosen])
    return redirect(url_for(".sharing", id=id), 303)


@blueprint.post("/archive")
def archive(id: str) -> Response:
    authored, archived = own_or_404(id), "restore" not in request.form
    services().authored.share(id, PRIVATE, archived=archived)
    flash(f"“{authored.title}” is {'archived' if archived else 'back among your problems'}. Only you can open it.")
    return redirect(url_for("studio.catalog.index"), 303)


@blueprint.get("/history")
def history(id: str) -> str:
    authored, store = own_or_404(id), services().authored
    return render_template(
        "studio/history.html", authored=authored, revisions=store.revisions(id), spares=store.spares(id)
    )


@blueprint.get("/file")
def file(id: str) -> Response:
    authored = own_or_404(id)
    return download(_named_text(authored).encode(), authored.title, ".yaml")


@blueprint.post("/file")
def replace(id: str) -> Response:
    authored = own_or_404(id)
    text, by = (_named_text(authored), "an earlier text") if request.args else (uploaded_text(), "an upload")
    services().authored.replace(id, title_of(text), text, f"Replaced by {by}")
    flash(f"The draft is replaced by {by}. What it held before is under History.")
    return redirect(url_for("studio.editor.page", id=id), 303)


def _named_text(authored: Authored) -> str:
    """That of the revision or spare draft that the address names, or else the draft's."""
    store = services().authored
    texts: dict[str | None, str] = {None: authored.text}
    if "revision" in request.args:
        texts = {str(revision.number): revision.text for revision in store.revisions(authored.id)}
    elif "spare" in request.args:
        texts = {str(spare.id): spare.text for spare in store.spares(authored.id)}
    text = texts.get(request.args.get("revision", request.args.get("spare")))
    return abort(404, "This problem has no such text.") if text is None else text
