"""The lessons' update rules, recorded to run in place on a stretch of the weights."""

import numpy as np

from tutor.algebra.arithmetic import Value
from tutor.algebra.expressions import Call, Expr, Number, Ref, keys_in
from tutor.autodiff.optimizers import Update, formula
from tutor.training.tape import Tape, zeros


class Descender:
    def __init__(self, update: Update, weights: np.ndarray, gradients: list[np.ndarray]) -> None:
        """`gradients` has one array for each part of the batch. They are overwritten."""
        self._tape, self._steps, self._rate = Tape(), zeros(), zeros()
        self._full_rate = float(update.settings["rate"])
        self._values: dict[str, Value] = {name: float(value) for name, value in update.settings.items()}
        self._values |= {"w": weights, "g": gradients[0], "t": self._steps, "rate": self._rate}
        self._states: list[np.ndarray] = []
        for other in gradients[1:]:
            self._tape.elementwise("add", gradients[0], other, out=gradients[0])
        lines, direction = update.lines()
        for line in lines:
            self._values["old"] = zeros(len(weights))
            if line.kind == "state":
                self._states.append(self._values["old"])
            self._values[line.name] = self._record(formula(line.formula, {}), into="old")
        # The gradient has been used by now, so its array can hold the step.
        self._values["g"] = self._record(formula(f"({direction}) * rate", {}), into="g")
        self._record(formula("w - g", {}), into="w")

    def step(self, slowing: float) -> None:
        self._rate[()] = self._full_rate * slowing
        self._steps += 1
        self._tape.replay()
        if self._steps % 100 == 0:
            # A dead unit's running means fade into denormal numbers, on which many processors are very slow.
            for state in self._states:
                state[np.abs(state) < 1e-30] = 0

    def _record(self, expr: Expr, into: str | None = None) -> Value:
        """`into` names an array that may be overwritten with the result."""
        if isinstance(expr, Number):
            return float(expr.value)
        if isinstance(expr, Ref):
            return self._values[expr.key]
        first, *others = expr.args
        is_free = isinstance(first, Call) and not any(into in keys_in(other) for other in others)
        args = [self._record(first, into if is_free else None), *map(self._record, others)]
        return self._tape.elementwise(
            expr.op, *args, out=self._values[into] if into and any(map(np.ndim, args)) else None
        )
