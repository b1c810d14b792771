"""An assignment as a student has it, starting one of its problems, and opening a solution."""

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from tutor.classes.access import taken_by_the_clock, under_way
from tutor.classes.assigned import AssignedSitting, give_back, start_assigned
from tutor.web.classes.access import item_of, own_allowance
from tutor.web.context import services, signed_in, sitting_or_404
from tutor.web.views.coursework import coursework_of

blueprint = Blueprint("work", __name__)


@blueprint.get("/assignments/<assignment_id>")
def page(assignment_id: str) -> str:
    allowance = own_allowance(assignment_id)
    classroom = services().classes.get(allowance.assignment.classroom)
    work = coursework_of(allowance, signed_in(), shown_to_student=True)
    return render_template("assignments/work.html", classroom=classroom, work=work)


@blueprint.post("/assignments/<assignment_id>/problems/<item_id>/start")
def start(assignment_id: str, item_id: str) -> Response:
    """The form says which attempt it starts, so that a double click or a second tab does not spend another."""
    allowance, who = own_allowance(assignment_id), signed_in()
    item = item_of(allowance.assignment, item_id)
    made = [pair for pair in services().submissions.of(who.id, assignment_id) if pair[0].item == item.id]
    if allowance.is_open and (sheet := taken_by_the_clock(made)):
        give_back(services().store, sheet)
        return redirect(url_for("lesson.page", attempt_id=sheet.id), 303)
    number = request.form.get("number", 1, type=int)
    if attempt := next((attempt for each, attempt in made if each.number == number), None) or under_way(made):
        return redirect(url_for("lesson.page", attempt_id=attempt.id), 303)
    if not allowance.may_start(made):
        abort(403, "You have used all your attempts." if allowance.is_open else "This assignment is not open.")
    attempt_id = start_assigned(services().store, allowance, item, who, made)
    return redirect(url_for("lesson.page", attempt_id=attempt_id), 303)


@blueprint.post("/attempts/<attempt_id>/solution")
def open_solution(attempt_id: str) -> Response:
    """For work that the clock ended. It can then never be carried on with."""
    sitting = sitting_or_404(attempt_id)
    if not (isinstance(sitting, AssignedSitting) and sitting.solution_is_offered):
        abort(403, "The solution is not open yet.")
    sitting.submissions.seal(attempt_id)
    return redirect(url_for("lesson.page" if sitting.is_exam else "lesson.watch", attempt_id=attempt_id), 303)
