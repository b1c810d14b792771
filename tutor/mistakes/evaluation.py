"""Mistakes in scoring a classifier, and in growing a tree."""

from tutor.algebra.expressions import Call, Expr, call, rebuild, substitute
from tutor.algebra.reading.functions import rule
from tutor.mistakes.mistake import MistakeSite, mistake, written_mistake

written_mistake(
    "precision-recall-swapped",
    "precision",
    ["tp / (tp + fn)"],
    "This is the recall, a share of the real positives. Precision is a share of the points that were called positive.",
    title="Confused precision with recall",
    skills="metrics",
)
written_mistake(
    "precision-recall-swapped",
    "recall",
    ["tp / (tp + fp)"],
    "This is the precision, a share of the points that were called positive. Recall is a share of the real positives.",
)


@mistake(
    "precision-recall-swapped",
    "confusion",
    "This swaps the two kinds of error. A false positive was called positive, and is really a negative.",
)
def errors_swapped(place: MistakeSite) -> list[Expr]:
    return [call("join", *(place.site.parts[name] for name in ("tp", "fp", "fn", "tn")))]


written_mistake(
    "f1-arithmetic",
    "f1",
    ["(p + r) / 2"],
    "This is the ordinary mean of precision and recall. F1 is their harmonic mean, which stays near the lower one.",
    title="Took the ordinary mean for F1",
    skills="metrics",
)
written_mistake(
    "branches-unweighted",
    "remainder",
    ["total / n"],
    "This gives every branch the same weight. A branch counts by the share of the rows that go down it.",
    title="Averaged branches without their sizes",
    skills="entropy",
)


@mistake(
    "log-base",
    "entropy",
    "This uses a natural or a base-10 logarithm. Entropy in bits uses base 2.",
    title="Took a logarithm to the wrong base",
    skills="exp-and-log entropy",
)
def not_in_bits(place: MistakeSite) -> list[Expr]:
    def with_logarithm(text: str) -> Expr:
        def swap(part: Expr) -> Expr:
            return substitute(rule(text), {"a": part.args[0]}) if isinstance(part, Call) and part.gate else part

        return rebuild(place.formula, swap)

    return [with_logarithm("log(a)"), with_logarithm("log10(a)")]
