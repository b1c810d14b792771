"""The table itself: scikit-learn's diabetes data, or an instructor's CSV file."""

import csv
import io
import math
import re
from dataclasses import dataclass

import numpy as np

from tutor.kinds.spec import Folder, SpecError, refuse
from tutor.kinds.table.schema import MAX_FEATURES, Table
from tutor.lesson.marks import literal

MAX_FILE_BYTES = 2_000_000
MAX_ROWS = 10_000
MIN_OF_A_CLASS = 10
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
# Each row, with the line that it ends on.
Rows = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Data:
    names: list[str]
    features: np.ndarray
    is_positive: np.ndarray
    # The positive class, then the negative one.
    classes: tuple[str, str]
    # In Markdown.
    description: str


def read_data(spec: Table, folder: Folder) -> Data:
    if spec.file is None:
        if spec.label or spec.positive is not None:
            raise refuse("label and positive are for a table of your own. Name it with file.", "label")
        return _diabetes(spec)
    if spec.label is None:
        raise refuse("Say which column holds the class, as in label: Outcome.", "file")
    header, rows = _rows(table_text(spec.file, folder), spec.label)
    # An assignment may have pinned its table before this was required, and its students keep the same columns.
    if not spec.features and not isinstance(folder, dict):
        raise refuse("Students see a table's rows. Name the columns to show, as in features: [Age, Mass].", "file")
    label = header[[name.casefold() for name in header].index(spec.label.casefold())]
    columns = [name for name in header if name and name != label]
    in_words = (
        [] if spec.features or not rows else [name for name in columns if _has_no_digit(rows, header.index(name))]
    )
    names = _chosen(spec, [name for name in columns if name not in in_words])
    if twice := [name for name in (*names, label) if header.count(name) > 1]:
        raise refuse(f"Two columns are called “{twice[0][:40]}”.", "file")
    places = [header.index(name) for name in names]
    features = np.array([[_number(row[at], header[at], line) for at in places] for line, row in rows])
    labels = [(line, _class_name(row[header.index(label)])) for line, row in rows]
    classes = _classes(spec, label, labels)
    description = (
        f"The table has {len(rows):,} rows. A row is positive when its {literal(label)} is {literal(classes[0])}."
    )
    if in_words:
        description += f" Columns with no numbers in them are left out: {literal(', '.join(in_words)[:300])}."
    return Data(names, features, np.array([name == classes[0] for _, name in labels]), classes, description)


def _has_no_digit(rows: Rows, column: int) -> bool:
    return not any(re.search(r"\d", row[column]) for _, row in rows)


def _diabetes(spec: Table) -> Data:
    from sklearn.datasets import load_diabetes

    bunch = load_diabetes(scaled=False)
    names, median = _chosen(spec, list(bunch.feature_names)), np.median(bunch.target)
    description = (
        "This is scikit-learn's diabetes table (Efron, Hastie, Johnstone and Tibshirani, 2004). "
        f"All {len(bunch.target)} "
        "patients have diabetes. Each has an age, a sex, a body mass index (bmi), a blood pressure (bp) and six blood "
        "measurements (s1 to s6). The table records how far the disease had progressed a year later. We call a patient "
        f"positive, or “high”, if that is above the median, {median:g}. It is a label made for this exercise, "
        "not a diagnosis."
    )
    features = bunch.data[:, [bunch.feature_names.index(name) for name in names]]
    return Data(names, features, bunch.target > median, ("high", "low"), description)


def _chosen(spec: Table, columns: list[str]) -> list[str]:
    names = list(dict.fromkeys(spec.features or columns))
    for key, wanted, known in (("features", names, columns), ("plane", spec.plane or (), names)):
        if unknown := [name for name in wanted if name not in known]:
            raise refuse(f"“{unknown[0]}” is not a feature. They are {', '.join(known[:30])[:600]}.", key)
    if not 2 <= len(names) <= MAX_FEATURES:
        raise refuse(
            f"There must be 2 to {MAX_FEATURES} features, not {len(names)}. List them under features.", "features"
        )
    if spec.plane and spec.plane[0] == spec.plane[1]:
        raise refuse("The plane needs two different features.", "plane")
    return names


def table_text(name: str, folder: Folder) -> str:
    if isinstance(folder, dict):
        return folder[name]
    if folder is None:
        raise refuse("Only a problem that is a file on the server can read a table from beside it.", "file")
    try:
        path = (folder / name).resolve()
        if not path.is_relative_to(folder.resolve()) or path.suffix.lower() not in (".csv", ".tsv", ".txt"):
            raise refuse("The table must be a .csv file in the problem's own folder.", "file")
        if not path.is_file():
            raise refuse(f"There is no file “{name}” beside this problem.", "file")
        if path.stat().st_size > MAX_FILE_BYTES:
            raise refuse(f"The table is past the limit of {MAX_FILE_BYTES // 10**6} MB.", "file")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise refuse("The table is not UTF-8. Save it as “CSV UTF-8”.", "file") from None
    except (OSError, ValueError, RuntimeError):
        raise refuse(f"“{name}” cannot be read.", "file") from None


def _rows(text: str, label: str) -> tuple[list[str], Rows]:
    """The header is the first row that names the label, and the separator is whichever gives such a row."""
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
        except csv.Error:
            raise _at(reader.line_num, "a quotation mark here or above is never closed.") from None
        for position, (_, header) in enumerate(rows):
            if sum(map(bool, header)) > 1 and label.casefold() in map(str.casefold, header):
                return header, _body(header, rows[position + 1 :])
    raise refuse(f"No row of the table names the column “{label}”.", "label")


def _body(header: list[str], rows: Rows) -> Rows:
    rows = [(line, row) for line, row in rows if row != header]
    if len(rows) > MAX_ROWS:
        raise refuse(f"The table is past the limit of {MAX_ROWS:,} rows.", "file")
    width = max(position for position, name in enumerate(header, 1) if name)
    for line, row in rows:
        if len(row) < width or any(row[width:]):
            raise _at(line, f"the header has {width} columns, and this row has {len(row)}.")
    return rows


def _number(text: str, column: str, line: int) -> float:
    plain = text.replace("−", "-")
    if _NUMBER.fullmatch(plain) and math.fabs(float(plain)) < 1e30:
        return float(plain)
    found = f"“{text[:30]}”" if text else "empty"
    advice = "Write numbers plainly, as in 1234.5, or leave the column out of features."
    raise _at(line, f"{column[:40]} is {found}, which is not a number that can be used. {advice}")


def _class_name(text: str) -> str:
    """Yes is yes, and 1.0 is 1."""
    return f"{float(text):.15g}" if _NUMBER.fullmatch(text) else " ".join(text.lower().split())


def _classes(spec: Table, label: str, labels: list[tuple[int, str]]) -> tuple[str, str]:
    found: dict[str, int] = {}
    for line, name in labels:
        found[name] = found.get(name, 0) + 1
        if not name or len(found) > 2:
            raise _at(
                line, f"{label} is {f'“{name[:30]}”' if name else 'empty'}. Each row needs one of just two classes."
            )
    if len(found) < 2 or min(found.values()) < MIN_OF_A_CLASS:
        raise refuse(f"The table needs two classes, with at least {MIN_OF_A_CLASS} rows of each.", "label")
    wanted = ("1", "yes", "true") if spec.positive is None else (_class_name(str(spec.positive)),)
    first, second = sorted(found, key=lambda name: name not in wanted)
    if first not in wanted:
        raise refuse(f"Say which class is positive: “{first[:30]}” or “{second[:30]}”.", "positive")
    return first, second


def _at(line: int, message: str) -> SpecError:
    return refuse(f"On line {line} of the table, {message}", "file")
