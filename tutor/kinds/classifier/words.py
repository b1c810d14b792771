"""The words of a classifier lesson's steps."""

import random
from dataclasses import dataclass, replace
from itertools import pairwise

from tutor.algebra.figures import rounded
from tutor.autodiff.keys import parse_key
from tutor.kinds.classifier.counting import COUNTS, HIGH, LOW
from tutor.kinds.classifier.schema import Classifier
from tutor.kinds.wording import calculation, table
from tutor.lesson.answers import ChoiceAnswer
from tutor.lesson.answers.choice import Option
from tutor.lesson.lesson import AnticipatedAnswer, Step
from tutor.lesson.notation import display, inline
from tutor.lesson.worked import WorkedExercise

IDEAS = {
    "accuracy": "Accuracy is the share of all the points that are called rightly.",
    "precision": "Precision asks: of the points that were called positive, what share really are?",
    "recall": "Recall asks: of the points that really are positive, what share were found?",
    "f1": "$F_1$ is the harmonic mean of precision and recall, so it is high only when both are.",
}
_UNDEFINED = "Nothing is called positive, so precision is 0/0. Libraries often report 0, with a warning."


def undefined_precision(rng: random.Random) -> ChoiceAnswer:
    options = [
        Option("It has no value.", right=True, why=_UNDEFINED),
        Option("It is 0.", why="There are no true positives, but look at what they would be divided by."),
        Option("It is 1.", why="There are no false positives, but a share needs something to be a share of."),
    ]
    return ChoiceAnswer(tuple(rng.sample(options, len(options))))


@dataclass
class Words:
    spec: Classifier
    worked: WorkedExercise

    def _entries(self, key: str) -> list[str]:
        return [self.worked.notation.text(key, (n,)) for n in range(len(self.worked.solution.numbers[key]))]

    def _points(self, name: str) -> list[str]:
        if not self.spec.score:
            return self._entries(f"scores/{name}")
        columns = [self._entries(f"{name}/{feature}") for feature in self.spec.features]
        return [f"({', '.join(point)})" for point in zip(*columns, strict=True)]

    def statement(self) -> str:
        notation, opening = self.worked.notation, "A classifier gave these scores."
        if self.spec.score:
            features = ", ".join(notation.label(f"positives/{feature}") for feature in self.spec.features)
            opening = (
                f"A point $({features})$ gets the score $f = {notation.symbols(self.worked.sheet.formula(HIGH.key))}$."
            )
        lines = [
            f"- {name.capitalize()}: {', '.join(f'${point}$' for point in self._points(name))}"
            for name in ("positives", "negatives")
        ]
        return "\n".join([opening, "", *lines])

    def scores(self, step: Step) -> Step:
        notation, name = self.worked.notation, parse_key(step.cell).name
        formula = self.worked.sheet.formula(step.cell)
        rows = [
            (f"${point}$", f"${score}$")
            for point, score in zip(self._points(name), self._entries(step.cell), strict=True)
        ]
        return replace(
            step,
            prompt=f"Work out the score of each of the {name}, in order.",
            label=notation.label(step.cell),
            hints=(f"Put each point into ${notation.symbols(formula)}$.", "The point {} scores {}.".format(*rows[0])),
            working=table(["Point", "Score"], rows),
            summary=inline(notation.label(step.cell), f"({', '.join(self._entries(step.cell))})"),
        )

    def matrix(self, at: str, step: Step) -> Step:
        tp, fn, fp, tn = self._entries(step.cell)
        return replace(
            step,
            prompt=f"Set the threshold at {at}, and count the confusion matrix: TP, FN, FP and TN.",
            hints=(
                f"Every point that scores {at} or more is called positive. Go through one class at a time.",
                "The second word is what the point was called, and the first is whether that was right. "
                "So a false negative is a positive that scored too low.",
            ),
            working=f"Of the positives, {tp} reach {at}. Of the negatives, {fp} do.\n\n"
            + table(
                ["Really", "Called positive", "Called negative"],
                [("positive", f"TP {tp}", f"FN {fn}"), ("negative", f"FP {fp}", f"TN {tn}")],
            ),
            summary=rf"\text{{TP, FN, FP, TN at {at}}} = {tp}, {fn}, {fp}, {tn}",
        )

    def ratio(self, name: str, at: str, step: Step) -> Step:
        notation, idea = self.worked.notation, IDEAS[name]
        if name == "f1" and not self.worked.solution.numbers[f"tp/{at}"]:
            idea += " With no true positive that mean is 0/0, so it is written from the counts instead."
        step = calculation(self.worked, f"What is the {'$F_1$ score' if name == 'f1' else name} at {at}?", idea, step)
        counts = ", ".join(
            f"${inline(notation.label(key), notation.value(key))}$" for key in (f"{count}/{at}" for count in COUNTS)
        )
        summary = inline(rf"{step.label}\text{{ at {at}}}", notation.result(step.cell))
        return replace(step, recap=f"So far: {counts}.", summary=summary)

    def undefined(self, at: str, step: Step) -> Step:
        return replace(step, prompt=f"What is the precision at {at}?", hints=(IDEAS["precision"],), working=_UNDEFINED)

    def curve(self, along: tuple[str, ...], step: Step) -> Step:
        text = self.worked.notation.text
        rows = [(at, text("roc", (n, 0)), text("roc", (n, 1))) for n, at in enumerate(along)]
        swapped = "; ".join(f"{tpr}, {fpr}" for _, fpr, tpr in rows)
        return replace(
            step,
            prompt=(
                "Plot the ROC point, (false positive rate, true positive rate), for each threshold: "
                f"{', '.join(along)}."
            ),
            hints=(
                (
                    "Across goes the share of the negatives that reach the threshold. "
                    "Up goes the share of the positives that do."
                ),
                "At {} the point is ({}, {}).".format(*rows[len(rows) // 2]),
            ),
            working="As the threshold rises, fewer points of each class reach it, so both rates can only fall.\n\n"
            + table(["Threshold", "FP rate", "TP rate"], rows),
            foreseen=(
                AnticipatedAnswer(
                    swapped, "These have the axes swapped. The false positive rate comes first, and goes across."
                ),
            ),
        )

    def area(self, method: str, step: Step) -> Step:
        notation = self.worked.notation
        prompt, idea, detail, total = self._by_trapezoids() if method == "trapezoids" else self._by_ranking()
        other = "area/ranking" if method == "trapezoids" else "area/trapezoids"
        mixed_up = "That is the area by the other method. The two differ, as a few thresholds cut the curve's corners."
        label, result = notation.label(step.cell), notation.result(step.cell)
        return replace(
            step,
            prompt=prompt,
            label=label,
            hints=(idea, detail),
            working=f"{idea}\n\n{detail}\n\n{display(label, total, result)}",
            summary=inline(rf"{label}\text{{ by {method}}}", result),
            foreseen=(AnticipatedAnswer(notation.text(other), mixed_up),) if other in self.worked.sheet else (),
        )

    def _by_trapezoids(self) -> tuple[str, str, str, str]:
        corners = [(0, 0), *self.worked.solution.numbers["roc"][::-1], (1, 1)]
        strips = [(right - left, a, b) for (left, a), (right, b) in pairwise(corners) if right > left]
        return (
            (
                "Join the points that you plotted with straight lines, from (0, 0) to (1, 1). "
                "What is the area under them, by trapezoids?"
            ),
            "Each strip's area is its width times the mean of its two heights. An upright stretch adds nothing.",
            table(["Width", "Left height", "Right height"], ([_short(size) for size in strip] for strip in strips)),
            " + ".join(_short(width * (a + b) / 2) for width, a, b in strips),
        )

    def _by_ranking(self) -> tuple[str, str, str, str]:
        wins, negatives = self._entries("wins"), len(self._entries(LOW.key))
        return (
            "What is the area under the full curve, with a threshold at every score? Find it by ranking.",
            (
                "That area is the share of all (positive, negative) pairs in which the positive scores higher. "
                "A tie counts as a half."
            ),
            f"Taken in order, the positives outscore this many negatives: {', '.join(wins)}.",
            rf"\frac{{{' + '.join(wins)}}}{{{len(wins)} \times {negatives}}}",
        )

    def explore(self, step: Step) -> Step:
        return replace(
            step,
            prompt="Slide the threshold, and watch the points, the matrix and the curve move together.",
            working="Each time the threshold falls past a positive, the curve steps up. Past a negative, "
            "it steps right. "
            "Past a tie between the two, it does both at once, along a slope.",
            shows=(*step.shows, "sweep"),
        )


def _short(value: float) -> str:
    return rounded(round(float(value), 12), 4)
