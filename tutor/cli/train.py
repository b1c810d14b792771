"""`train`: run a full-scale exercise."""

import json
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from tutor.authoring.building import build_lesson
from tutor.authoring.document import Message, ProblemError
from tutor.authoring.library import Library
from tutor.cli import problems
from tutor.kinds.spec import DEFAULT_SEED
from tutor.lesson.answers.goal import GoalAnswer, percent
from tutor.settings import MNIST_VARIABLE, data_home, mnist_folder
from tutor.training import idx
from tutor.training.data import Data, load
from tutor.training.loop import Diverged, Epoch, Training, start_training
from tutor.training.model import parameter_count
from tutor.training.recipe import Recipe, RecipeError, read_recipe
from tutor.training.report import pack_weights

_COLUMNS = "{:>5}  {:>8}  {:>10}  {:>7}  {:>7}  {:>8}"


@click.command()
@click.argument("name", metavar="PROBLEM")
@click.option(
    "--data",
    "folder",
    type=problems.FOLDER,
    envvar=MNIST_VARIABLE,
    help="A folder of MNIST's IDX files, packed or not.",
)
@click.option("--download", is_flag=True, help="Fetch all of MNIST (11 MB) if it is needed and not here yet.")
@click.option("--epochs", type=int, help="In place of the problem's own number.")
@click.option("--seed", type=int, default=DEFAULT_SEED, help="The same seed repeats a run.")
@click.option(
    "--weights",
    "output",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Save the best weights in this .npz file.",
)
@problems.as_json
def train(
    name: str, folder: Path | None, epochs: int | None, seed: int, output: Path | None, *, download: bool, as_json: bool
) -> None:
    """Train the network of a problem, such as mnist-small-cnn."""
    goal = _goal(name)
    if output and not output.parent.is_dir():
        raise click.ClickException(f"There is no folder {output.parent} to save the weights in.")
    try:
        recipe = read_recipe(goal.example | {"seed": str(seed)} | ({} if epochs is None else {"epochs": str(epochs)}))
        with start_training(recipe, _data(recipe, folder, download=download)) as training:
            click.echo(
                f"{recipe.source}.\n{parameter_count(recipe.network):,} parameters; {recipe.method}.", err=as_json
            )
            tested = _run(training, as_json=as_json)
    except (RecipeError, idx.DataError, Diverged) as error:
        raise click.ClickException(str(error)) from None
    assert training.history.best is not None
    chosen = round(training.history.best.at)
    reached = "reached" if goal.judge(tested[chosen]).verdict == "correct" else "not reached"
    summary = f"Validation chooses epoch {chosen}, whose test accuracy is {percent(tested[chosen])}."
    click.echo(f"{summary} The goal of {100 * goal.accuracy:g}% is {reached}.", err=as_json)
    if output:
        output.write_bytes(pack_weights(training.best_weights))


def _goal(name: str) -> GoalAnswer:
    found = problems.find(name, Library())
    try:
        for _, answer in build_lesson(found.sound()).answers.values():
            if isinstance(answer, GoalAnswer):
                return answer
        raise ProblemError(Message(1, "This problem has nothing to train: that takes kind: training."))
    except ProblemError as error:
        problems.report(found.path, error.messages)
        raise SystemExit(1) from None


def _data(recipe: Recipe, folder: Path | None, *, download: bool) -> Data:
    if folder is None and not recipe.source.shipped:
        folder = mnist_folder(data_home())
        if download:
            click.echo(f"Fetching MNIST into {folder}.", err=True)
            idx.download(folder)
        if not idx.is_complete(folder):
            raise idx.DataError(
                "This problem needs all of MNIST, and only its small split is shipped. "
                "Add --download to fetch it (11 MB), or --data with a folder of its IDX files."
            )
    return load(recipe.settings.data, folder)


def _run(training: Training, *, as_json: bool) -> dict[int, float]:
    """Returns each epoch's test accuracy."""
    tested: dict[int, float] = {}
    if not as_json:
        click.echo(_COLUMNS.format("Epoch", "Loss", "Validation", "Test", "Seconds", "Images/s"))
    console = Console(stderr=True)
    columns = TextColumn("Training"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("left")
    with Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("", total=training.total)
        for epoch in training.steps():
            bar.update(task, completed=training.seen)
            if epoch:
                tested[epoch.number] = training.measure(training.data.test).accuracy
                if not bar.disable:
                    bar.stop()  # The line goes to standard output, which may be the bar's own terminal.
                click.echo(_line(training, epoch, tested[epoch.number], as_json=as_json))
                bar.start()
    return tested


def _line(training: Training, epoch: Epoch, test_accuracy: float, *, as_json: bool) -> str:
    if not as_json:
        accuracies = percent(epoch.validation.accuracy), percent(test_accuracy)
        speed = f"{epoch.seconds:.1f}", f"{epoch.images / epoch.seconds:,.0f}"
        return _COLUMNS.format(epoch.number, f"{epoch.loss:.4f}", *accuracies, *speed)
    return json.dumps(
        {
            "epoch": epoch.number,
            "images": epoch.images,
            "seconds": epoch.seconds,
            "loss": epoch.loss,
            "test_accuracy": test_accuracy,
            "parameters": parameter_count(training.recipe.network),
            "validation_accuracy": epoch.validation.accuracy,
            "data": training.recipe.settings.data,
        }
    )
