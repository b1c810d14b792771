"""`kind: training`: train a network on MNIST in the lab, and reach a test accuracy."""

from typing import Annotated, Literal

from pydantic import Field

from tutor.kinds.spec import Count, Draw, Exercise, Kind, Path, Prose, Strict, refuse
from tutor.lesson.answers.goal import RULES, Design, GoalAnswer, outline
from tutor.lesson.lesson import Part, Step
from tutor.lesson.worked import WorkedExercise
from tutor.training.model import parameter_count
from tutor.training.recipe import Recipe, RecipeError, Settings, as_fields, check_cost, read_recipe

_HINTS = (
    "Look at the curves. If the training loss is still falling at the end, train for longer, or raise the rate.",
    "If training accuracy is far above validation accuracy, the network is memorising. Try dropout.",
)


class Optimiser(Strict):
    rule: Literal["sgd", "rmsprop", "adam"] | None = None
    rate: float | None = None
    momentum: float | None = None
    weight_decay: float | None = None
    schedule: Literal["constant", "linear"] | None = None


class Run(Strict):
    layers: list[str] | None = None
    update: Optimiser = Optimiser()
    batch: Count | None = None
    epochs: Count | None = None
    dropout: float | None = None

    def fields(self) -> dict[str, str]:
        """Those that are stated, as the lab's form holds them."""
        stated = {"batch": self.batch, "epochs": self.epochs, "dropout": self.dropout, **self.update.model_dump()}
        stated["layers"] = "\n".join(self.layers) if self.layers else None
        return as_fields(stated)


class Training(Exercise, Run):
    layers: Annotated[list[str], Field(min_length=1)]
    data: Literal["mnist-small", "mnist"] = "mnist-small"
    goal: Annotated[float, Field(gt=0, le=1)]
    design: Design = "any"
    starter: Run = Run()
    hints: list[Prose] = []


def teach(spec: Training, worked: WorkedExercise, draw: Draw) -> Part:
    example = as_fields(Settings(data=spec.data).model_dump()) | spec.fields()
    starter = example | spec.starter.fields()
    recipe = _recipe(spec, example, ())
    answer = GoalAnswer(spec.goal, spec.data, spec.design, starter, example, outline(recipe.network))
    for network, path in ((recipe.network, ()), (_recipe(spec.starter, starter, ("starter",)).network, ("starter",))):
        if objection := answer.objection(network):
            raise refuse(f"These layers break the rule of design: {spec.design}. {objection}", *path, "layers")
    step = Step(
        "goal",
        "train",
        answer,
        f"Train a network that reaches **{100 * spec.goal:g}%** on the test set. {RULES[spec.design]}",
        hints=tuple(spec.hints) or _HINTS,
        working=_one_way(recipe),
    )
    conventions = (
        f"{recipe.source}.",
        "A run's best weights are chosen on the validation images, and only those weights are tested. "
        "Choosing by the test would flatter the result.",
    )
    return Part(worked, (step,), conventions=conventions)


def _recipe(run: Run, fields: dict[str, str], path: Path) -> Recipe:
    if run.update.momentum and fields["rule"] != "sgd":
        raise refuse("In the lab, only sgd has momentum.", *path, "update", "momentum")
    try:
        recipe = read_recipe(fields)
        check_cost(recipe)
    except RecipeError as error:
        name, message = next(iter(error.errors.items()))
        raise refuse(message, *path, *(["update"] if name in Optimiser.model_fields else []), name) from None
    return recipe


def _one_way(recipe: Recipe) -> str:
    layers = " → ".join(f"`{layer}`" for layer in recipe.network.layers)
    return (
        f"One way: {layers}, which has {parameter_count(recipe.network):,} parameters.\n\n"
        f"Train it with {recipe.method}."
    )


KIND = Kind(Training, lambda spec, draw: WorkedExercise(), teach)
