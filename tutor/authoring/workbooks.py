"""Read an .xlsx file's cells as text."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from typing import Any
from zipfile import ZipFile

MAX_UNPACKED_BYTES = 20_000_000
# Empty cells count, since one far-off cell makes its row or its sheet that long.
MAX_CELLS = 1_000_000
# In the style of a spreadsheet's own errors.
LOST_TO_A_FORMULA = "#FORMULA!"


class WorkbookError(Exception):
    pass


def is_zip(raw: bytes) -> bool:
    return raw.startswith(b"PK\x03\x04")


def read_workbook(raw: bytes) -> dict[str, list[list[str]]]:
    """Each sheet's rows, by its name."""
    try:
        with ZipFile(io.BytesIO(raw)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise WorkbookError(f"Unpacked, the workbook is past the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
        # The warnings are of styles and other things that are not read.
        with warnings.catch_warnings(action="ignore"):
            return _sheets(raw)
    except WorkbookError:
        raise
    except Exception:  # A damaged file makes openpyxl raise errors of many classes.
        raise WorkbookError("This is not a workbook that can be read. Save it as .xlsx, or as “CSV UTF-8”.") from None


def _sheets(raw: bytes) -> dict[str, list[list[str]]]:
    from openpyxl import load_workbook  # It is slow to import.

    sheets: dict[str, list[list[str]]] = {}
    cells = 0
    with (
        closing(load_workbook(io.BytesIO(raw), read_only=True, data_only=True)) as values,
        closing(load_workbook(io.BytesIO(raw), read_only=True)) as formulas,
    ):
        for sheet in values.worksheets:
            sheets[sheet.title] = []
            for row, typed in zip(_rows(sheet), _rows(formulas[sheet.title]), strict=True):
                cells += len(row) + 1
                if cells > MAX_CELLS:
                    raise WorkbookError(f"The workbook is past the limit of {MAX_CELLS:,} cells.")
                sheets[sheet.title].append(list(map(_text, row, typed)))
    return sheets


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    # Some programs state the wrong size, and rows past it would be dropped.
    sheet.reset_dimensions()
    yield from sheet.iter_rows()


def _text(cell: Any, typed: Any) -> str:
    if typed.data_type == "f":
        # Typed into a cell, -w1*x1 becomes a formula in the cells W1 and X1, and comes to 0.
        was_algebra = re.match(r"=[-+].*[A-Za-z]", str(typed.value))
        was_never_computed = cell.value is None and cell.data_type == "n"
        if was_algebra or was_never_computed:
            return LOST_TO_A_FORMULA
    if isinstance(cell.value, float):
        return f"{cell.value:.15g}"
    return "" if cell.value is None else str(cell.value)
