"""Problem files as instructors save and mistype them."""

import pytest

from tutor.authoring.checking import check_file
from tutor.authoring.library import Library

FILE = """title: Steigung
model: |
  p = a * u + c
  E = (t - p)^2
inputs: {u: 3, t: 2}
parameters: {a: 1.5, c: -0.25}
update: {rule: sgd, rate: 0.01}
"""
SAVED = {
    "windows": FILE.replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac": FILE.replace("\n", "\r").encode(),
    "utf-16": FILE.replace("Steigung", "Größe").encode("utf-16"),
    "no last newline": FILE.rstrip().encode(),
    "marks and spaces": ("---\n# week 2\n\n" + FILE.replace("\n", "  \n") + "...\n").encode(),
    "pasted signs": FILE.replace("a * u", "a × u").replace("(t - p)^2", "(t − p)²").replace("-0.25", "−0.25").encode(),
    "other numerals": FILE.replace("0.01", "1e-2").replace("1.5", "3/2").replace("-0.25", "'-.25'").encode(),
    "capitals": FILE.replace("sgd", "SGD").encode() + b"kind: Backprop\n",
    "an empty key": FILE.encode() + b"text:\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_gives_the_same_lesson_however_it_is_saved(way):
    numbers = check_file(SAVED[way], "file", variants=0).lesson.parts[0].worked.solution.numbers
    assert (numbers["grad/a"], numbers["update/a"]) == pytest.approx((13.5, 1.365))


@pytest.mark.parametrize(
    ("right", "mistake", "line", "words"),
    [
        ("title: Steigung\n", "", 1, "needs a title"),
        ("Steigung", "Week 2: derivatives", 1, "quotes"),
        ("Steigung", '"$\\theta$"', 1, "single quotes"),
        ("title: ", "title:\xa0", 1, "no-break space"),
        ("title", "```yaml\ntitle", 1, "remove it"),
        ("a * u", "a * v", 3, "“v”"),
        ("a * u", "tahn(a * u)", 3, "tanh"),
        ("a * u", "a * u * E", 3, "E"),
        ("a * u", "sqrt(-a * u)", 3, "sqrt"),
        ("(t - p)^2", "(t - p^2", 4, "("),
        ("  E =", "\tE =", 4, "tab"),
        ("u: 3, t: 2}", "u: 3, t: 2", 5, "never closed"),
        ("u: 3", "u: 3, u: 4", 5, "twice"),
        ("u: 3", "u: &n 3, v: *n", 5, "Aliases"),
        ("u: 3", "u: !!python/name:os.getcwd ''", 5, "Tags"),
        ("u: 3", "u: .nan", 5, "number"),
        ("u: 3", "u: {random: [0, 1], shape: [9999, 9999]}", 5, "limit"),
        ("1.5", "1,5", 6, "comma"),
        ("parameters", "weights", 6, "parameters"),
        ("rate", "learning_rate", 7, "rate"),
    ],
)
def test_a_mistake_is_reported_at_its_line(right, mistake, line, words):
    first = check_file(FILE.replace(right, mistake).encode(), "file", variants=0).errors[0]
    assert first.line == line and words in first.text


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (b"", "empty"),
        (b"- a list", "set of keys"),
        (FILE.replace("Steigung", "Größe").encode("cp1252"), "UTF-8"),
        (b"title: " + b"[" * 5000, "limit"),
        (FILE.encode() + b"#" * 1_000_000, "1 MB"),
    ],
    ids=["empty", "list", "cp1252", "deep", "large"],
)
def test_what_is_no_problem_file_is_refused_with_its_cause(raw, words):
    [error] = check_file(raw, "file").errors
    assert words in error.text


def test_a_folder_is_read_again_as_it_changes_and_a_bad_file_takes_no_other_down(tmp_path, monkeypatch):
    monkeypatch.setattr("tutor.authoring.library.PROBLEMS", tmp_path / "none")
    library, path = Library((tmp_path,)), tmp_path / "slope.yaml"
    path.write_text(FILE)
    (tmp_path / "broken.yml").write_text("title: [")
    assert library.catalog()["slope"].sound().title == "Steigung"
    assert library.catalog()["broken"].error.messages[0].line == 1
    path.write_text(FILE.replace("Steigung", "Derivative"))
    assert library.catalog()["slope"].sound().title == "Derivative"
    path.unlink()
    assert "slope" not in library.catalog()
