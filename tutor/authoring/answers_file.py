"""Read a CSV of answers, as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from tutor.authoring.variants import Variant, read_variant

COLUMNS = ("student", "problem", "step", "answer")
LARGEST_FILE = 20_000_000
SEPARATORS = ",;\t|"
# A sheet calls its seed a variant.
_OTHER_NAMES = {"variant": "seed"}
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# What a spreadsheet makes of 1/2 or of -x. The first two would be read as arithmetic, and marked wrong.
_MANGLED = re.compile(
    rf"\d\d?([/.-])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d([/-])\d\d?\2\d\d?(?:[ T][\d:]+)?|\d\d/\d\d/\d\d"
    rf"|\d\d?[-. ]+{_MONTH}(?:[- ]\d+)?|{_MONTH}[- ]\d+|#[A-Z/0]+[?!]|#N/A|Err:\d+",
    re.IGNORECASE,
)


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
    # Why the row cannot be marked, if it cannot.
    fault: str = ""


def read_answers(raw: bytes) -> list[Row]:
    if len(raw) > LARGEST_FILE:
        raise AnswersError(1, f"The file is past the limit of {LARGEST_FILE // 10**6} MB.")
    try:
        text = raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw[: error.start].count(b"\n") + 1
        raise AnswersError(line, "This is not UTF-8 text. Save the file as “CSV UTF-8”.") from None
    csv.field_size_limit(LARGEST_FILE)
    closest: tuple[int, list[str]] = (1, list(COLUMNS))
    # The separator is whichever one gives the header.
    for separator in SEPARATORS:
        records = _records(text, separator)
        for line, cells in records:
            header = _names(cells or [])
            if not (missing := [column for column in COLUMNS if column not in header]):
                return _rows(line, header, records)
            closest = min(closest, (line, missing), key=lambda each: len(each[1]))
    line, missing = closest
    lacks = f" This one lacks {' and '.join(missing)}." * (len(missing) <= 2)
    raise AnswersError(line, f"No row names the columns {', '.join(COLUMNS)}.{lacks}")


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each with the line that it starts on. None stands for one whose quotation marks do not pair up."""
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


def _rows(header_line: int, header: list[str], records: Iterator[tuple[int, list[str] | None]]) -> list[Row]:
    for column in (*COLUMNS, "seed"):
        if header.count(column) > 1:
            raise AnswersError(header_line, f"Two columns give the {column}. Remove one, or rename it.")
    rows = []
    for line, cells in records:
        if cells is None:
            raise AnswersError(line, "A quotation mark on this row is never closed, or is stray.")
        if "".join(cells).strip() and _names(cells) != header:
            rows.append(_row(header, cells))
    return rows


def _row(header: list[str], cells: list[str]) -> Row:
    # A spreadsheet takes a leading ' to mean that what follows is text, and may save it too.
    named = {name: re.sub(r"^'(?=[-=+@\d])", "", cell) for name, cell in zip(header, cells, strict=False)}
    student, problem, step = (unicodedata.normalize("NFC", " ".join(named.get(key, "").split())) for key in COLUMNS[:3])
    answer, variant, fault = named.get("answer", ""), Variant(), ""
    try:
        variant = read_variant(named.get("seed", ""))
    except ValueError as error:
        fault = str(error)
    if any(
        cell.strip()
        for n, cell in enumerate(cells)
        if n >= len(header) or (n and header[n - 1 : n + 1] == ["answer", ""])
    ):
        fault = "This row has more cells than the header. An answer with a comma in it needs quotation marks."
    elif not (student and problem and step):
        fault = "Every row needs its student, problem and step."
    elif _MANGLED.fullmatch(answer.strip()):
        fault = (
            "A spreadsheet has turned this answer into a date or an error. Format the column as text, and retype it."
        )
    return Row(student, problem, step, answer, variant, fault)
