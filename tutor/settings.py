"""Where an installation keeps its data."""

import os
from pathlib import Path

import platformdirs

HOME_VARIABLE = "BACKPROP_TUTOR_HOME"
DATABASE_VARIABLE = "BACKPROP_TUTOR_DATABASE"
PROBLEMS_VARIABLE = "BACKPROP_TUTOR_PROBLEMS"
MNIST_VARIABLE = "BACKPROP_TUTOR_MNIST"


def data_home() -> Path:
    return Path(
        os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("backprop-tutor", appauthor=False)
    ).expanduser()


def database_url() -> str:
    """PostgreSQL's. Without one, the database is a file in the data folder."""
    return os.environ.get(DATABASE_VARIABLE, "").strip()


def problem_folders() -> tuple[Path, ...]:
    return tuple(Path(folder) for folder in os.environ.get(PROBLEMS_VARIABLE, "").split(os.pathsep) if folder)


def named_mnist_folder() -> Path | None:
    """A folder of MNIST's files that the user keeps. Nothing is ever written to it."""
    named = os.environ.get(MNIST_VARIABLE)
    return Path(named).expanduser() if named else None


def mnist_folder(home: Path) -> Path:
    """Where all of MNIST is, or will be once it has been downloaded."""
    return named_mnist_folder() or home / "mnist"
