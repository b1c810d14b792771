"""The training loop: shuffle, descend a batch at a time, and keep the weights that do best on validation."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from tutor.training.data import Data, Digits
from tutor.training.model import Weights, first_weights
from tutor.training.recipe import Recipe
from tutor.training.trainer import Trainer, cross_entropy, open_trainer

# Guessing has a loss of 2.3. No run comes back from one this large.
RUNAWAY_LOSS = 500
# A loss this large before any update comes from the initial weights.
LARGE_FIRST_LOSS = 25
POINTS_IN_A_CURVE = 100


class Diverged(Exception):
    """The message says what happened, and what to try."""


@dataclass(frozen=True)
class Point:
    """The mean loss and accuracy on some images. `at` is in epochs."""

    at: float
    loss: float
    accuracy: float


@dataclass(frozen=True)
class Epoch:
    number: int
    images: int
    # Spent on training alone.
    seconds: float
    loss: float
    validation: Point


@dataclass
class History:
    training: list[Point] = field(default_factory=list)
    validation: list[Point] = field(default_factory=list)

    @property
    def best(self) -> Point | None:
        """The highest validation accuracy, and of those that tie, the lowest loss."""
        return max(self.validation, key=lambda point: (point.accuracy, -point.loss), default=None)


class Training:
    def __init__(self, recipe: Recipe, data: Data, trainer: Trainer, rng: np.random.Generator) -> None:
        self.recipe, self.data, self.trainer, self._rng = recipe, data, trainer, rng
        self.history = History()
        self.seen, self.total = 0, recipe.settings.epochs * len(data.train)
        self.best_weights: Weights = {}
        self.first_loss = 0.0
        self.first_gradient_sizes = self.gradient_sizes()
        self._since_last_point: list[np.ndarray] = []

    @property
    def at(self) -> float:
        return self.seen / len(self.data.train)

    def steps(self) -> Iterator[Epoch | None]:
        """Yields after every batch, so that the caller can report or stop, and yields each epoch as it ends."""
        train, size = self.data.train, self.recipe.settings.batch
        for number in range(1, self.recipe.settings.epochs + 1):
            order, seconds, loss = self._rng.permutation(len(train)), 0.0, 0.0
            for start in range(0, len(train), size):
                began = time.perf_counter()
                loss += self._learn(train[order[start : start + size]])
                seconds += time.perf_counter() - began
                yield None
            yield Epoch(number, len(train), seconds, loss / len(train), self.validate())

    def _learn(self, batch: Digits) -> float:
        """Returns the batch's total loss."""
        slowing = 1 - self.seen / self.total if self.recipe.settings.schedule == "linear" else 1
        scores = self.trainer.step(batch.images, batch.labels, slowing)
        results = _results(scores, batch.labels)
        if not self.seen:
            self.first_loss = float(results[0].mean())
        self.seen += len(batch)
        self._check(results[0].mean())
        self._since_last_point.append(results)
        if self.seen * POINTS_IN_A_CURVE >= self.total * (len(self.history.training) + 1):
            self.history.training.append(self._point(np.hstack(self._since_last_point)))
            self._since_last_point = []
        return float(results[0].sum())

    def measure(self, digits: Digits) -> Point:
        return self._point(_results(self.trainer.scores(digits.images), digits.labels))

    def validate(self) -> Point:
        if self.history.validation and self.history.validation[-1].at == self.at:
            return self.history.validation[-1]
        point = self.measure(self.data.validation)
        self._check(point.loss)
        self.history.validation.append(point)
        if point is self.history.best:
            self.best_weights = {name: array.copy() for name, array in self.trainer.weights.items()}
        return point

    def gradient_sizes(self) -> dict[str, float]:
        """The root mean square of each weight tensor's gradient, on the first images of the validation set."""
        size, digits = self.recipe.settings.batch, self.data.validation[:256]
        totals = {name: np.zeros(array.shape) for name, array in self.trainer.weights.items() if array.ndim > 1}
        with np.errstate(all="ignore"):
            for batch in (digits[start : start + size] for start in range(0, len(digits), size)):
                gradients = self.trainer.gradients(batch.images, batch.labels)
                for name, total in totals.items():
                    total += np.nan_to_num(gradients[name]) * (len(batch) / len(digits))
        return {name: float(np.sqrt(np.mean(total**2))) for name, total in totals.items()}

    def go_back_to_best(self) -> None:
        for name, array in self.best_weights.items():
            self.trainer.weights[name][...] = array

    def _point(self, results: np.ndarray) -> Point:
        return Point(self.at, *map(float, results.mean(axis=1)))

    def _check(self, loss: float) -> None:
        if loss < RUNAWAY_LOSS:
            return
        if not self.first_loss < LARGE_FIRST_LOSS:
            was = f"was {self.first_loss:.3g}" if np.isfinite(self.first_loss) else "overflowed"
            raise Diverged(
                f"The run diverged: the loss {was} before any update, where guessing gives 2.3. The initial weights "
                "are too large. In the layers that set them, make them smaller, or leave that setting out."
            )
        settings, steps = self.recipe.settings, -(-self.seen // self.recipe.settings.batch)
        grew = f"grew to {loss:.3g}" if np.isfinite(loss) else "overflowed"
        raise Diverged(
            f"The run diverged: by step {steps:,} the loss {grew}, where guessing gives 2.3. Each step overshot, "
            f"and made the next gradient larger still. Try a tenth of the rate, {settings.rate / 10:g}"
            + (", or less momentum." if "momentum" in self.recipe.update.settings else ".")
        )


def _results(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Two rows: each image's loss, and whether it was classed right."""
    return np.array([cross_entropy(scores, labels), scores.argmax(axis=1) == labels], dtype=float)


@contextmanager
def start_training(recipe: Recipe, data: Data) -> Iterator[Training]:
    """The seed decides the first weights, the order of the images, and what dropout drops."""
    settings = recipe.settings
    rng = np.random.default_rng(settings.seed)
    weights = first_weights(recipe.network, rng)
    with open_trainer(recipe.network, weights, recipe.update, settings.batch, settings.seed) as trainer:
        yield Training(recipe, data, trainer, rng)
