"""A classifier's counts, ratios and areas as cells. Each reads the one before, so an error there follows through."""

from fractions import Fraction
from itertools import pairwise

from tutor.algebra.errors import Undefined
from tutor.algebra.expressions import ONE, ZERO, Expr, Ref, call, combine, number, substitute
from tutor.algebra.figures import exactly
from tutor.algebra.names import name_latex
from tutor.algebra.reading.functions import rule
from tutor.autodiff.sheet import Cell, CellOrigin, Given, Sheet
from tutor.kinds.classifier.schema import Classifier, Points, points_of
from tutor.kinds.spec import Draw, refuse
from tutor.lesson.worked import WorkedExercise

COUNTS = ("tp", "fn", "fp", "tn")
HIGH, LOW = Ref("scores/positives"), Ref("scores/negatives")
RATIOS = {
    "accuracy": "(tp + tn) / (tp + fn + fp + tn)",
    "precision": "tp / (tp + fp)",
    "recall": "tp / (tp + fn)",
}


def work(spec: Classifier, draw: Draw) -> WorkedExercise:
    sheet = Sheet()
    _add_scores(sheet, spec, points_of(spec, draw))
    for threshold in spec.thresholds:
        _add_matrix(sheet, threshold)
    if spec.roc:
        _add_curve(sheet, sorted(set(spec.roc)))
    _add_ranking(sheet)
    # The slider gives every count away, so the figure waits for this cell to be shown.
    sheet.derive("sweep", "value", r"\text{scores}", call("join", HIGH, LOW))
    return WorkedExercise(sheet, figures=spec.precision)


def _add_scores(sheet: Sheet, spec: Classifier, points: Points) -> None:
    for (name, rows), label in zip(points.rows.items(), ("f_+", "f_-"), strict=True):
        if points.score is None:
            sheet.add(Cell(f"scores/{name}", "value", label, (len(rows),), given=Given(tuple(rows[:, 0]))))
            continue
        columns: dict[str, Expr] = {
            feature: sheet.add(
                Cell(f"{name}/{feature}", "value", name_latex(feature), (len(rows),), given=Given(tuple(column)))
            )
            for feature, column in zip(spec.features, rows.T, strict=True)
        }
        sheet.derive(f"scores/{name}", "value", label, substitute(points.score, columns))
    try:
        _value(sheet, HIGH.key)
    except Undefined as error:
        raise refuse(f"A point has no score: {error}.", "score") from None


def _value(sheet: Sheet, key: str) -> list[float]:
    return list(WorkedExercise(Sheet(dict(sheet.cells))).solution.numbers[key])


def _written(text: str, **parts: Expr) -> Expr:
    return substitute(rule(text, *parts), parts)


def _size(sheet: Sheet, scores: Ref) -> Expr:
    return number(int(sheet[scores.key].shape[0]))


def _at_or_above(scores: Ref, threshold: Fraction) -> Expr:
    return _written("sum(1 - step(a - b))", a=number(threshold), b=scores)


def _add_matrix(sheet: Sheet, threshold: Fraction) -> None:
    at, found, alarms = exactly(threshold), _at_or_above(HIGH, threshold), _at_or_above(LOW, threshold)
    tallies = found, call("subtract", _size(sheet, HIGH), found), alarms, call("subtract", _size(sheet, LOW), alarms)
    counted: dict[str, Expr] = {
        name: sheet.derive(f"tally/{name}/{at}", "value", _label(name), tally)
        for name, tally in zip(COUNTS, tallies, strict=True)
    }
    matrix = sheet.derive(
        f"confusion/{at}",
        "value",
        r"\text{counts}",
        call("join", *counted.values()),
        site=CellOrigin("confusion", counted),
    )
    counts: dict[str, Expr] = {
        name: sheet.derive(f"{name}/{at}", "value", _label(name), call("index", matrix, at=(n,)))
        for n, name in enumerate(COUNTS)
    }
    tp, _, fp, _ = _value(sheet, matrix.key)
    for name in RATIOS:
        if name != "precision" or tp + fp:
            add_ratio(sheet, name, at, counts)
    if tp:
        parts: dict[str, Expr] = {"p": Ref(f"precision/{at}"), "r": Ref(f"recall/{at}")}
        sheet.derive(f"f1/{at}", "value", "F_1", _written("2 * p * r / (p + r)", **parts), site=CellOrigin("f1", parts))
    else:
        sheet.derive(f"f1/{at}", "value", "F_1", _written("2 * tp / (2 * tp + fp + fn)", **counts))


def add_ratio(sheet: Sheet, name: str, scope: str, counts: dict[str, Expr]) -> Ref:
    formula = _written(RATIOS[name], **counts)
    return sheet.derive(f"{name}/{scope}", "value", rf"\text{{{name}}}", formula, site=CellOrigin(name, counts))


def _label(count: str) -> str:
    return rf"\text{{{count.upper()}}}"


def _add_curve(sheet: Sheet, thresholds: list[Fraction]) -> None:
    rates = [call("divide", _at_or_above(each, t), _size(sheet, each)) for t in thresholds for each in (LOW, HIGH)]
    pairs = call("reshape", call("join", *rates), shape=(len(thresholds), 2))
    curve = sheet.derive("roc", "value", r"\text{points}", pairs, site=CellOrigin("roc"))
    inner = [(call("index", curve, at=(n, 0)), call("index", curve, at=(n, 1))) for n in range(len(thresholds))]
    # A high threshold calls little positive, so the curve runs from the last point to the first.
    corners: list[tuple[Expr, Expr]] = [(ZERO, ZERO), *reversed(inner), (ONE, ONE)]
    strips = [
        _written("(right - left) * (a + b) / 2", left=left, a=a, right=right, b=b)
        for (left, a), (right, b) in pairwise(corners)
    ]
    sheet.derive("area/trapezoids", "value", r"\text{area}", combine("add", *strips), site=CellOrigin("roc"))


def _add_ranking(sheet: Sheet) -> None:
    column = call("reshape", HIGH, shape=(-1, 1))
    wins = sheet.derive("wins", "value", r"\text{wins}", call("sum", call("beats", column, LOW), axis=1))
    share = call("divide", call("sum", wins), call("multiply", _size(sheet, HIGH), _size(sheet, LOW)))
    sheet.derive("area/ranking", "value", r"\text{area}", share, site=CellOrigin("roc"))
