"""When a request arrived. Lateness is judged by this, since a wait in the server is not the student's doing.

One that the database could not take gets a signed receipt. Sent again with that, it counts from its first arrival.
"""

import hmac
from datetime import datetime

from flask import request

from tutor.store.tables import now
from tutor.web.safety import keyed_digest

# A key of the WSGI environment.
ARRIVED_AT = "tutor.arrived_at"


def arrived_at() -> datetime:
    first, _, signature = request.form.get("receipt", "").partition("/")
    if signature and hmac.compare_digest(signature.encode(), _signature(first).encode()):
        return datetime.fromisoformat(first)
    moment: datetime = request.environ.setdefault(ARRIVED_AT, now())
    return moment


def receipt() -> str:
    moment = arrived_at().isoformat()
    return f"{moment}/{_signature(moment)}"


def _signature(moment: str) -> str:
    """It holds only for the same answers, sent to the same address."""
    answers = [(name, text.splitlines()) for name, text in request.form.items(multi=True) if name.startswith("answer-")]
    return keyed_digest("receipt", moment, request.path, repr(answers))
