"""A trained network on one image, run by the lessons' own engine in 64-bit floats."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tutor.algebra.arithmetic import FLOAT, Value
from tutor.algebra.evaluation import evaluate
from tutor.algebra.operations import operation_of
from tutor.algebra.shapes import in_numbers
from tutor.autodiff.keys import gradient_key, local_key, value_key
from tutor.autodiff.sheet import fill, rerun
from tutor.training.data import CLASSES
from tutor.training.model import IMAGE, LABEL, PROBABILITIES, Model, Weights, layer_of
from tutor.training.trainer import cross_entropy

NUDGE = 1e-6


@dataclass(frozen=True)
class Use:
    """One output that a weight went into, and the three factors of the chain rule along that path."""

    place: tuple[int, ...]
    arriving: float
    derivative: float
    input: float

    @property
    def product(self) -> float:
        return self.arriving * self.derivative * self.input


@dataclass(frozen=True)
class Followed:
    weight: float
    # The activation that follows the layer, if one does.
    activation: str
    # Those that send anything back, largest first.
    uses: list[Use]
    unused: int
    loss_above: float
    loss_below: float

    @property
    def by_chain_rule(self) -> float:
        return sum(use.product for use in self.uses)

    @property
    def by_difference(self) -> float:
        return (self.loss_above - self.loss_below) / (2 * NUDGE)

    @property
    def agree(self) -> bool:
        return bool(np.isclose(self.by_chain_rule, self.by_difference, rtol=1e-4, atol=1e-8))


class OneImage:
    def __init__(self, model: Model, weights: Weights, image: np.ndarray, label: int = 0) -> None:
        """`image` has pixels from 0 to 255. The `label` matters only to the loss and its gradients."""
        self.model, self.label = model, label
        self.values: dict[str, Value] = {IMAGE: image[None] / 255, LABEL: np.eye(CLASSES)[label]}
        for name, array in weights.items():
            self.values[value_key(name)] = array.reshape(in_numbers(model.graph[name].shape)).astype(float)

    def __getitem__(self, key: str) -> np.ndarray:
        fill(self.model.sheet.feeding([key], self.values), self.values, FLOAT)
        return np.asarray(self.values[key])

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self[PROBABILITIES]

    def follow(self, name: str, at: tuple[int, ...]) -> Followed:
        """The gradient of one entry of a weight tensor, found in two independent ways."""
        graph, key = self.model.graph, value_key(name)
        one_entry = np.zeros_like(self[key])
        one_entry[at] = 1
        product, output = graph[graph.users[name][0]], f"a{name[1:]}"
        assert product.gate is not None
        # The layer is linear in its weights, so with this one at 1 and the rest at 0, it gives the inputs that it met.
        met = evaluate(product.gate, lambda cell: one_entry if cell == key else self[cell], FLOAT)[at[0]]
        after = next((graph[user] for user in graph.users[output]), None)
        if after and after.gate and operation_of(after.gate).activation:
            activation = layer_of(self.model.network, after.name).name
            arriving, derivatives = self[gradient_key(after.name)][at[0]], self[local_key(after.name, output)][at[0]]
        else:
            activation, arriving, derivatives = "", self[gradient_key(output)][at[0]], np.ones_like(met)
        uses = [
            Use(place, *(float(each[place]) for each in (arriving, derivatives, met)))
            for place in np.ndindex(np.shape(met))
        ]
        # A dense layer's one use is shown even if it sends nothing back, since it shows why.
        shown = sorted((use for use in uses if use.product or not use.place), key=lambda use: -abs(use.product))
        losses = (self._loss_with(key, self[key] + step * one_entry) for step in (NUDGE, -NUDGE))
        return Followed(float(self[key][at]), activation, shown, len(uses) - len(shown), *losses)

    def _loss_with(self, key: str, weights: np.ndarray) -> float:
        scores = self.model.scores
        fill(cells := self.model.sheet.feeding([scores]), self.values, FLOAT)
        changed = rerun(cells, self.values, FLOAT, held={key: weights})
        return float(cross_entropy(changed[scores][None], np.array([self.label]))[0])
