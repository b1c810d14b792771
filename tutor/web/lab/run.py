"""One run, as its page and the lists of runs show it."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

from pydantic import TypeAdapter

from tutor.drawing.curves import Chart, accuracy_chart, loss_chart
from tutor.jobs.runs import Goal, find_goal
from tutor.store.runs import ACTIVE, Run, RunStore
from tutor.store.workers import WorkerStore
from tutor.training.loop import History
from tutor.training.model import parameter_count
from tutor.training.recipe import Recipe, read_recipe
from tutor.training.report import Report
from tutor.web.context import services

_HISTORIES, _REPORTS = TypeAdapter(History), TypeAdapter(Report)
# Guessing is right one time in ten.
_NO_BETTER_THAN_GUESSING = 0.2


def duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60)} min"


@dataclass
class RunView:
    store: RunStore
    run: Run

    @cached_property
    def recipe(self) -> Recipe:
        return read_recipe(self.run.fields)

    @cached_property
    def history(self) -> History:
        return _HISTORIES.validate_python(self.run.history)

    @cached_property
    def report(self) -> Report | None:
        return _REPORTS.validate_python(self.run.report) if self.run.report else None

    @cached_property
    def goal(self) -> Goal | None:
        return find_goal(services().store, self.run.student, self.run.attempt, self.run.step)

    @property
    def is_active(self) -> bool:
        return self.run.status in ACTIVE

    @property
    def parameters(self) -> int:
        return parameter_count(self.recipe.network)

    @property
    def method(self) -> str:
        """The settings in words, and how far a run got that ended early."""
        if self.is_active or self.run.status == "finished":
            return self.recipe.method
        return f"{self.recipe.method} planned and {self.run.epochs_done:.3g} done"

    @property
    def took(self) -> str:
        return duration(self.run.seconds)

    @property
    def standing(self) -> str:
        """How an active run is getting on, in a sentence."""
        run, epochs = self.run, self.recipe.settings.epochs
        if run.status == "waiting":
            if not WorkerStore(self.store.database).alive():
                return "No training worker is running. This run will wait until one starts."
            if ahead := self.store.ahead_of(run.id):
                return f"Waiting behind {ahead} run{'s' if ahead > 1 else ''}."
            return "Next in line. Waiting for a worker."
        if run.stop_asked:
            return "Stopping."
        if run.message or not run.epochs_done:
            return run.message or "Starting."
        left = run.seconds * (epochs / run.epochs_done - 1)
        return f"Epoch {ceil(run.epochs_done)} of {epochs}. About {duration(left)} left."

    @property
    def advice(self) -> str:
        if (
            self.run.status != "finished"
            or not self.report
            or self.report.validation_accuracy > _NO_BETTER_THAN_GUESSING
        ):
            return ""
        return (
            "This is hardly better than guessing. If the loss leapt up and then lay flat, the rate was too high and "
            "switched the ReLUs off: try a tenth of it. If the loss never moved, try ten times the rate, and see below "
            "whether the gradient reaches the first layer."
        )

    @property
    def charts(self) -> tuple[Chart, Chart]:
        training, validation = self.history.training, self.history.validation
        epochs = self.recipe.settings.epochs if self.is_active or not self.run.epochs_done else self.run.epochs_done
        return loss_chart(epochs, training + validation), accuracy_chart(epochs, training, validation)
