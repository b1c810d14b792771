"""Where an installation keeps its data."""

import os
import secrets
import tempfile
from pathlib import Path

import platformdirs

HOME_VARIABLE = "BACKPROP_TUTOR_HOME"
PROBLEMS_VARIABLE = "BACKPROP_TUTOR_PROBLEMS"
MNIST_VARIABLE = "BACKPROP_TUTOR_MNIST"


def data_home() -> Path:
    return Path(
        os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("backprop-tutor", appauthor=False)
    ).expanduser()


def problem_folders() -> tuple[Path, ...]:
    return tuple(Path(folder) for folder in os.environ.get(PROBLEMS_VARIABLE, "").split(os.pathsep) if folder)


def named_mnist_folder() -> Path | None:
    """A folder of MNIST's files that the user keeps. Nothing is ever written to it."""
    named = os.environ.get(MNIST_VARIABLE)
    return Path(named).expanduser() if named else None


def mnist_folder(home: Path) -> Path:
    """Where all of MNIST is, or will be once it has been downloaded."""
    return named_mnist_folder() or home / "mnist"


def secret_key(home: Path) -> str:
    """Made on the first run, and readable by its owner alone. It signs the cookie that says whose work is whose."""
    path = home / "secret-key"
    if not path.exists():
        # Written whole and then moved, so that a crash cannot leave an empty key.
        with tempfile.NamedTemporaryFile("w", dir=home, delete=False) as file:
            file.write(secrets.token_hex(32))
        Path(file.name).replace(path)
    return path.read_text()
