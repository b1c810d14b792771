"""MNIST's own files: finding them, checking them, and fetching them on request."""

import gzip
import hashlib
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

ADDRESS = "https://ossci-datasets.s3.amazonaws.com/mnist/"
MAX_FILE_BYTES = 48_000_000
# How long a download may be silent, and how often one that fails is tried again.
TIMEOUT_SECONDS, RETRIES = 30, 2


class DataError(Exception):
    """The message is for the person who asked for the data."""


@dataclass(frozen=True)
class Published:
    name: str
    # Of the unpacked file, which is the same whoever packed it.
    md5: str
    # Of the official download.
    sha256: str


# Training images and labels, then test images and labels.
FILES = (
    Published(
        "train-images-idx3-ubyte",
        "6bbc9ace898e44ae57da46a324031adb",
        "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609",
    ),
    Published(
        "train-labels-idx1-ubyte",
        "a25bea736e30d166cdddb491f175f624",
        "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c",
    ),
    Published(
        "t10k-images-idx3-ubyte",
        "2646ac647ad5339dbf082846283269ea",
        "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6",
    ),
    Published(
        "t10k-labels-idx1-ubyte",
        "27ae3e4e09519cfbb04c329615203637",
        "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6",
    ),
)


def _find(folder: Path, file: Published) -> Path | None:
    """The name that a download has comes first, so that a fresh one is read in place of a damaged copy."""
    names = (name + packed for name in (file.name, file.name.replace("-idx", ".idx")) for packed in (".gz", ""))
    return next((folder / name for name in names if (folder / name).is_file()), None)


def is_complete(folder: Path) -> bool:
    return all(_find(folder, file) for file in FILES)


def is_intact(folder: Path) -> bool:
    """Whether all four files are there and undamaged. They are read again only after one has changed."""
    paths = [path for file in FILES if (path := _find(folder, file))]
    return _can_be_read(folder, tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths))


@lru_cache(maxsize=1)
def _can_be_read(folder: Path, _versions: object) -> bool:
    try:
        read_folder(folder)
    except DataError:
        return False
    return True


def read_folder(folder: Path) -> list[np.ndarray]:
    """The four arrays, in the order of `FILES`."""
    return [_read(folder, file) for file in FILES]


def _read(folder: Path, file: Published) -> np.ndarray:
    path = _find(folder, file)
    if path is None:
        raise DataError(f"The data folder has no {file.name}, packed (.gz) or not.")
    try:
        with path.open("rb") as stream:
            # Browsers sometimes unpack a download and keep its name, so the contents decide.
            is_packed = stream.peek(2).startswith(b"\x1f\x8b")
            raw = (gzip.GzipFile(fileobj=stream) if is_packed else stream).read(MAX_FILE_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise DataError(f"{path.name} is damaged: it cannot be unpacked. Replace it with a fresh copy.") from None
    except OSError as error:
        raise DataError(f"{path.name} cannot be read: {error.strerror}.") from None
    if hashlib.md5(raw, usedforsecurity=False).hexdigest() != file.md5:
        raise DataError(
            f"{path.name} is damaged, or is not MNIST's: its checksum is wrong. Replace it with a fresh copy."
        )
    # The fourth byte counts the axes, and their sizes follow.
    shape = np.frombuffer(raw, ">u4", count=raw[3], offset=4)
    return np.frombuffer(raw, np.uint8, offset=4 + shape.nbytes).reshape(shape)


@dataclass
class _ProgressBar:
    """The part of tqdm's interface that Pooch uses."""

    report: Callable[[float], None]
    total: int = 0
    received: int = 0

    def update(self, size: int) -> None:
        self.received += size
        self.report(min(self.received / self.total, 1) if self.total else 0)

    def reset(self) -> None:
        self.received = 0

    def close(self) -> None:
        pass


def download(folder: Path, on_progress: Callable[[int, float], None] = lambda file, share: None) -> None:
    """Fetch whichever files are missing or damaged. A file is kept only if its checksum is right.

    `on_progress` gets the file's number and the share of it that has arrived. It may raise, to stop the download.
    """
    import pooch  # It is slow to import, and seldom needed.

    pooch.get_logger().setLevel("WARNING")
    checksums = {f"{file.name}.gz": f"sha256:{file.sha256}" for file in FILES}
    source = pooch.Pooch(folder, ADDRESS, checksums, retry_if_failed=RETRIES)
    for number, name in enumerate(checksums, 1):
        bar = _ProgressBar(partial(on_progress, number))
        try:
            source.fetch(name, downloader=pooch.HTTPDownloader(progressbar=bar, timeout=TIMEOUT_SECONDS))
        except ValueError:
            raise DataError(f"{name} arrived damaged: its checksum is wrong. Try again later.") from None
        except OSError:
            raise DataError(
                f"{name} could not be downloaded from {ADDRESS} and saved. Check the connection and the disk, "
                "or name a folder of MNIST's files with --data."
            ) from None
