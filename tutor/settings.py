"""An installation's settings, which all come from the environment."""

import os
import re
from pathlib import Path

import platformdirs

HOME_VARIABLE = "BACKPROP_TUTOR_HOME"
DATABASE_VARIABLE = "BACKPROP_TUTOR_DATABASE"
PROBLEMS_VARIABLE = "BACKPROP_TUTOR_PROBLEMS"
MNIST_VARIABLE = "BACKPROP_TUTOR_MNIST"
URL_VARIABLE = "BACKPROP_TUTOR_URL"
PROXIES_VARIABLE = "BACKPROP_TUTOR_PROXIES"


class SettingError(Exception):
    pass


def data_home() -> Path:
    return Path(
        os.environ.get(HOME_VARIABLE) or platformdirs.user_data_dir("backprop-tutor", appauthor=False)
    ).expanduser()


def database_url() -> str:
    """PostgreSQL's. Without one, the database is a file in the data folder."""
    return os.environ.get(DATABASE_VARIABLE, "").strip()


def public_url() -> str:
    """Where visitors find the app, if that is not where it listens."""
    url = os.environ.get(URL_VARIABLE, "").strip().rstrip("/").lower()
    if url and not re.fullmatch(r"https?://([a-z0-9.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?", url):
        raise SettingError(f"{URL_VARIABLE} must look like https://tutor.example.edu, with no path after the host.")
    return url


def trusted_proxies() -> int:
    count = os.environ.get(PROXIES_VARIABLE, "").strip() or "0"
    if not re.fullmatch(r"[0-9]", count):
        raise SettingError(f"{PROXIES_VARIABLE} must be the number of proxies in front of the server, from 0 to 9.")
    return int(count)


def problem_folders() -> tuple[Path, ...]:
    return tuple(Path(folder) for folder in os.environ.get(PROBLEMS_VARIABLE, "").split(os.pathsep) if folder)


def named_mnist_folder() -> Path | None:
    """A folder of MNIST's files that the user keeps. Nothing is ever written to it."""
    named = os.environ.get(MNIST_VARIABLE)
    return Path(named).expanduser() if named else None


def mnist_folder(home: Path) -> Path:
    """Where all of MNIST is, or will be once it has been downloaded."""
    return named_mnist_folder() or home / "mnist"
