"""The lab's first page: design a network, and start a run."""

import hashlib
import secrets
from collections.abc import Mapping

from flask import Blueprint, abort, redirect, render_template, request, url_for
from werkzeug.datastructures import MultiDict
from werkzeug.wrappers import Response

from tutor.jobs.runs import Goal, find_goal, goal_in_latest_attempt
from tutor.kinds.training import Training
from tutor.store.runs import MAX_KEPT_EACH, QueueFull, Run
from tutor.training.data import SOURCES
from tutor.training.recipe import RULE_NAMES
from tutor.web.context import held, refuse_if_held, services, student
from tutor.web.lab.context import live_workers, own_runs, run_or_404, run_store, runs_for_goal
from tutor.web.lab.form import USUAL, RunForm

blueprint = Blueprint("lab", __name__, url_prefix="/lab")


@blueprint.get("")
def index() -> str:
    if "from" in request.args:
        earlier = run_or_404(request.args["from"])
        return _page(RunForm(earlier.run.fields, goal_in_latest_attempt(earlier.goal) if earlier.goal else None))
    goal = _goal(request.args)
    return _page(RunForm(_first_fields(goal), goal))


@blueprint.post("/preview")
def preview() -> str:
    return render_template("lab/preview.html", form=RunForm(request.form, _goal(request.form)))


@blueprint.post("/runs")
def start() -> Response | tuple[str, int]:
    form = RunForm(request.form, _goal(request.form))
    if form.errors:
        return _page(form), 422
    if form.goal and not form.goal.session.takes_answers:
        return _page(form, "This goal's assignment is closed, so a run would not count. The lab itself is open."), 409
    if form.needs_download and "download" not in request.form:
        return _page(form, "All of MNIST is not here yet. Tick the box to download it."), 422
    # The same form, sent twice, makes the same id.
    id = hashlib.sha256(repr((student(), request.form.get("ticket"), form.fields)).encode()).hexdigest()[:16]
    run = Run(id=id, student=student(), fields=form.fields, may_download="download" in request.form)
    if form.goal:
        run.attempt, run.step = form.goal.session.attempt.id, form.goal.placed.index
    try:
        run_store().add(run)
    except QueueFull as error:
        return _page(form, str(error)), 429
    return redirect(url_for("runs.page", run_id=id), 303)


def _goal(values: MultiDict[str, str]) -> Goal | None:
    if "attempt" not in values:
        return None
    goal = find_goal(services().store, student(), values["attempt"], values.get("step", type=int))
    if goal and not goal.session.attempt.assigned:
        refuse_if_held(goal.session.attempt.problem, goal.session.lesson)
    return goal or abort(404, "This goal is someone else's, or its step is not open yet.")


def _first_fields(goal: Goal | None) -> Mapping[str, str]:
    if goal is None:
        return USUAL
    if "example" in request.args and goal.shows_example:
        return goal.answer.example
    earlier = runs_for_goal(goal.session.attempt.id, goal.placed.index)
    return earlier[0].run.fields if earlier else goal.answer.starter


def _page(form: RunForm, refusal: str = "") -> str:
    holding, catalog = held(), services().library.catalog().values()
    problems = (listed.problem for listed in catalog if listed.problem and not holding.hides(listed))
    return render_template(
        "lab/index.html",
        form=form,
        refusal=refusal,
        ticket=secrets.token_urlsafe(9),
        runs=own_runs(),
        has_worker=bool(live_workers()),
        max_kept=MAX_KEPT_EACH,
        sources=SOURCES,
        rules=RULE_NAMES,
        exercises=[each for each in problems if any(isinstance(entry.spec, Training) for entry in each.entries)],
    )
