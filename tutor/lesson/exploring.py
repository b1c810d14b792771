"""What-ifs for a finished lesson: another learning rate, a nudged weight, many more steps. Each reruns the sheet."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tutor.algebra.arithmetic import FLOAT, Value
from tutor.algebra.errors import Undefined
from tutor.algebra.evaluation import evaluate
from tutor.algebra.expressions import number
from tutor.algebra.figures import magnitude
from tutor.autodiff.keys import AFTER, gradient_key, pass_suffix, setting_key, value_key
from tutor.autodiff.optimizers import formula
from tutor.autodiff.sheet import rerun
from tutor.lesson.worked import WorkedExercise
from tutor.solver.solution import sheet_work
from tutor.solver.tracing import entry_key

# A what-if is left out where its many reruns would keep the page waiting.
MAX_CELLS = 1_500
MAX_WORK = 300_000
MAX_NUDGED = 6
TRAIL_STEPS = 30


@dataclass(frozen=True)
class Curve:
    xs: list[float]
    # NaN where the model has no value.
    ys: list[float]
    # The index of the problem's own x.
    start: int


@dataclass(frozen=True)
class Nudge:
    # The weight, or the entry of it that has the largest gradient.
    key: str
    gradient: float
    curve: Curve


@dataclass(frozen=True)
class Landscape:
    names: tuple[str, str]
    xs: Value
    ys: Value
    losses: Value
    # The weights at each step, by the name of the rule.
    trails: dict[str, Value]
    final_losses: dict[str, float]


def _loss(worked: WorkedExercise, key: str, held: Mapping[str, Value]) -> Value:
    try:
        return rerun(worked.sheet.feeding([key]), worked.solution.numbers, FLOAT, held)[key]
    except Undefined:
        return math.nan


def _affordable(worked: WorkedExercise, key: str) -> bool:
    cells = worked.sheet.feeding([key])
    return len(cells) <= MAX_CELLS and sheet_work(worked.sheet, cells) <= MAX_WORK


def loss_keys(worked: WorkedExercise) -> tuple[str, str]:
    assert worked.graph is not None
    return value_key(worked.graph.output), value_key(worked.graph.output, pass_suffix(AFTER))


def by_rate(worked: WorkedExercise) -> Curve | None:
    """The loss after the update, for rates from 0 to well past the point of overshooting."""
    before, after = loss_keys(worked)
    if after not in worked.sheet or not _affordable(worked, after):
        return None
    own, start = float(worked.solution.numbers["setting/rate"]), worked.solution.numbers[before]

    def loss(rate: float) -> float:
        return float(_loss(worked, after, {"setting/rate": np.float64(rate)}))

    overshoot = next((rate for rate in own * 1.3 ** np.arange(30) if not loss(rate) <= start), 4 * own)
    spacing = 10.0 ** magnitude(overshoot * 1.25 / 40)
    spacing *= math.ceil(overshoot * 1.25 / spacing / 100)
    rates = sorted({own, *(round(n * spacing, 12) for n in range(math.ceil(overshoot * 1.25 / spacing) + 1))})
    return Curve(rates, list(map(loss, rates)), rates.index(own))


def nudges(worked: WorkedExercise) -> list[Nudge]:
    assert worked.graph is not None
    key, numbers = loss_keys(worked)[0], worked.solution.numbers
    names = [name for name in worked.graph.wrt if gradient_key(name) in numbers] if _affordable(worked, key) else []
    found = []
    for name in names[:MAX_NUDGED]:
        weight, gradient = numbers[value_key(name)], numbers[gradient_key(name)]
        at = tuple(map(int, np.unravel_index(np.argmax(np.abs(gradient)), np.shape(gradient))))
        unit = np.zeros(np.shape(weight))
        unit[at] = 1
        steps = [round(n * 10.0 ** max(magnitude(weight[at]), 0) / 20, 10) for n in range(-20, 21)]
        losses = [float(_loss(worked, key, {value_key(name): weight + step * unit})) for step in steps]
        found.append(Nudge(entry_key(value_key(name), at), float(gradient[at]), Curve(steps, losses, 22)))
    return found


def landscape(worked: WorkedExercise) -> Landscape | None:
    """For two scalar weights: the loss over their plane, and where the file's rule and plain descent each go."""
    graph, update = worked.graph, worked.plan.update
    assert graph is not None
    key = loss_keys(worked)[0]
    if not update or update.plain or len(graph.parameters) != 2 or graph.has_tensors:
        return None
    if not _affordable(worked, key):
        return None
    first, second = graph.parameters
    own = "With momentum" if update.rule == "sgd" and "momentum" in update.settings else "This problem's rule"
    trails = {"Plain descent": _trail(worked, plain=True), own: _trail(worked, plain=False)}
    visited = np.concatenate(list(trails.values()))
    start = visited[0]
    visited = visited[np.all(np.abs(visited - start) <= 10 * (np.abs(start).max() + 1), axis=1)]
    margin = 0.15 * np.ptp(visited, axis=0) + 0.1 * np.ptp(visited, axis=0).max() + 1e-6
    xs, ys = np.linspace(visited.min(axis=0) - margin, visited.max(axis=0) + margin, 48).T
    grid = np.meshgrid(xs, ys)
    losses = _loss(worked, key, {value_key(first): grid[0], value_key(second): grid[1]})
    if np.shape(losses) != grid[0].shape:
        return None
    ends = {name: {value_key(first): trail[-1, 0], value_key(second): trail[-1, 1]} for name, trail in trails.items()}
    return Landscape(
        (first, second), xs, ys, losses, trails, {name: float(_loss(worked, key, end)) for name, end in ends.items()}
    )


def _trail(worked: WorkedExercise, *, plain: bool) -> Value:
    graph, update, numbers = worked.graph, worked.plan.update, worked.solution.numbers
    assert graph is not None and update is not None
    lines, direction = ([], "g") if plain else update.lines()
    cells = worked.sheet.feeding(gradient_key(name) for name in graph.parameters)
    known = {setting: numbers[setting_key(setting)] for setting in update.settings}
    trail = [np.array([numbers[value_key(name)] for name in graph.parameters])]
    try:
        for t in range(1, TRAIL_STEPS + 1):
            values = rerun(
                cells, numbers, FLOAT, {value_key(name): w for name, w in zip(graph.parameters, trail[-1], strict=True)}
            )
            known |= {"w": trail[-1], "g": np.array([values[gradient_key(name)] for name in graph.parameters])}
            for line in lines:
                known["old"] = known.get(line.name, 0.0)
                known[line.name] = evaluate(formula(line.formula, {"t": number(t)}), known.__getitem__, FLOAT)
            trail.append(evaluate(formula(f"w - rate * ({direction})", {}), known.__getitem__, FLOAT))
    except Undefined:
        pass  # It diverged, and the trail ends there.
    return np.array(trail)
