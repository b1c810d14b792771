"""The order of a classifier lesson's steps, and its statement."""

from functools import partial

from tutor.algebra.figures import exactly
from tutor.kinds.classifier.counting import COUNTS, HIGH, LOW
from tutor.kinds.classifier.schema import Classifier
from tutor.kinds.classifier.words import Words, undefined_precision
from tutor.kinds.script import Script
from tutor.kinds.spec import Draw
from tutor.lesson.answers import ConfusionAnswer, NumberAnswer, PointsAnswer, TensorAnswer
from tutor.lesson.lesson import Part
from tutor.lesson.worked import WorkedExercise


def teach(spec: Classifier, worked: WorkedExercise, draw: Draw) -> Part:
    script, words, numbers = Script(spec.stages, spec.ask), Words(spec, worked), worked.solution.numbers
    if spec.score:
        for key in (HIGH.key, LOW.key):
            script.offer(key, "scores", TensorAnswer(key), words.scores, [key])
    thresholds = list(dict.fromkeys(map(exactly, spec.thresholds)))
    for at in thresholds:
        key, counts = f"confusion/{at}", [f"{name}/{at}" for name in COUNTS]
        script.offer(key, "matrix", ConfusionAnswer(key), partial(words.matrix, at), [key, *counts])
        for name in ("accuracy", "precision", "recall", "f1"):
            if (key := f"{name}/{at}") in worked.sheet:
                script.offer(key, "matrix", NumberAnswer(key), partial(words.ratio, name, at), [key])
            else:
                script.offer(key, "matrix", undefined_precision(draw.rng(key)), partial(words.undefined, at))
    if spec.roc:
        along = tuple(map(exactly, sorted(set(spec.roc))))
        answer = PointsAnswer("roc", thresholds=along, grid=(len(numbers[LOW.key]), len(numbers[HIGH.key])))
        script.offer("roc", "curve", answer, partial(words.curve, along), ["roc"])
    for method in dict.fromkeys(spec.area):
        key = f"area/{method}"
        script.offer(key, "area", NumberAnswer(key), partial(words.area, method), [key])
    script.offer("explore", "explore", None, words.explore)
    conventions = ["A point is called positive when its score is at or above the threshold."]
    if set(numbers[HIGH.key]) & set(numbers[LOW.key]):
        conventions.append(
            "Points with the same score cross a threshold together, and a tied pair counts as half a win."
        )
    return Part(
        worked,
        script.finish(),
        text=words.statement(),
        conventions=tuple(conventions),
        unasked=script.unasked,
        figures=("classifier",),
        data={"varies": True, "thresholds": thresholds},
    )
