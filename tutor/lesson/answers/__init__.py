"""The kinds of answer. Every kind of exercise is built from these."""

from typing import Annotated

from pydantic import Field

from tutor.lesson.answers.choice import ChoiceAnswer
from tutor.lesson.answers.design import DesignAnswer
from tutor.lesson.answers.formula import FormulaAnswer
from tutor.lesson.answers.goal import GoalAnswer
from tutor.lesson.answers.number import NumberAnswer
from tutor.lesson.answers.shape import ShapeAnswer, SizesAnswer
from tutor.lesson.answers.tensor import TensorAnswer
from tutor.lesson.answers.wiring import PathsAnswer, WiringAnswer
from tutor.lesson.answers.written import WrittenAnswer

AnyAnswer = Annotated[
    ChoiceAnswer
    | DesignAnswer
    | FormulaAnswer
    | GoalAnswer
    | NumberAnswer
    | PathsAnswer
    | ShapeAnswer
    | SizesAnswer
    | TensorAnswer
    | WiringAnswer
    | WrittenAnswer,
    Field(discriminator="kind"),
]

__all__ = [
    "AnyAnswer",
    "ChoiceAnswer",
    "DesignAnswer",
    "FormulaAnswer",
    "GoalAnswer",
    "NumberAnswer",
    "PathsAnswer",
    "ShapeAnswer",
    "SizesAnswer",
    "TensorAnswer",
    "WiringAnswer",
    "WrittenAnswer",
]
