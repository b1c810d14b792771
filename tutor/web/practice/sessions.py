"""Start the next piece of practice."""

import random

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug.wrappers import Response

from tutor.course.mastery import mastery_of, weakest
from tutor.course.practice import start_error_hunt, start_practice
from tutor.web.context import held, offload_if_own_work_is_large, services, sitting_or_404, student

blueprint = Blueprint("practice", __name__)


@blueprint.post("/practice")
def start() -> Response:
    """The skill that the form names, or else the weakest."""
    offload_if_own_work_is_large()
    store = services().store
    levels, skill = mastery_of(store, student()), request.form.get("skill")
    level = (levels.get(skill) or abort(404, "There is no such skill.")) if skill else weakest(levels)
    attempt = start_practice(store, student(), level, random.Random(), held())
    if attempt is None:
        abort(403, f"The exercises for “{level.skill.name}” are set as class work at present. Choose another skill.")
    return redirect(url_for("lesson.page", attempt_id=attempt.id), 303)


@blueprint.post("/attempts/<attempt_id>/find-error")
def find_error(attempt_id: str) -> Response:
    sitting = sitting_or_404(attempt_id)
    if not sitting.solution_is_open:
        abort(403, "The solution is not open yet.")
    attempt = start_error_hunt(sitting.store, sitting.attempt, random.Random())
    if attempt is None:
        abort(400, "No mistake that we know of would change just one line of this solution.")
    return redirect(url_for("lesson.page", attempt_id=attempt.id), 303)
