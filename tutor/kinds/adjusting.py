"""An instructor's own changes to the generated steps: points, wording, hints, and feedback for foreseen answers."""

from dataclasses import replace

from tutor.kinds.script import matches
from tutor.kinds.spec import Exercise, StepSpec, formula_at, refuse
from tutor.lesson.lesson import Foreseen, Part, Step


def adjusted(part: Part, spec: Exercise) -> Part:
    steps = list(part.steps)
    for pattern, changes in spec.steps.items():
        positions = [n for n, step in enumerate(steps) if matches(pattern, step.key)]
        if not positions:
            raise refuse(f"No step that is asked is called “{pattern}”. `solve --json` lists them.", "steps", pattern)
        for n in positions:
            steps[n] = _changed(part, steps[n], changes, pattern)
    return replace(part, steps=tuple(steps))


def _changed(part: Part, step: Step, changes: StepSpec, pattern: str) -> Step:
    for position, wrong in enumerate(changes.wrong):
        if step.answer is None:
            raise refuse("This step takes no answer.", "steps", pattern, "wrong")
        with formula_at("steps", pattern, "wrong", position):
            step.answer.read_foreseen(wrong.answer, part.worked)
    return replace(
        step,
        points=step.points if changes.points is None else changes.points,
        prompt=changes.prompt or step.prompt,
        hints=step.hints if changes.hints is None else tuple(changes.hints),
        foreseen=(*step.foreseen, *(Foreseen(wrong.answer, wrong.feedback) for wrong in changes.wrong)),
    )
