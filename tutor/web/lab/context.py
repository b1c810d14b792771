"""What the lab's requests can reach."""

from flask import abort, current_app

from tutor.course.jobs import Jobs
from tutor.store.runs import MOST_KEPT_EACH, RunStore
from tutor.web.context import services, student
from tutor.web.lab.run import RunView


def run_store() -> RunStore:
    return RunStore(services().store.database)


def jobs() -> Jobs:
    found: Jobs = current_app.extensions["jobs"]
    return found


def run_or_404(run_id: str) -> RunView:
    run = run_store().run(run_id, student())
    if run is None:
        abort(404, f"This run is someone else's, or is no longer among your latest {MOST_KEPT_EACH}.")
    return RunView(run_store(), run)


def own_runs() -> list[RunView]:
    return [RunView(run_store(), run) for run in run_store().runs(student())]


def runs_for_goal(attempt_id: str, step: int) -> list[RunView]:
    return [view for view in own_runs() if (view.run.attempt, view.run.step) == (attempt_id, step)]
