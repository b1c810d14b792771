"""Entropy and information gain, as cells and in words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tutor.algebra.expressions import ZERO, Expr, Ref, call, combine, number, substitute
from tutor.algebra.reading.functions import rule
from tutor.autodiff.keys import parse_key
from tutor.autodiff.sheet import CellOrigin, Sheet
from tutor.kinds.wording import as_maths, table
from tutor.lesson.lesson import Step
from tutor.lesson.marks import literal
from tutor.lesson.notation import display, inline
from tutor.lesson.worked import WorkedExercise

# How many rows there are of each class.
Counts = Sequence[int]
CONVENTION = "Entropy is in bits, so its logarithms are to base 2, and 0 log 0 counts as 0."


def _share(count: int, total: int) -> Expr:
    return call("divide", number(count), number(total))


def add_entropy(sheet: Sheet, key: str, label: str, counts: Counts) -> Ref:
    terms = [substitute(rule("a * log2(a)"), {"a": _share(count, sum(counts))}) for count in counts if count]
    if len(terms) == 1:
        return sheet.derive(key, "value", label, ZERO)
    return sheet.derive(key, "value", label, call("negate", combine("add", *terms)), site=CellOrigin("entropy"))


def add_gain(sheet: Sheet, split: str, before: Ref, branches: Mapping[str, Counts]) -> Ref:
    """The cells branch/SPLIT/N, remainder/SPLIT and gain/SPLIT."""
    rows = sum(map(sum, branches.values()))
    entropies = [
        add_entropy(sheet, f"branch/{split}/{n}", f"H_{{{as_maths(name)}}}", counts)
        for n, (name, counts) in enumerate(branches.items(), 1)
    ]
    weighted = [
        call("multiply", _share(sum(counts), rows), entropy)
        for counts, entropy in zip(branches.values(), entropies, strict=True)
    ]
    site = CellOrigin("remainder", {"total": combine("add", *entropies), "n": number(len(entropies))})
    after = sheet.derive(f"remainder/{split}", "value", r"H_{\text{after}}", combine("add", *weighted), site=site)
    return sheet.derive(
        f"gain/{split}", "value", r"\text{gain}", call("subtract", before, after), site=CellOrigin("gain")
    )


def entropy_step(worked: WorkedExercise, prompt: str, classes: Sequence[str], counts: Counts, step: Step) -> Step:
    label, result = worked.notation.label(step.cell), worked.notation.result(step.cell)
    shares = [rf"\frac{{{count}}}{{{sum(counts)}}}" for count in counts if count]
    in_numbers = " ".join(rf"- {share} \log_2 {share}" for share in shares)
    tally = ", ".join(f"{count} “{literal(name)}”" for name, count in zip(classes, counts, strict=True))
    return replace(
        step,
        prompt=prompt,
        label=label,
        hints=(
            r"Entropy measures how mixed the classes are: $-\sum p \log_2 p$, where each $p$ is one class's share.",
            rf"The rows are {tally}. On a calculator, $\log_2 p = \ln p / \ln 2$.",
            display(label, in_numbers),
        ),
        graded_hints=2,
        working=f"The rows are {tally}.\n\n{display(label, in_numbers, result)}",
        summary=inline(label, result),
    )


def split_step(
    worked: WorkedExercise, prompt: str, name: str, classes: Sequence[str], branches: Mapping[str, Counts], step: Step
) -> Step:
    """For the entropy that a split leaves, or for its gain."""
    notation, (what, split, _) = worked.notation, parse_key(step.cell)
    rows = [
        (literal(branch), *counts, notation.text(f"branch/{split}/{n}"))
        for n, (branch, counts) in enumerate(branches.items(), 1)
    ]
    sorted_out = table([literal(name), *(f"→ {literal(each)}" for each in classes), "Entropy"], rows)
    keys = dict.fromkeys([f"remainder/{split}", step.cell])
    lines = [
        display(notation.label(key), notation.numbers(worked.sheet.formula(key)), notation.result(key)) for key in keys
    ]
    idea = "Sort the rows into branches, and find each branch's entropy. Weight each by its share of the rows, and add."
    label = notation.label(step.cell)
    return replace(
        step,
        prompt=prompt,
        label=label,
        hints=(idea + (" The gain is how far that is below the entropy before." if what == "gain" else ""), sorted_out),
        working="\n\n".join([sorted_out, *lines]),
        summary=inline(rf"{label}({as_maths(name)})", notation.result(step.cell)),
    )
