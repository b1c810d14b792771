"""Read a CSV of answers, as a spreadsheet saves it."""

import csv
import io
from dataclasses import dataclass

from tutor.kinds.spec import DEFAULT_SEED

COLUMNS = ("student", "problem", "step", "answer")
LARGEST_FILE = 20_000_000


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
    seed: int = DEFAULT_SEED
    # Why the row cannot be marked, if it cannot.
    fault: str = ""


def read_answers(raw: bytes) -> list[Row]:
    if len(raw) > LARGEST_FILE:
        raise AnswersError(1, f"The file is past the limit of {LARGEST_FILE // 10**6} MB.")
    try:
        text = raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise AnswersError(
            raw[: error.start].count(b"\n") + 1, "This is not UTF-8. Save the file as “CSV UTF-8”."
        ) from None
    csv.field_size_limit(LARGEST_FILE)
    # The separator is whichever one gives the header.
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
        header: list[str] = []
        try:
            for cells in reader:
                if set(COLUMNS) <= set(names := [cell.strip().lower() for cell in cells]):
                    header = names
                    return [_row(header, cells) for cells in reader if "".join(cells).strip() and cells != names]
        except csv.Error:
            if header:
                raise AnswersError(
                    reader.line_num, "A quotation mark here or above is never closed, or is stray."
                ) from None
    raise AnswersError(1, f"No row names the columns {', '.join(COLUMNS)}.")


def _row(header: list[str], cells: list[str]) -> Row:
    named = dict(zip(header, cells, strict=False))
    student, problem, step = (named.get(column, "").strip() for column in COLUMNS[:3])
    seed, fault = named.get("seed", "").strip().removesuffix(".0"), ""
    if "".join(cells[len(header) :]).strip():
        fault = "This row has more cells than the header. An answer with a comma in it needs quotation marks."
    elif seed and not (seed.removeprefix("-").isdecimal() and len(seed) < 20):
        fault = f"The seed “{seed[:20]}” is not a whole number."
    return Row(
        student, problem, step, named.get("answer", ""), int(seed) if seed and not fault else DEFAULT_SEED, fault
    )
