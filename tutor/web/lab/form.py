"""The form for a new run: what its layers give, and whether it may start."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from tutor.algebra.shapes import dimensions
from tutor.classes.holds import network_shows_answers
from tutor.jobs.runs import Goal
from tutor.layers.network import Network
from tutor.training.data import INPUT
from tutor.training.recipe import Recipe, RecipeError, Settings, as_fields, check_cost, fitting_layers, read_recipe
from tutor.web.context import held, services
from tutor.web.lab.context import live_workers
from tutor.web.lab.run import duration

USUAL = as_fields(Settings(rate=0.05, momentum=0.9).model_dump()) | {
    "layers": "conv2d(8, kernel=5)\nrelu\nmaxpool2d(2)\nflatten\ndense(10)"
}


@dataclass(frozen=True)
class LayerRow:
    name: str
    shape: str
    parameters: int


def layer_rows(network: Network) -> list[LayerRow]:
    layers = zip(network.layers, network.shapes, network.shapes[1:], strict=False)
    rows = [LayerRow(str(layer), dimensions(made), sum(layer.parameters(taken))) for layer, taken, made in layers]
    return [LayerRow("input", dimensions(network.input), 0), *rows]


@dataclass
class RunForm:
    typed: Mapping[str, str]
    goal: Goal | None = None

    @cached_property
    def fields(self) -> dict[str, str]:
        """A goal settles the data."""
        fields = {name: self.typed.get(name, "").replace("\r\n", "\n").replace("\0", "") for name in USUAL}
        return fields | ({"data": self.goal.answer.data} if self.goal else {})

    @cached_property
    def errors(self) -> dict[str, str]:
        try:
            recipe = read_recipe(self.fields)
            check_cost(recipe)
        except RecipeError as error:
            return error.errors
        objection = self.goal.answer.objection(recipe.network) if self.goal else ""
        return {"layers": f"This would not count for the goal. {objection}"} if objection else {}

    @cached_property
    def _network(self) -> Network:
        """As far as the layers fit together."""
        try:
            return read_recipe(self.fields).network
        except RecipeError:
            return Network(INPUT, fitting_layers(self.fields["layers"])[0])

    @property
    def rows(self) -> list[LayerRow]:
        """Empty while they would answer class work."""
        return [] if network_shows_answers(services().submissions, held(), self._network) else layer_rows(self._network)

    @property
    def recipe(self) -> Recipe | None:
        return None if self.errors else read_recipe(self.fields)

    @property
    def estimate(self) -> str:
        return duration(self.recipe.seconds) if self.recipe else ""

    @cached_property
    def needs_download(self) -> bool:
        """Any worker may take the run, and each has its own disk."""
        return self.fields["data"] == "mnist" and {worker.has_mnist for worker in live_workers()} != {True}
