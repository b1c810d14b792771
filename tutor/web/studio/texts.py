"""A problem's text on its way in and out: whose it is, how it arrives, and how it is downloaded."""

import re

from flask import abort, request

from tutor.authoring.document import MAX_FILE_BYTES, ProblemError, read_document, text_of
from tutor.store.authored import Authored
from tutor.web.accounts.sessions import instructor
from tutor.web.context import services


def own_or_404(id: str) -> Authored:
    """Another instructor's problem is as good as none."""
    authored = services().authored.get(id)
    return authored if authored and authored.owner == instructor().id else abort(404, "You have no such problem.")


def posted_text() -> str:
    text = _as_stored(request.form["text"])
    return text if len(text.encode()) <= MAX_FILE_BYTES else abort(413)


def uploaded_text() -> str:
    file = request.files.get("file")
    if not file:
        abort(400, "Choose a problem file first.")
    try:
        return _as_stored(text_of(file.read(MAX_FILE_BYTES + 1)))
    except ProblemError as error:
        abort(422, error.messages[0].at(file.filename or "The file"))


def _as_stored(text: str) -> str:
    """As a text box would hold it."""
    return re.sub(r"\r\n?", "\n", text).replace("\0", "")


def title_of(text: str) -> str:
    """Empty if there is none to be found. The rest of the file need not be sound."""
    line = re.search(r"(?m)^title:.{0,400}", text)
    try:
        data = read_document(line[0].encode()).data if line else None
    except ProblemError:
        return ""
    title = str(data.get("title") or "") if isinstance(data, dict) else ""
    return "".join(filter(str.isprintable, title))[:200]
