"""The plots of "What happened". Every position of every slider is worked out here, so the page only looks things up."""

import math
from dataclasses import dataclass
from functools import cached_property

from tutor.drawing.plots import Axes, number_text, span
from tutor.lesson import exploring
from tutor.lesson.worked import WorkedExercise


@dataclass(frozen=True)
class Slider:
    label: str
    axes: Axes
    curve: str
    # The loss before the step, or the gradient's straight line.
    reference: str
    # For each position: where the marker goes, and what to say.
    stops: list[dict[str, float | str]]
    start: int


@dataclass(frozen=True)
class Contours:
    names: tuple[str, str]
    axes: Axes
    rings: str
    # By rule: its path, its points, and the loss at its end.
    trails: dict[str, tuple[str, list[tuple[float, float]], str]]


@dataclass
class Exhibits:
    worked: WorkedExercise

    @property
    def before(self) -> float:
        return float(self.worked.solution.numbers[exploring.loss_keys(self.worked)[0]])

    @property
    def losses(self) -> list[str]:
        """Before the update and, if there is one, after it."""
        return [self.worked.notation.value(key) for key in exploring.loss_keys(self.worked) if key in self.worked.sheet]

    @property
    def loss(self) -> str:
        return self.worked.notation.label(exploring.loss_keys(self.worked)[0])

    @property
    def outcome(self) -> str:
        after = self.worked.solution.numbers[exploring.loss_keys(self.worked)[1]]
        return "fell" if after < self.before else "rose" if after > self.before else "did not move"

    @cached_property
    def rate(self) -> Slider | None:
        curve = exploring.by_rate(self.worked)
        if curve is None:
            return None
        finite = [y for y in curve.ys if math.isfinite(y)]
        lowest, own = min(finite), curve.ys[curve.start]
        ceiling = max(self.before + 1.2 * (self.before - lowest), own + 0.3 * (own - lowest))
        axes, best = (
            Axes((0, curve.xs[-1]), span([lowest, min(max(finite), ceiling)])),
            curve.xs[curve.ys.index(lowest)],
        )

        def says(rate: float, loss: float) -> str:
            if not loss <= self.before:
                verdict = "worse than where it started. The step has overshot."
            elif loss == self.before:
                verdict = "unchanged." if rate == 0 else "it did not move."
            elif loss == lowest:
                verdict = "the best on this plot."
            elif rate > best:
                verdict = "past the bottom, but still better than before."
            else:
                verdict = "lower. A longer step would gain more."
            return f"At rate {number_text(rate)} the loss becomes {number_text(loss)}: {verdict}"

        stops = [_stop(axes, x, y, says(x, y)) for x, y in zip(curve.xs, curve.ys, strict=True)]
        level = axes.line(axes.xs, [self.before] * 2)
        return Slider(
            self.worked.notation.label("setting/rate"), axes, axes.line(curve.xs, curve.ys), level, stops, curve.start
        )

    @cached_property
    def nudges(self) -> list[Slider]:
        sliders = []
        for nudge in exploring.nudges(self.worked):
            xs, ys = nudge.curve.xs, nudge.curve.ys
            axes = Axes((xs[0], xs[-1]), span([*ys, *(self.before + nudge.gradient * x / 2 for x in (xs[0], xs[-1]))]))
            says = [
                f"A nudge of {number_text(x)} changes the result by {number_text(y - self.before if x else 0, 3)}. "
                f"The gradient predicts {number_text(nudge.gradient)} × {number_text(x)} = "
                f"{number_text(nudge.gradient * x, 3)}."
                for x, y in zip(xs, ys, strict=True)
            ]
            stops = [_stop(axes, *stop) for stop in zip(xs, ys, says, strict=True)]
            tangent = axes.line(axes.xs, [self.before + nudge.gradient * x for x in axes.xs])
            sliders.append(
                Slider(
                    self.worked.notation.symbol(nudge.key), axes, axes.line(xs, ys), tangent, stops, nudge.curve.start
                )
            )
        return sliders

    @cached_property
    def contours(self) -> Contours | None:
        land = exploring.landscape(self.worked)
        if land is None:
            return None
        axes = Axes((land.xs[0], land.xs[-1]), (land.ys[0], land.ys[-1]))
        trails = {
            name: (
                axes.line(*trail.T),
                [(axes.x(x), axes.y(y)) for x, y in trail],
                number_text(land.final_losses[name], 3),
            )
            for name, trail in land.trails.items()
        }
        return Contours(land.names, axes, axes.contours(land.xs, land.ys, land.losses), trails)

    @property
    def trail_steps(self) -> int:
        return exploring.TRAIL_STEPS


def _stop(axes: Axes, x: float, y: float, says: str) -> dict[str, float | str]:
    return {"x": axes.x(x), "y": max(axes.y(y), axes.top) if math.isfinite(y) else axes.top, "says": says}
