"""Answers in .xlsx files, and files saved by LibreOffice itself: `.venv/bin/pytest -m libreoffice`."""

import datetime
import io
import json
import os
import subprocess
import zipfile

import pytest
from openpyxl import Workbook

from tests.studio.people import file_of
from tutor.authoring.answers_file import AnswersError, read_answers

HEADER = ["student", "problem", "seed", "step", "answer"]
QUIZ = """title: Quiz
parts:
  - {id: small, kind: question, answer: -1.042}
  - {id: half, kind: question, answer: 0.5}
  - {id: tiny, kind: question, answer: 0.0000125}
  - {id: row, kind: question, answer: [1.5, 2]}
  - {id: slope, kind: question, variables: {w1: real, x1: real}, answer: -w1 * x1}
  - {id: net, kind: architecture, input: [500], layers: [dense(50)]}
"""


def workbook_of(*sheets):
    workbook, stream = Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    workbook.save(stream)
    return stream.getvalue()


def with_member(raw, name, change):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(raw)) as old, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member.endswith(name) else old.read(member))
    return stream.getvalue()


ONE_ANSWER = workbook_of([HEADER, ["s", "neuron", 0, "value/z", 0.72]])


def test_a_workbook_reads_as_its_csv_does():
    rows = [["Week 3"], [], HEADER, [1234567, "p", 3.0, "a", 0.1 + 0.2], [None, None, None, "b", "1/2"]]
    text = "student,problem,seed,step,answer\n1234567,p,3,a,0.3\n1234567,p,3,b,1/2\n"
    assert read_answers(workbook_of([["Notes"]], rows)) == read_answers(text.encode())


def test_a_wrongly_stated_size_loses_no_row():
    understated = with_member(ONE_ANSWER, "sheet1.xml", lambda xml: xml.replace(b'"A1:E2"', b'"A1:A1"'))
    assert [row.answer for row in read_answers(understated)] == ["0.72"]


@pytest.mark.parametrize("cell", [datetime.date(2031, 1, 2), datetime.time(1, 2), "=-W1*X1", "=1/2", "#NAME?"], ids=str)
def test_a_cell_that_is_not_what_was_typed_is_left_for_review(cell):
    [row] = read_answers(workbook_of([HEADER, ["s", "p", 0, "a", cell]]))
    assert "A spreadsheet has turned" in row.error


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: workbook_of([HEADER], [HEADER]), "both hold answers"),
        (lambda: workbook_of([HEADER[1:]]), "lacks student"),
        (lambda: ONE_ANSWER[:-100], "not a workbook"),
        (lambda: with_member(ONE_ANSWER, "sheet1.xml", lambda xml: xml[:-30]), "not a workbook"),
        (lambda: with_member(ONE_ANSWER, "sheet1.xml", lambda xml: xml + b" " * 21_000_000), "20 MB"),
        (lambda: with_member(ONE_ANSWER, "sheet1.xml", lambda xml: xml.replace(b'r="2"', b'r="999999999"')), "cells"),
        (lambda: with_member(ONE_ANSWER, "sheet1.xml", lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml), "not a"),
    ],
)
def test_a_workbook_that_cannot_be_read_names_the_cause(make, cause):
    with pytest.raises(AnswersError, match=cause):
        read_answers(make())


def test_the_studio_takes_a_workbook(instructor):
    assert "1 of 1" in instructor.post("/studio/marks", file=file_of(ONE_ANSWER, "quiz.xlsx")).text


# LibreOffice's own number for each language, and its decimal mark.
LOCALES = {"en_US": (1033, "."), "de_DE": (1031, ","), "fr_FR": (1036, ",")}
CSV = "csv:Text - txt - csv (StarCalc):{},34,76"


@pytest.mark.libreoffice
@pytest.mark.parametrize("saved_as", ["xlsx", CSV.format(ord(",")), CSV.format(ord(";"))], ids=["xlsx", ",", ";"])
@pytest.mark.parametrize("locale", LOCALES)
def test_an_answer_sheet_filled_in_and_saved_in_libreoffice(run, tmp_path, tmp_path_factory, locale, saved_as):
    language, point = LOCALES[locale]
    answers = {
        "small/answer": (f"-1{point}042", "correct"),
        "half/answer": (f"0{point}5", "correct"),
        "tiny/answer": (f"1{point}25e-5", "correct"),
        "row/answer": (f"[1{point}5; 2]", "correct"),
        "slope/answer": ("-w1*x1", "correct"),
        "net/shape/1": ("1.2.27" if locale == "de_DE" else "1/2/27", "invalid"),
        "net/params/1": ({"en_US": "25,050", "de_DE": "25.050", "fr_FR": "25050"}[locale], "correct"),
    }
    (tmp_path / "quiz.yaml").write_text(QUIZ)
    run("export", "quiz.yaml", "-o", "blank.csv")
    text = (tmp_path / "blank.csv").read_text("utf-8").replace("\n,", "\nZoë,", 1)
    for step, (typed, _) in answers.items():
        text = text.replace(f"{step},", f'{step},"{typed}"')
    (tmp_path / "typed.csv").write_text(text, "utf-8")
    subprocess.run(
        [
            *("soffice", "--headless", f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / locale).as_uri()}"),
            # Each cell is taken as if it had been typed in that language, so numbers and dates are recognised.
            f"--infilter=Text - txt - csv (StarCalc):44,34,76,1,,{language},false,true",
            *("--convert-to", saved_as, "--outdir", "saved", "typed.csv"),
        ],
        env={**os.environ, "LC_ALL": f"{locale}.UTF-8"},
        check=True,
        timeout=120,
    )
    [saved] = (tmp_path / "saved").iterdir()
    if saved.suffix == ".csv":
        # Only a cell that LibreOffice took for a number is written anew.
        assert f"1{point}25E-05" in saved.read_text("utf-8")
    marks = map(json.loads, run("mark", saved, "--problems", ".", "--json").stdout.splitlines())
    assert {(each["student"], each["step"]): each["verdict"] for each in marks} == {
        ("Zoë", step): verdict for step, (_, verdict) in answers.items()
    }
