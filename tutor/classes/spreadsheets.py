"""CSV files for spreadsheets to open. No cell of one can run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from tutor.attempts.session import exam_steps
from tutor.authoring.bulk_marking import Marked, Total
from tutor.authoring.exporting import Worksheet

_FORMULA_SIGNS = "[-=+@－＝＋＠]"


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """With a byte-order mark, without which Excel takes the text for its own code page."""
    stream = io.StringIO()
    csv.writer(stream).writerows([_inert(cell) for cell in row] for row in (header, *rows))
    return stream.getvalue().encode("utf-8-sig")


def _inert(cell: object) -> str:
    text = f"{cell:.15g}" if isinstance(cell, float) else str(cell)
    if re.fullmatch(r"-?\d+(\.\d+)?", text):
        return text
    # A spreadsheet that is set to other separators starts a new cell at each of these.
    text = re.sub(rf'(?<=[;\t\r\n])(?="*{_FORMULA_SIGNS})', " ", text)
    return f"'{text}" if re.match(rf'[\s"]*{_FORMULA_SIGNS}', text) else text


def marks_csv(marked: Iterable[Marked]) -> bytes:
    return to_csv(
        ("student", "problem", "seed", "step", "answer", "verdict", "points", "out of", "mistakes", "feedback"),
        (
            (
                *(each.row.student, each.row.problem, each.row.variant, each.row.step, each.row.answer),
                each.mark.verdict,
                *(("", "") if each.worth is None else (each.points, each.worth)),
                " ".join(each.mark.mistakes),
                each.feedback,
            )
            for each in marked
        ),
    )


def totals_csv(totals: Iterable[Total]) -> bytes:
    return to_csv(
        ("student", "problem", "points", "out of", "to review", "mistakes"),
        ((t.student, t.problem, t.points, t.out_of, t.to_review, " ".join(t.mistakes)) for t in totals),
    )


def answer_sheet_csv(sheets: Iterable[Worksheet]) -> bytes:
    """A row for each question of each worksheet, to fill in and give to `mark`."""
    return to_csv(
        ("student", "problem", "seed", "step", "answer", "fingerprint"),
        (
            ("", sheet.lesson.id, sheet.variant, each.key, "", sheet.fingerprint)
            for sheet in sheets
            for each in exam_steps(sheet.lesson)
        ),
    )
