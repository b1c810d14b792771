"""Mistakes in the update."""

from tutor.algebra.expressions import ZERO, Expr, operands
from tutor.algebra.operations.names import Op
from tutor.mistakes.mistake import MistakeSite, mistake, written_mistake

written_mistake(
    "uphill",
    "update",
    ["w + rate * d"],
    "This adds the step to <w>. The gradient points the way that the loss rises, and we want it to fall.",
    title="Stepped uphill",
    skills="descent-step",
)
written_mistake(
    "rate-missed",
    "update",
    ["w - d"],
    "This takes the whole gradient as the step. The learning rate <rate> is missing.",
    title="Left out the learning rate",
    skills="descent-step",
)
written_mistake(
    "not-updated",
    "update",
    ["w"],
    "This is <w> before the step. If the change is small, keep enough digits to show it.",
    title="Gave the old weight",
    skills="descent-step",
)


@mistake(
    "state-forgotten",
    "state",
    "This starts again from zero. The rule carries <old> over from the step before.",
    title="Forgot an optimiser's running value",
    skills="optimisers",
)
def restarted(place: MistakeSite) -> list[Expr]:
    return [place.instead_of("old", ZERO)]


@mistake(
    "state-forgotten",
    "correction",
    "This skips Adam's correction. The running means start at zero, so early on they are too small.",
)
def uncorrected(place: MistakeSite) -> list[Expr]:
    return list(operands(place.formula, Op.DIVIDE)[:1])
