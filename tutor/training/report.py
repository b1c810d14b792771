"""What is kept of a trained network: how it did on the test, and its weights."""

import io
from dataclasses import dataclass

import numpy as np

from tutor.layers.network import Network
from tutor.training.data import CLASSES
from tutor.training.loop import Training
from tutor.training.model import Weights, parameter_shapes
from tutor.training.trainer import cross_entropy

MISTAKES_KEPT = 12


@dataclass(frozen=True)
class Mistake:
    # Its place in the test set.
    image: int
    read_as: int
    confidence: float


@dataclass(frozen=True)
class Report:
    # Where in the run the weights were chosen, in epochs.
    chosen_at: float
    validation_accuracy: float
    test_accuracy: float
    # By label, and then by what the network said.
    confusion: list[list[int]]
    mistakes: list[Mistake]
    # By weight tensor: before the first step, and at the chosen weights.
    gradient_sizes: dict[str, tuple[float, float]]


def examine(training: Training) -> Report | None:
    """Test the weights that validation chose. None if the run never got as far as validation."""
    if (best := training.history.best) is None:
        return None
    training.go_back_to_best()
    test = training.data.test
    scores = training.trainer.scores(test.images)
    said = scores.argmax(axis=1)
    confusion = np.zeros((CLASSES, CLASSES), int)
    np.add.at(confusion, (test.labels, said), 1)
    wrong, confidences = np.flatnonzero(said != test.labels), np.exp(-cross_entropy(scores, said))
    worst = wrong[np.argsort(-cross_entropy(scores, test.labels)[wrong], kind="stable")[:MISTAKES_KEPT]]
    return Report(
        best.at,
        best.accuracy,
        int(confusion.trace()) / len(test),
        confusion.tolist(),
        [Mistake(int(image), int(said[image]), float(confidences[image])) for image in worst],
        {name: (training.first_gradient_sizes[name], size) for name, size in training.gradient_sizes().items()},
    )


def _torch_name(name: str) -> str:
    """As in the state_dict of an nn.Sequential, which counts its layers from 0."""
    return f"{int(name[1:]) - 1}.{'weight' if name.startswith('W') else 'bias'}"


def pack_weights(weights: Weights) -> bytes:
    """As an .npz file."""
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **{_torch_name(name): array for name, array in weights.items()})
    return file.getvalue()


def unpack_weights(packed: bytes, network: Network) -> Weights:
    with np.load(io.BytesIO(packed)) as arrays:
        return {name: arrays[_torch_name(name)] for name in parameter_shapes(network)}
