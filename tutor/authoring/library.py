"""The problems on disk: an instructor's folders first, then the bundled ones."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from tutor.algebra.suggestions import match_case
from tutor.authoring.document import MAX_FILE_BYTES, Message, ProblemError
from tutor.authoring.problem import Problem, read_problem
from tutor.resources import PROBLEMS

SUFFIXES = (".yaml", ".yml")


def read_file(path: Path) -> bytes:
    """Just enough of a file that is too large to show that it is."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ProblemError(Message(1, f"The file cannot be read: {error.strerror}.")) from None


def load_problem(path: Path) -> Problem:
    return replace(read_problem(read_file(path), path.stem), folder=path.parent)


@dataclass(frozen=True)
class CatalogEntry:
    """A file's problem, or why it has none. One bad file takes no other down."""

    path: Path
    problem: Problem | None
    error: ProblemError | None = None

    @property
    def id(self) -> str:
        return self.problem.id if self.problem else self.path.stem

    @property
    def is_bundled(self) -> bool:
        return self.path.is_relative_to(PROBLEMS)

    def sound(self) -> Problem:
        if self.problem is None:
            raise ProblemError(*self.error.messages if self.error else ())
        return self.problem


def find_entry(name: str, catalog: Mapping[str, CatalogEntry]) -> CatalogEntry | None:
    """By its id, in any case that fits just one."""
    return catalog.get(match_case(name, catalog))


@dataclass
class Library:
    folders: tuple[Path, ...] = ()
    # Problems that are in no file, such as those listed from the studio.
    others: Callable[[], Iterable[CatalogEntry]] = tuple
    _read: dict[Path, tuple[tuple[int, int], CatalogEntry]] = field(default_factory=dict)

    def catalog(self) -> dict[str, CatalogEntry]:
        """Everything that anyone may open, by id."""
        return {entry.id: entry for entry in self.others()} | self.files()

    def files(self) -> dict[str, CatalogEntry]:
        """A file is read again when it has changed."""
        found: dict[str, CatalogEntry] = {}
        for folder in (*self.folders, PROBLEMS):
            for path in sorted(folder.rglob("*") if folder == PROBLEMS else folder.iterdir()):
                if path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and path.is_file():
                    entry = self._load_entry(path)
                    found.setdefault(entry.id, entry)
        return found

    def _load_entry(self, path: Path) -> CatalogEntry:
        status = path.stat()
        stamp = status.st_mtime_ns, status.st_size
        if path not in self._read or self._read[path][0] != stamp:
            try:
                self._read[path] = stamp, CatalogEntry(path, load_problem(path))
            except ProblemError as error:
                self._read[path] = stamp, CatalogEntry(path, None, error)
        return self._read[path][1]
