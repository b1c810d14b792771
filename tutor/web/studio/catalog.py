"""An instructor's problems, and the ways to start a new one."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from tutor.authoring.starters import copy_of, starter
from tutor.kinds import KINDS
from tutor.web.accounts.sessions import instructor
from tutor.web.context import services
from tutor.web.studio.texts import title_of, uploaded_text

blueprint = Blueprint("catalog", __name__)


@blueprint.get("")
def index() -> str:
    return render_template(
        "studio/catalog.html",
        account=instructor(),
        owned=services().authored.owned_by(instructor()),
        kinds=list(KINDS),
        copyable=[entry.problem for entry in services().library.files().values() if entry.problem],
    )


@blueprint.post("/new")
def new() -> Response:
    library, kind = services().library, request.form.get("kind")
    if kind in KINDS:
        text = starter(kind, library) or f"title: A new problem\nkind: {kind}\n"
    elif "copy" in request.form:
        text = copy_of(library.files().get(request.form["copy"]) or abort(404, "There is no such problem to copy."))
    else:
        text = uploaded_text()
    authored = services().authored.create(instructor(), title_of(text), text)
    return redirect(url_for("studio.editor.page", id=authored.id), 303)
