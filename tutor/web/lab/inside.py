"""One test image's way through a trained network, and one weight's gradient on the way back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from tutor.algebra.figures import numeral_latex, rounded
from tutor.algebra.shapes import dimensions
from tutor.autodiff.keys import gradient_key, value_key
from tutor.drawing.pixels import Picture, picture
from tutor.solver.labels import partial
from tutor.training.data import held_out
from tutor.training.model import IMAGE, Model, Weights
from tutor.training.one_image import NUDGE, OneImage, Use

MAX_PICTURES, MAX_MAP_LAYERS, USES_SHOWN = 32, 4, 5


@dataclass(frozen=True)
class Reading:
    image: Picture
    probabilities: list[float]

    @property
    def digit(self) -> int:
        return int(np.argmax(self.probabilities))


@dataclass(frozen=True)
class Maps:
    title: str
    pictures: list[Picture]
    count: int


def reading_of(seen: OneImage) -> Reading:
    return Reading(picture(seen[IMAGE][0], 1), seen.probabilities.tolist())


def some_of(squares: np.ndarray, max_pixels: int) -> np.ndarray:
    return squares[: min(MAX_PICTURES, max(1, max_pixels // squares[0].size))]


def _indices(text: str, shape: tuple[int, ...]) -> tuple[int, ...] | None:
    """None unless the text names an entry of this shape."""
    if len(text) > 60 or not re.fullmatch(r"[0-9\s,()\[\]]+", text):
        return None
    at = tuple(map(int, re.findall("[0-9]+", text)))
    return at if len(at) == len(shape) and all(n < size for n, size in zip(at, shape, strict=True)) else None


def _latex(value: float, figures: int = 4) -> str:
    return numeral_latex(rounded(value, figures))


class Inside:
    def __init__(self, model: Model, weights: Weights, usual: Mapping[str, str], asked: Mapping[str, str]) -> None:
        """Whatever cannot be used is reported in `errors`, and its usual value is shown."""
        test, self.model = held_out(), model
        self.errors: dict[str, str] = {}
        if (image := _indices(asked.get("image") or usual["image"], (len(test),))) is None:
            self.errors["image"] = f"Test images are numbered from 0 to {len(test) - 1}."
        self.image = image[0] if image else int(usual["image"])
        self.label = int(test.labels[self.image])
        self.seen = OneImage(model, weights, test.images[self.image], self.label)
        name = asked.get("layer", "")
        self.name = name if name in weights and name.startswith("W") else usual["layer"]
        self.shape, self.entry = weights[self.name].shape, asked.get("entry", "").strip()
        at = _indices(self.entry, self.shape)
        if self.entry and at is None:
            last = ", ".join(str(size - 1) for size in self.shape)
            self.errors["entry"] = f"This layer's weights are {dimensions(self.shape)}, so the last is {last}."
        self.at = at or tuple(
            map(int, np.unravel_index(np.abs(self.seen[gradient_key(self.name)]).argmax(), self.shape))
        )
        self.followed = self.seen.follow(self.name, self.at)
        self.reading = reading_of(self.seen)

    @property
    def hidden_layers(self) -> list[int]:
        """The numbers of those that have feature maps."""
        layers = self.model.network.layers
        return [n for n, layer in enumerate(layers, 1) if layer.window or (layer.type.has_weights and n < len(layers))]

    @property
    def maps(self) -> list[Maps]:
        """What each of the first layers gives, or its activation if one follows. A vector is laid out in rows."""
        layers, found = self.model.network.layers, []
        for n in self.hidden_layers[:MAX_MAP_LAYERS]:
            activated = n < len(layers) and layers[n].type.family == "activation"
            values = self.seen[value_key(f"a{n + activated}")]
            title = f"Layer {n}, {layers[n - 1]}" + (f", then {layers[n]}" if activated else "")
            squares = values if values.ndim == 3 else _in_rows(values)
            pictures = [picture(square, np.abs(values).max()) for square in some_of(squares, 11_600)]
            found.append(Maps(f"{title}: {dimensions(values.shape)}", pictures, len(squares)))
        return found

    @property
    def factors(self) -> list[tuple[str, str]]:
        """The derivatives along one path, in LaTeX, each with what it is."""
        met = partial("z", "w"), "its input"
        if self.followed.activation:
            return [(partial("L", "a"), "sent back"), (partial("a", "z"), "slope"), met]
        is_last = int(self.name[1:]) == len(self.model.network.layers)
        return [(partial("L", "z"), "p − y" if is_last else "sent back"), met]

    def numbers(self, use: Use) -> list[float]:
        return [use.arriving, use.derivative, use.input] if self.followed.activation else [use.arriving, use.input]

    @property
    def shown_uses(self) -> tuple[list[Use], list[Use]]:
        """Those that get a row each, and the rest."""
        return self.followed.uses[:USES_SHOWN], self.followed.uses[USES_SHOWN:]

    @property
    def chain_rule(self) -> str:
        total = r"\sum_{\text{positions}}" if len(self.shape) == 4 else ""
        return f"{partial('L', 'w')} = {total} " + r" \cdot ".join(latex for latex, _ in self.factors)

    @property
    def difference(self) -> list[str]:
        above, below = (_latex(loss, 12) for loss in (self.followed.loss_above, self.followed.loss_below))
        return [f"h = {_latex(NUDGE)}", f"L(w + h) = {above}", f"L(w - h) = {below}"]


def _in_rows(vector: np.ndarray) -> np.ndarray:
    width = int(np.ceil(np.sqrt(len(shown := vector[:4096]))))
    return np.pad(shown, (0, -len(shown) % width)).reshape(1, -1, width)
