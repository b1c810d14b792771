"""What the lab's requests can reach."""

from collections.abc import Sequence

from flask import abort

from tutor.store.runs import MAX_KEPT_EACH, RunStore
from tutor.store.workers import Worker, WorkerStore
from tutor.web.context import services, student
from tutor.web.lab.run import RunView


def run_store() -> RunStore:
    return RunStore(services().store.database)


def live_workers() -> Sequence[Worker]:
    return WorkerStore(services().store.database).alive()


def run_or_404(run_id: str) -> RunView:
    run = run_store().run(run_id, student())
    if run is None:
        abort(404, f"This run is someone else's, or is no longer among your latest {MAX_KEPT_EACH}.")
    return RunView(run_store(), run)


def own_runs() -> list[RunView]:
    return [RunView(run_store(), run) for run in run_store().runs(student())]


def runs_for_goal(attempt_id: str, step: int) -> list[RunView]:
    return [view for view in own_runs() if (view.run.attempt, view.run.step) == (attempt_id, step)]
