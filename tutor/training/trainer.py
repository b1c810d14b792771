"""One step of descent on one batch: forward, backward, update. Each core takes a part of the batch."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from math import ceil, prod

import numpy as np
from threadpoolctl import threadpool_limits

from tutor.autodiff.optimizers import Update
from tutor.layers.network import Network
from tutor.training.batched import Batched
from tutor.training.costs import MAX_THREADS, SCORED_AT_ONCE, multiply_adds
from tutor.training.descent import Descender
from tutor.training.model import IMAGE, LABEL, Model, Weights, layer_of, model_of, parameter_count, parameter_shapes
from tutor.training.tape import zeros

# With less than this to do, a thread spends longer waiting than it saves.
MIN_IMAGES, MIN_MULTIPLY_ADDS = 16, 8_000_000


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads_for(network: Network, batch: int) -> int:
    worthwhile = min(batch // MIN_IMAGES, batch * multiply_adds(network) // MIN_MULTIPLY_ADDS)
    return max(1, min(cores(), MAX_THREADS, worthwhile))


def cross_entropy(scores: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each image's loss: -log of the probability that softmax gives its label."""
    with np.errstate(all="ignore"):
        losses: np.ndarray = np.logaddexp.reduce(scores - scores[np.arange(len(labels)), labels, None], axis=1)
    return losses


def _by_name(network: Network, flat: np.ndarray) -> Weights:
    shapes = parameter_shapes(network)
    pieces = np.split(flat, np.cumsum([prod(shape) for shape in shapes.values()])[:-1])
    return {name: piece.reshape(shape) for (name, shape), piece in zip(shapes.items(), pieces, strict=True)}


def _show(sheet: Batched, images: np.ndarray) -> None:
    """Pixels go in as 0 to 1."""
    np.divide(images[:, None], np.float32(255), out=sheet.given[IMAGE][: len(images)])


class _Part:
    """One thread's arrays. The weights are shared, and all else is its own."""

    def __init__(self, model: Model, tested: Model, weights: Weights, batch: int, rng: np.random.Generator) -> None:
        self.flat_gradient = zeros(parameter_count(model.network))
        self._rng, self._shares = rng, zeros(batch)
        self._learning, self._testing = Batched(model, weights, batch), Batched(tested, weights, SCORED_AT_ONCE)
        self.scores, self._test_scores = self._learning.cell(model.scores), self._testing.cell(tested.scores)
        self._learning.add_gradients(self._shares, _by_name(model.network, self.flat_gradient))
        self._masks = [
            (mask, 1 - float(layer_of(model.network, model.sheet[key].node).rate))
            for key, mask in self._learning.given.items()
            if key not in (IMAGE, LABEL)
        ]

    def differentiate(self, images: np.ndarray, labels: np.ndarray, share: float) -> None:
        count = len(images)
        _show(self._learning, images)
        self._learning.given[LABEL][:count] = labels[:, None] == np.arange(self.scores.shape[1])
        self._shares[:count], self._shares[count:] = share, 0
        for mask, kept in self._masks:
            # What is kept is scaled up, so that nothing needs scaling when dropout is off.
            np.divide(self._rng.random(mask.shape, np.float32) < kept, np.float32(kept), out=mask)
        self._learning.tape.replay()

    def score(self, images: np.ndarray, out: np.ndarray) -> None:
        for start in range(0, len(images), SCORED_AT_ONCE):
            some = images[start : start + SCORED_AT_ONCE]
            _show(self._testing, some)
            self._testing.tape.replay()
            out[start : start + len(some)] = self._test_scores[: len(some)]


class Trainer:
    """Images are (count, height, width) bytes, and labels are whole numbers."""

    def __init__(
        self,
        network: Network,
        weights: Weights,
        update: Update,
        batch: int,
        seed: int,
        pool: ThreadPoolExecutor,
        threads: int,
    ) -> None:
        self.network, self._pool, self._each = network, pool, ceil(batch / threads)
        flat = np.concatenate([weights[name].ravel() for name in parameter_shapes(network)], dtype=np.float32)
        self.weights = _by_name(network, flat)
        models = model_of(network, dropout=True, pool_first=True), model_of(network, pool_first=True)
        rngs = np.random.default_rng(seed).spawn(threads)
        self._parts = [_Part(*models, self.weights, self._each, rng) for rng in rngs]
        # Each thread also updates one stretch of the weights.
        stretches = [np.array_split(array, threads) for array in (flat, *(part.flat_gradient for part in self._parts))]
        self._descenders = [Descender(update, own, gradients) for own, *gradients in zip(*stretches, strict=True)]

    def step(self, images: np.ndarray, labels: np.ndarray, slowing: float = 1) -> np.ndarray:
        """The rate is multiplied by `slowing`. Returns the scores that the images had before the update."""
        self._differentiate(images, labels)
        self._together([partial(descender.step, slowing) for descender in self._descenders])
        return np.concatenate([part.scores for part in self._parts])[: len(images)]

    def gradients(self, images: np.ndarray, labels: np.ndarray) -> Weights:
        """Of the mean loss on one batch. No weight changes."""
        self._differentiate(images, labels)
        return _by_name(self.network, np.sum([part.flat_gradient for part in self._parts], axis=0))

    def scores(self, images: np.ndarray) -> np.ndarray:
        """For any number of images, with dropout off."""
        out, count = zeros(len(images), *self.network.shapes[-1]), len(self._parts)
        shares = zip(self._parts, np.array_split(images, count), np.array_split(out, count), strict=True)
        self._together([partial(part.score, some, scores) for part, some, scores in shares])
        return out

    def _differentiate(self, images: np.ndarray, labels: np.ndarray) -> None:
        own = [slice(n * self._each, (n + 1) * self._each) for n in range(len(self._parts))]
        self._together(
            [
                partial(part.differentiate, images[some], labels[some], 1 / len(images))
                for part, some in zip(self._parts, own, strict=True)
            ]
        )

    def _together(self, jobs: Sequence[Callable[[], None]]) -> None:
        others = [self._pool.submit(job) for job in jobs[1:]]
        jobs[0]()
        for job, other in zip(jobs[1:], others, strict=True):
            # On a busy machine, a thread may not have started yet. It is quicker to do its job than to wait.
            if other.cancel():
                job()
            else:
                other.result()


@contextmanager
def open_trainer(
    network: Network, weights: Weights, update: Update, batch: int, seed: int = 0, threads: int | None = None
) -> Iterator[Trainer]:
    """BLAS can share out only the products. With a part of the batch each, threads share all the work."""
    threads = threads or threads_for(network, batch)
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
        yield Trainer(network, weights, update, batch, seed, pool, threads)
