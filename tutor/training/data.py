"""The two data sets: all of MNIST, and the small part of it that is shipped."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from tutor.training.idx import DataError, read_folder

INPUT, CLASSES = (1, 28, 28), 10
SHIPPED = Path(__file__).parent / "mnist-small" / "digits.npz"


@dataclass(frozen=True)
class Source:
    """The first `train` of MNIST's training images are learned from, and the last `validation` choose the model."""

    title: str
    train: int
    validation: int
    shipped: bool

    def __str__(self) -> str:
        return (
            f"{self.title}: {self.train:,} training images, {self.validation:,} for validation and 10,000 for the test"
        )


SOURCES = {
    "mnist-small": Source("The small MNIST split", 5_500, 500, shipped=True),
    "mnist": Source("All of MNIST", 55_000, 5_000, shipped=False),
}


@dataclass(frozen=True)
class Digits:
    # (count, 28, 28) bytes, where 255 is ink.
    images: np.ndarray
    labels: np.ndarray

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: slice | np.ndarray) -> "Digits":
        return Digits(self.images[which], self.labels[which])


@dataclass(frozen=True)
class Data:
    train: Digits
    validation: Digits
    test: Digits


def load(name: str, folder: Path | None = None) -> Data:
    """From a folder of MNIST's files. Only the small set can do without one. Raises `DataError`."""
    source = SOURCES[name]
    if folder is None and not source.shipped:
        raise DataError("This needs all of MNIST, and only its small split is shipped.")
    images, labels, test_images, test_labels = read_folder(folder) if folder else _shipped()
    known = Digits(images, labels)
    return Data(known[: source.train], known[-source.validation :], Digits(test_images, test_labels))


def held_out() -> Digits:
    """The test images, which both sets share."""
    return load("mnist-small").test


@cache
def _shipped() -> list[np.ndarray]:
    with np.load(SHIPPED) as arrays:
        return [arrays[name] for name in ("images", "labels", "test_images", "test_labels")]
