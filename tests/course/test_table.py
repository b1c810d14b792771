import random
from dataclasses import replace

import pytest
from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from tests.support import bundled, messages_of, problem_of
from tutor.authoring.building import build_lesson
from tutor.authoring.checking import examine
from tutor.authoring.library import load_problem

PROBLEM = "title: T\nkind: table\nfile: {}\nlabel: Ripe\nfeatures: [Mass, Hue]\ntrees: 3\n"
_rng = random.Random(0)
CLEAN = "Mass,Hue,Ripe\n" + "".join(
    f"{_rng.randint(50, 99) + n % 2 * 20},{_rng.random():.2f},{n % 2}\n" for n in range(40)
)


def problem_with(folder, table, file="fruit.csv"):
    (folder / "fruit.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
    (folder / "fruit.yaml").write_text(PROBLEM.format(file), encoding="utf-8")
    return load_problem(folder / "fruit.yaml")


def test_the_bundled_figures_are_those_of_a_plain_scikit_learn_script():
    x, progression = load_diabetes(return_X_y=True, scaled=False)
    y = progression > 140.5
    x, test_x, y, test_y = train_test_split(x, y, test_size=0.33, stratify=y, random_state=0)
    tree = DecisionTreeClassifier(criterion="entropy", max_depth=3, random_state=0).fit(x, y)
    numbers = bundled("diabetes-trees").parts[0].worked.solution.numbers
    assert numbers["training"] == len(y)
    for name, model in {"tree": tree, "forest": RandomForestClassifier(random_state=0).fit(x, y)}.items():
        assert numbers[f"accuracy/{name}"] == pytest.approx(model.score(test_x, test_y))
        assert numbers[f"area/{name}"] == pytest.approx(roc_auc_score(test_y, model.predict_proba(test_x)[:, 1]))
    impurity = tree.tree_.impurity * tree.tree_.n_node_samples / len(y)
    assert numbers["gain/root"] == pytest.approx(impurity[0] - impurity[1] - impurity[tree.tree_.children_right[0]])


def test_the_boxes_tile_the_plane_and_favour_the_class_of_their_points():
    data = bundled("diabetes-trees").parts[0].data
    across, up = data["plane"]
    boxes = data["cuts"][f"{across},{up}"]
    for left, right, bottom, top, share in boxes:
        inside = [row[-1] for row in data["dots"] if left <= row[across] <= right and bottom <= row[up] <= top]
        assert sum(inside) / len(inside) == pytest.approx(share)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",checked\n").replace("checked", "Remark", 1),
        CLEAN.replace(",", "\t"),
        "Fruit, weighed in May\n\n" + CLEAN.replace(",", ", ") + ",,\n\n",
        CLEAN.replace(",1\n", ",1.0\n").replace("\n", ",\n"),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_lesson(tmp_path, saved):
    clean, other = (build_lesson(problem_with(tmp_path, table)).parts[0] for table in (CLEAN, saved))
    assert (other.steps, other.data) == (clean.steps, clean.data)


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (CLEAN + "70,,1\n", "line 42 of the table, Hue is empty"),
        (CLEAN.replace(",", ";").replace(".", ","), "line 2 of the table, Hue is “0,"),
        (CLEAN + "70,0.5,2\n", "line 42 of the table, Ripe is “2”"),
        (CLEAN + "70,0.5\n", "this row has 2"),
        (CLEAN.replace("Ripe", "Ready"), "names the column “Ripe”"),
        (CLEAN.replace(",1\n", ",ripe\n").replace(",0\n", ",green\n"), "which class is positive"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN[:120].rpartition("\n")[0], "at least 10 rows"),
        (CLEAN + "70,0.5,1\n" * 10_000, "limit of 10,000 rows"),
    ],
    ids=range(9),
)
def test_a_table_that_cannot_be_used_gets_its_cause(tmp_path, table, words):
    assert words in examine(problem_with(tmp_path, table)).messages[0].text


def test_a_table_is_read_only_from_the_problems_own_folder(tmp_path):
    (tmp_path / "outside.csv").write_text(CLEAN, encoding="utf-8")
    (folder := tmp_path / "inside").mkdir()
    (folder / "link.csv").symlink_to(tmp_path / "outside.csv")
    for name in ("../outside.csv", tmp_path / "outside.csv", "link.csv"):
        assert "own folder" in examine(problem_with(folder, CLEAN, name)).messages[0].text
    assert "file on the server" in messages_of(PROBLEM.format("fruit.csv"))[0].text


def test_the_student_can_choose_the_plane(student):
    url = f"{student.open('diabetes-trees')}/watch?step=6"
    assert "bmi across and s5 up" in student.get(url).text
    assert "bp across and age up" in student.get(f"{url}&across=3&up=0").text
    assert "bmi across and bp up" in student.get(f"{url}&across=nonsense&up=2").text


def test_only_the_columns_that_the_author_names_are_shown(tmp_path):
    table = "".join(f"{9000 + n if n else 'Id'},{line}\n" for n, line in enumerate(CLEAN.splitlines()))
    assert "9001" not in repr(build_lesson(problem_with(tmp_path, table)))
    unnamed = problem_of(PROBLEM.format("fruit.csv").replace("features: [Mass, Hue]\n", ""))
    (message,) = examine(replace(unnamed, folder=tmp_path)).messages
    assert "Name the columns" in message.text
    assert build_lesson(replace(unnamed, folder={"fruit.csv": CLEAN})).steps  # As an assignment pinned it.


@pytest.mark.parametrize(
    ("origin", "unit", "cut"), [(0, 1, "10.5"), (0, 1e-9, "1.05e-08"), (0, 1e-50, "1.05e-49"), (2e9, 1, "2000000010.5")]
)
def test_a_column_is_split_on_whatever_its_units(tmp_path, origin, unit, cut):
    rows = "".join(f"{origin + (10 + n % 2) * unit!r},{n * 7 % 11},{n % 2}\n" for n in range(40))
    lesson = build_lesson(problem_with(tmp_path, "Mass,Hue,Ripe\n" + rows))
    assert f"Mass ≤ {cut}**" in lesson.by_key["gain/root"].step.prompt
    assert lesson.parts[0].worked.solution.numbers["accuracy/tree"] == 1
    left_box, right_box = lesson.parts[0].data["cuts"]["0,1"]
    assert left_box[1] == right_box[0] == pytest.approx(float(cut), rel=1e-6 if unit < 1 else 1e-12, abs=0)


def test_a_sheet_does_not_ask_for_the_count_that_its_next_question_states():
    lesson = bundled("diabetes-trees")
    assert "148 positives and 148 negatives" in lesson.by_key["fit/entropy/root"].step.prompt
    assert not lesson.by_key["fit/training"].step.on_paper
