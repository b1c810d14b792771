"""A table lesson's steps: look, hold out, fit a tree, see its cuts, and compare it with an ensemble."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from tutor.algebra.expressions import Expr, Ref, call, number
from tutor.autodiff.sheet import Cell, Given, Sheet
from tutor.kinds.classifier.counting import COUNTS, add_ratio
from tutor.kinds.classifier.words import IDEAS
from tutor.kinds.spec import Draw
from tutor.kinds.table.fitting import Fit, Report
from tutor.kinds.table.reading import read_data
from tutor.kinds.table.schema import Table
from tutor.kinds.tree.entropy import CONVENTION, add_entropy, add_gain, entropy_step, split_step
from tutor.kinds.wording import calculation, table
from tutor.lesson.answers import NumberAnswer
from tutor.lesson.lesson import Part, Step
from tutor.lesson.marks import literal
from tutor.lesson.worked import WorkedExercise

_ENSEMBLES = {
    "forest": "A random forest fits {} deep trees, each to its own resample of the training rows, and averages them.",
    "boosting": "Boosting fits {} shallow trees in turn, each to the errors of those before it, and adds them up.",
}


def teach(spec: Table, worked: WorkedExercise, draw: Draw) -> Part:
    data = read_data(spec, draw.folder)
    fit = Fit(spec, data, draw.rng("split").randrange(2**31) if draw.fresh else 0)
    reports = fit.reports()
    worked = WorkedExercise(_sheet(fit, reports), figures=spec.precision)
    pictures = {
        "varies": True,
        "names": data.names,
        "classes": list(data.classes),
        "histograms": fit.histograms(),
        "tree": fit.drawn(),
        "plane": fit.plane(),
        "cuts": fit.cuts(),
        "dots": fit.dots(),
        "curves": {report.name: report.curve for report in reports},
    }
    steps = (*_looking(worked, fit), *_one_tree(worked, fit), *_comparing(worked, fit, reports))
    return Part(worked, steps, text=data.description, conventions=(CONVENTION,), figures=("table",), data=pictures)


def _branches(fit: Fit) -> dict[str, list[int]]:
    return {"yes": fit.counts(fit.tree.tree_.children_left[0]), "no": fit.counts(fit.tree.tree_.children_right[0])}


def _sheet(fit: Fit, reports: list[Report]) -> Sheet:
    sheet = Sheet()

    def given(key: str, label: str, value: float) -> Ref:
        return sheet.add(Cell(key, "value", label, given=Given((Fraction(str(value)),))))

    rows = given("rows", "n", len(fit.data.features))
    kept = call("multiply", call("subtract", number(1), given("hold-out", "h", fit.spec.hold_out)), rows)
    sheet.derive("training", "value", r"n_{\text{train}}", call("floor", kept))
    add_gain(sheet, "root", add_entropy(sheet, "entropy/root", "H", fit.counts(0)), _branches(fit))
    sheet.derive("leaves", "value", r"\text{leaves}", number(int(fit.tree.get_n_leaves())))
    sheet.derive("boxes", "value", r"\text{boxes}", call("power", number(2), given("depth", "d", fit.spec.depth)))
    for report in reports:
        counts: dict[str, Expr] = {
            name: given(f"{name}/{report.name}", rf"\text{{{name.upper()}}}", count)
            for name, count in zip(COUNTS, report.counts, strict=True)
        }
        for name in ("accuracy", "recall"):
            add_ratio(sheet, name, report.name, counts)
        sheet.derive(f"area/{report.name}", "value", r"\text{area}", number(Fraction(f"{report.area:.12g}")))
    return sheet


def _asking(key: str, stage: str, *, count: bool = False, shows: tuple[str, ...] = ()) -> Step:
    return Step(key, stage, NumberAnswer(key, count), earns=(key,), shows=shows)


def _looking(worked: WorkedExercise, fit: Fit) -> Iterator[Step]:
    data = fit.data
    medians = [np.median(data.features[data.is_positive == side], axis=0) for side in (True, False)]
    rows = [(literal(name), f"{high:.4g}", f"{low:.4g}") for name, high, low in zip(data.names, *medians, strict=True)]
    positives = int(data.is_positive.sum())
    yield Step(
        "distributions",
        "look",
        None,
        "Look at each feature's distribution in the two classes. Where would one cut part them best?",
        working=f"There are {positives} positives and {len(data.features) - positives} negatives. "
        "A feature helps where "
        "its two histograms pull apart. Look out for impossible values too, "
        "such as a zero that stands for “not measured”.\n\n" + table(["Median of", *map(literal, data.classes)], rows),
    )
    prompt = (
        f"Hold out {fit.spec.hold_out:g} of the {len(data.features)} rows for testing, rounded up to a whole row. "
        "How many are left to train on?"
    )
    idea = "The held-out rows are drawn at random from each class in proportion, and no model sees them until its test."
    # The next question counts the training rows of each class.
    yield replace(calculation(worked, prompt, idea, _asking("training", "look", count=True)), told_later=True)


def _one_tree(worked: WorkedExercise, fit: Fit) -> Iterator[Step]:
    classes, branches, (positives, negatives) = fit.data.classes, _branches(fit), fit.counts(0)
    prompt = (
        f"A tree of depth {fit.spec.depth} is fitted to the training rows: {positives} positives and {negatives} "
        "negatives. What is the entropy at its root?"
    )
    yield entropy_step(worked, prompt, classes, fit.counts(0), _asking("entropy/root", "tree", shows=("leaves",)))
    counts = table(["Answer", *map(literal, classes)], ((answer, *each) for answer, each in branches.items()))
    prompt = (
        f"Of every cut in every feature, the best was **{literal(fit.question(0))}**. "
        f"What is its information gain?\n\n{counts}"
    )
    yield split_step(worked, prompt, fit.question(0), classes, branches, _asking("gain/root", "tree"))
    prompt = (
        f"Give a tree of depth {fit.spec.depth} just two features. Into how many boxes, at most, "
        "can it cut their plane?"
    )
    yield calculation(worked, prompt, "Each level cuts every box in two, once.", _asking("boxes", "cuts", count=True))
    yield Step(
        "cuts",
        "cuts",
        None,
        "Here are those boxes, over the training rows. Try other pairs of features.",
        working="Each question is about one feature, so each cut runs along an axis. A sloping boundary can only be "
        "followed as a staircase, and every point in a box gets the same score.",
    )


def _comparing(worked: WorkedExercise, fit: Fit, reports: list[Report]) -> Iterator[Step]:
    notation = worked.notation
    for report, opening in zip(reports, ("", _ENSEMBLES[fit.spec.ensemble].format(fit.spec.trees)), strict=True):
        counts = table([name.upper() for name in COUNTS], [report.counts])
        for name in ("accuracy", "recall"):
            prompt = (
                f"{opening} On the held-out rows, the {report.name} gets these counts. What is its {name}?\n\n{counts}"
            )
            step = calculation(worked, prompt.strip(), IDEAS[name], _asking(f"{name}/{report.name}", "compare"))
            yield replace(step, summary=rf"\text{{the {report.name}'s }}{step.summary}")
            opening = ""
    rows = [
        ["Accuracy on training rows", *(f"{report.training_accuracy:.3f}" for report in reports)],
        *(
            [title, *(f"{float(notation.solution.numbers[f'{key}/{report.name}']):.3f}" for report in reports)]
            for key, title in (
                ("accuracy", "Held-out accuracy"),
                ("recall", "Held-out recall"),
                ("area", "Area under the curve"),
            )
        ),
    ]
    yield Step(
        "curves",
        "compare",
        None,
        "Compare the two models over every threshold.",
        working=table(["Score", *(report.name.capitalize() for report in reports)], rows)
        + "\n\nThe tree's curve has few corners, as it has just one score for each leaf. With only "
        f"{len(fit.test_y)} held-out rows, a small gap may be luck: “New numbers” draws another split.",
        shows=tuple(f"area/{report.name}" for report in reports),
    )
