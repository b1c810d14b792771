"""Update rules, written as formulas. They and their defaults are those of torch.optim."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction

from tutor.algebra.expressions import ZERO, Expr, Ref, number, substitute
from tutor.algebra.reading.functions import rule
from tutor.autodiff.keys import setting_key, state_key, update_key
from tutor.autodiff.sheet import Cell, CellOrigin, Given, Sheet

DEFAULTS: dict[str, dict[str, Fraction]] = {
    "sgd": {},
    "rmsprop": {"alpha": Fraction("0.99"), "eps": Fraction("1e-8")},
    "adam": {"beta1": Fraction("0.9"), "beta2": Fraction("0.999"), "eps": Fraction("1e-8")},
}
# For each setting, the symbols that it may go by. It takes the first that the model has not used.
SYMBOLS = {
    "rate": ("alpha", "eta", "rate", "lr"),
    "momentum": ("mu", "momentum"),
    "alpha": ("rho", "smoothing"),
    "beta1": ("beta1", "rho1"),
    "beta2": ("beta2", "rho2"),
    "eps": ("epsilon", "eps"),
    "decay": ("lambda", "decay"),
}
_PLACEHOLDERS = ("w", "t", "old", "m", "s", "v", "mhat", "shat", *SYMBOLS)


@dataclass(frozen=True)
class Line:
    """One line of a rule. In its formula, `old` is this line's own value at the step before."""

    name: str
    formula: str
    kind: str
    meaning: str


@dataclass(frozen=True)
class Update:
    rule: str
    # The rate, and whichever other settings are in use.
    settings: dict[str, Fraction] = field(default_factory=dict)
    steps: int = 1

    @property
    def plain(self) -> bool:
        return self.rule == "sgd" and set(self.settings) == {"rate"}

    def lines(self) -> tuple[list[Line], str]:
        """The lines that come before the step itself, and the direction that the step takes."""
        lines, direction = [], "g"
        if "decay" in self.settings:
            lines.append(Line("g", "g + decay * w", "decay", "gradient with weight decay"))
        if self.rule == "rmsprop":
            lines.append(Line("s", "alpha * old + (1 - alpha) * g^2", "state", "running mean of the squared gradient"))
            direction = "g / (sqrt(s) + eps)"
        if self.rule == "adam":
            lines += [
                Line("m", "beta1 * old + (1 - beta1) * g", "state", "running mean of the gradient"),
                Line("s", "beta2 * old + (1 - beta2) * g^2", "state", "running mean of the squared gradient"),
                Line("mhat", "m / (1 - beta1^t)", "correction", "corrected mean of the gradient"),
                Line("shat", "s / (1 - beta2^t)", "correction", "corrected mean of the squared gradient"),
            ]
            direction = "mhat / (sqrt(shat) + eps)"
        if "momentum" in self.settings:
            lines.append(Line("v", f"momentum * old + {direction}", "state", "velocity"))
            direction = "v"
        return lines, direction


def formula(text: str, parts: Mapping[str, Expr]) -> Expr:
    return substitute(rule(text, *_PLACEHOLDERS), parts)


def add_settings(sheet: Sheet, update: Update, taken: set[str]) -> dict[str, Expr]:
    settings: dict[str, Expr] = {}
    for setting, value in update.settings.items():
        name = next((symbol for symbol in SYMBOLS[setting] if symbol not in taken), f"update_{setting}")
        given = Given((value,), "positive" if setting in ("rate", "eps", "decay") else "probability")
        settings[setting] = sheet.add(Cell(setting_key(setting), "setting", "", given=given, name=name))
    return settings


@dataclass
class Descent:
    """The updates of one parameter, which remember the rule's state from each step to the next."""

    sheet: Sheet
    update: Update
    settings: Mapping[str, Expr]
    name: str
    state: dict[str, Expr] = field(default_factory=dict)

    def step(self, weight: Ref, gradient: Ref, t: int) -> Ref:
        parts: dict[str, Expr] = {**self.settings, "w": weight, "g": gradient, "t": number(t)}
        lines, direction = self.update.lines()
        for line in lines:
            parts["old"] = self.state.get(line.name, ZERO)
            key, site = state_key(line.name, self.name, t), CellOrigin(line.kind, dict(parts))
            cell = self.sheet.record(key, "update", formula(line.formula, parts), self.name, site)
            parts[line.name] = self.state[line.name] = cell
        parts["d"] = formula(direction, parts)
        key = update_key(self.name, t if t < self.update.steps else None)
        step = substitute(rule("w - rate * d", "w", "rate", "d"), parts)
        return self.sheet.record(key, "update", step, self.name, CellOrigin("update", parts))
