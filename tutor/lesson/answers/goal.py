"""An accuracy to reach in the lab. It is judged on the server's own run, so no text can answer it."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from tutor.algebra.errors import Unreadable
from tutor.layers.network import Network
from tutor.lesson.answers.base import Answer, Reading
from tutor.lesson.marks import Mark
from tutor.lesson.worked import WorkedExercise

Design = Literal["any", "dense", "convolutional", "fixed"]
RULES: dict[Design, str] = {
    "any": "",
    "dense": "Use dense layers, with no convolution or pool.",
    "convolutional": "Use at least one convolution.",
    "fixed": "Keep the layers as they are given.",
}


def percent(share: float) -> str:
    """Exact for a count out of 10,000, so that a near miss never reads as the goal."""
    return f"{100 * share:.2f}%"


@dataclass(frozen=True)
class GoalAnswer(Answer):
    on_paper: ClassVar[bool] = False
    from_training: ClassVar[bool] = True

    # On the test set, from 0 to 1.
    accuracy: float
    data: str
    design: Design = "any"
    # The lab's fields as the student first finds them, and as they are in a run that reaches the goal.
    starter: dict[str, str] = field(default_factory=dict)
    example: dict[str, str] = field(default_factory=dict)
    # For a fixed design: its layers, dropout aside.
    layers: tuple[str, ...] = ()
    kind: Literal["goal"] = "goal"

    def read(self, text: str, worked: WorkedExercise) -> Reading:
        raise Unreadable("This step is marked from a run in the lab, not from a typed answer.")

    def model(self, worked: WorkedExercise) -> str:
        return ""

    def guidance(self, worked: WorkedExercise) -> str:
        return "The step is marked when a run ends. Train as many as you like."

    def objection(self, network: Network) -> str:
        """Why a run of this network would not count, or nothing if it would."""
        families = {layer.type.family for layer in network.layers}
        allowed = {
            "any": True,
            "dense": not families & {"conv", "pool"},
            "convolutional": "conv" in families,
            "fixed": outline(network) == self.layers,
        }
        return "" if allowed[self.design] else RULES[self.design]

    def judge(self, test_accuracy: float) -> Mark:
        scored = f"The weights chosen on validation scored {percent(test_accuracy)} on the test set"
        if test_accuracy >= self.accuracy:
            return Mark("correct", f"{scored}.")
        return Mark("wrong", f"{scored}, and the goal is {100 * self.accuracy:g}%.")


def outline(network: Network) -> tuple[str, ...]:
    return tuple(str(layer) for layer in network.layers if layer.type.family != "dropout")
