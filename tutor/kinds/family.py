"""`kind: family`: find one formula with parameters that covers several functions."""

from typing import Annotated

import numpy as np
from pydantic import Field

from tutor.kinds.spec import Draw, Exercise, Kind, Prose, Strict, formula_at, refuse
from tutor.kinds.values import Name
from tutor.kinds.wording import listed, table
from tutor.lesson.answers import FamilyAnswer
from tutor.lesson.answers.family import POINTS, heights, read_function
from tutor.lesson.lesson import Part, Step
from tutor.lesson.marks import StudentWork, literal
from tutor.lesson.worked import WorkedExercise


class Example(Strict):
    family: str
    settings: list[list[str]]


class Family(Exercise):
    parameters: Annotated[list[Name], Field(min_length=1, max_length=6)]
    members: Annotated[list[str], Field(min_length=2, max_length=6)]
    example: Example
    hints: list[Prose] = []


def teach(spec: Family, worked: WorkedExercise, draw: Draw) -> Part:
    if len({"x", *spec.parameters}) <= len(spec.parameters):
        raise refuse("The parameters need different names, and none can be x.", "parameters")
    members = []
    for position, text in enumerate(spec.members):
        with formula_at("members", position):
            members.append(read_function(text))
        if np.isfinite(heights(members[-1], POINTS)).sum() < 10:
            raise refuse("This has a value at too few x between −8 and 8, where it is compared.", "members", position)
    settings = [", ".join(setting) for setting in spec.example.settings]
    answer = FamilyAnswer(tuple(spec.parameters), tuple(members), "; ".join([spec.example.family, *settings]))
    with formula_at("example"):
        reading = answer.read(answer.example, worked)
    if answer.mark(reading, worked, StudentWork()).verdict != "correct":
        raise refuse("With these settings, this family does not give every member exactly.", "example")
    label, functions = f"f(x; {answer.parameter_latex})", [f"${latex}$" for latex in answer.member_latex]
    shown = table(["Function", f"${answer.parameter_latex}$"], zip(functions, map(literal, settings), strict=True))
    step = Step(
        "family",
        "question",
        answer,
        f"Find one formula ${label}$ that can be each of {listed(functions)}. Give the setting that makes each.",
        label,
        hints=tuple(spec.hints) or ("Write the functions in one form. Whatever then differs becomes a parameter.",),
        working=f"One family that works is ${reading.latex}$. Any other that works is just as right.\n\n{shown}",
    )
    return Part(worked, (step,))


KIND = Kind(Family, lambda spec, draw: WorkedExercise(), teach)
