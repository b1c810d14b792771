"""Read a file of answers, as people fill it in and as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from tutor.authoring.variants import Variant, read_variant
from tutor.authoring.workbooks import WorkbookError, is_zip, read_workbook

COLUMNS = ("student", "problem", "step", "answer")
OPTIONAL_COLUMNS = ("seed", "fingerprint")
MAX_FILE_BYTES = 20_000_000
SEPARATORS = ",;\t|"
# A sheet calls its seed a variant.
_OTHER_NAMES = {"variant": "seed"}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# What a spreadsheet makes of 1/2 or of -x. The dates would be read as arithmetic, and marked wrong.
_MANGLED = re.compile(
    rf"(?:\d\d?([/.-])\d\d?\1(?:19|20)?\d\d|(?:19|20)\d\d([/-])\d\d?\2\d\d?)(?:[ T][\d:]+)?"
    rf"|\d\d?[-. ]+{_MONTH}(?:[- ]\d+)?|{_MONTH}[- ]\d+|\d\d:\d\d:\d\d|#[A-Z/0]+[?!]|#N/A|Err:\d+",
    re.IGNORECASE,
)
# A number whose mark can only be a decimal one: 0,716 or 2.5, but not 1,042.
_DECIMAL = re.compile(r"[-−+]?(?![1-9]\d{0,2}[.,]\d{3}$)\d+([.,])\d+")

# Each row's cells, with the line that it starts on.
Records = Iterator[tuple[int, list[str] | None]]


class AnswersError(Exception):
    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class Row:
    student: str
    problem: str
    step: str
    answer: str
    variant: Variant = field(default_factory=Variant)
    # That of the printed sheet, if the file gives it.
    fingerprint: str = ""
    # Whether the file writes a half as 0,5.
    decimal_commas: bool = False
    # Why the row cannot be marked, if it cannot.
    error: str = ""


@dataclass
class _Entry:
    """A row's cells, whose blanks may yet be filled in from the rows above."""

    line: int
    student: str
    problem: str
    step: str
    seed: str
    fingerprint: str
    answer: str
    overflows: bool


def read_answers(raw: bytes) -> list[Row]:
    if len(raw) > MAX_FILE_BYTES:
        raise AnswersError(1, f"The file is past the limit of {MAX_FILE_BYTES // 10**6} MB.")
    separator = ""
    if is_zip(raw):
        entries = _workbook_entries(raw)
    else:
        separator, entries = _first_table(_csv_tables(raw))
    _fill_in_names(entries)
    _fill_in_variants(entries)
    decimal_commas = _has_decimal_commas(entries, separator)
    return [_row(entry, decimal_commas=decimal_commas) for entry in entries if entry.step or entry.answer.strip()]


def _csv_tables(raw: bytes) -> dict[str, Records]:
    """The file as it reads with each separator."""
    try:
        text = raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw[: error.start].count(b"\n") + 1
        raise AnswersError(line, "This is not UTF-8 text. Save the file as “CSV UTF-8”, or as .xlsx.") from None
    csv.field_size_limit(MAX_FILE_BYTES)
    return {separator: _records(text, separator) for separator in SEPARATORS}


def _workbook_entries(raw: bytes) -> list[_Entry]:
    try:
        sheets = read_workbook(raw)
    except WorkbookError as error:
        raise AnswersError(1, str(error)) from None
    title, entries = _first_table({title: enumerate(rows, 1) for title, rows in sheets.items()})
    for other, rows in sheets.items():
        if other != title and any(set(COLUMNS) <= set(_names(row)) for row in rows):
            raise AnswersError(1, f"The sheets “{title}” and “{other}” both hold answers. Put them on one sheet.")
    return entries


def _first_table(tables: dict[str, Records]) -> tuple[str, list[_Entry]]:
    """The first that has a header, and the rows under that."""
    closest: tuple[int, list[str]] = (1, list(COLUMNS))
    for name, records in tables.items():
        for line, cells in records:
            header = _names(cells or [])
            if not (missing := [column for column in COLUMNS if column not in header]):
                return name, _entries(line, header, records)
            closest = min(closest, (line, missing), key=lambda each: len(each[1]))
    line, missing = closest
    lacks = f" This one lacks {' and '.join(missing)}." if len(missing) <= 2 else ""
    raise AnswersError(line, f"No row names the columns {', '.join(COLUMNS)}.{lacks}")


def _records(text: str, separator: str) -> Records:
    """None stands for a row whose quotation marks do not pair up."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            yield line, next(reader)
        except csv.Error:
            yield line, None
        except StopIteration:
            return


def _names(cells: list[str]) -> list[str]:
    names = (cell.strip().lower() for cell in cells)
    return [_OTHER_NAMES.get(name, name) for name in names]


def _entries(header_line: int, header: list[str], records: Records) -> list[_Entry]:
    for column in (*COLUMNS, *OPTIONAL_COLUMNS):
        if header.count(column) > 1:
            raise AnswersError(header_line, f"Two columns give the {column}. Remove one, or rename it.")
    entries = []
    for line, cells in records:
        if cells is None:
            raise AnswersError(line, "A quotation mark on this row is never closed, or is stray.")
        if "".join(cells).strip() and _names(cells) != header:
            entries.append(_entry(line, header, cells))
    return entries


def _entry(line: int, header: list[str], cells: list[str]) -> _Entry:
    # A spreadsheet takes a leading ' to mean that what follows is text, and may save it too.
    named = {name: re.sub(r"^'(?=[-=+@\d])", "", cell) for name, cell in zip(header, cells, strict=False)}
    student, problem, step, seed, fingerprint = (
        unicodedata.normalize("NFC", " ".join(named.get(column, "").split()))
        for column in (*COLUMNS[:3], *OPTIONAL_COLUMNS)
    )
    overflows = any(
        cell.strip()
        for n, cell in enumerate(cells)
        if n >= len(header) or (n and header[n - 1 : n + 1] == ["answer", ""])
    )
    return _Entry(line, student, problem, step, seed, fingerprint.upper(), named.get("answer", ""), overflows)


def _fill_in_names(entries: list[_Entry]) -> None:
    """A blank student or problem is that of the row above, on the same sheet. Case does not tell names apart."""
    students: dict[str, str] = {}
    problems: dict[str, str] = {}
    student = problem = ""
    # What the rows so far have said of this student's sheets.
    steps: set[tuple[str, str]] = set()
    seeds: dict[str, str] = {}
    for entry in entries:
        problem = problems.setdefault(entry.problem.casefold(), entry.problem) or problem
        named = students.setdefault(entry.student.casefold(), entry.student)
        is_another_sheet = (problem, entry.step) in steps or entry.seed not in ("", seeds.get(problem, entry.seed))
        if is_another_sheet or named not in ("", student):
            student, steps, seeds = named, set(), {}
        if entry.step:
            steps.add((problem, entry.step))
        if entry.seed:
            seeds[problem] = entry.seed
        entry.student, entry.problem = student, problem
        if entry.answer.strip() and not (student and problem):
            lacking = "problem" if student else "student"
            raise AnswersError(entry.line, f"This answer has no {lacking}. Name one on the first row of each sheet.")


def _fill_in_variants(entries: list[_Entry]) -> None:
    """A blank seed or fingerprint is that of the same student's last row for the problem."""
    has_variants = any(entry.seed not in ("", "0", "0.0", "0,0") for entry in entries)
    latest: dict[tuple[str, str], _Entry] = {}
    for entry in entries:
        above = latest.get((entry.student, entry.problem))
        if above and entry.seed in ("", above.seed):
            entry.seed, entry.fingerprint = above.seed, entry.fingerprint or above.fingerprint
        latest[entry.student, entry.problem] = entry
        if has_variants and not entry.seed and entry.answer.strip():
            advice = "Give it on each student's first row for a problem, as 0 if need be."
            raise AnswersError(entry.line, f"This answer has no seed, and others in the file have one. {advice}")


def _has_decimal_commas(entries: list[_Entry], separator: str) -> bool:
    """Semicolons between cells suggest them, unless the file's own numbers say otherwise."""
    marks = {match[1] for entry in entries if (match := _DECIMAL.fullmatch(entry.answer.strip()))}
    if separator == ";":
        return marks != {"."}
    return marks == {","}


def _row(entry: _Entry, *, decimal_commas: bool) -> Row:
    variant, reason = Variant(), ""
    try:
        variant = read_variant(entry.seed)
    except ValueError as error:
        reason = str(error)
    if entry.overflows:
        reason = "This row has more cells than the header. An answer with a comma in it needs quotation marks."
    elif not (entry.student and entry.problem and entry.step):
        reason = "Every row needs its student, problem and step."
    elif _MANGLED.fullmatch(entry.answer.strip()):
        reason = (
            "A spreadsheet has turned this answer into a date, a formula or an error. "
            "Format the column as text, and retype it."
        )
    return Row(
        entry.student, entry.problem, entry.step, entry.answer, variant, entry.fingerprint, decimal_commas, reason
    )
