"""Figures that were computed independently, which the bundled problems must reach from their models."""

import numpy as np
import pytest

from tests.support import bundled, catalog
from tutor.authoring.building import build_lesson
from tutor.lesson.marking import Marker

ANSWERS = {
    "dense-parameters": {"weights/1": "200", "params/1": "220"},
    "conv-by-hand": {"slide/value/y": "1, 0, 0, 0, 0, -1"},
    "conv-parameters": {"count/weights/1": "2400", "count/params/1": "2420"},
    "three-channel-conv": {
        "count/weights/1": "60",
        "count/params/1": "65",
        "average/design": "conv2d(1, kernel=1, weights=1/3)",
    },
    "keras-layers": {"conv/shape/1": "5x5", "conv/params/1": "15", "pool/shape/1": "2x1", "pool/params/total": "0"},
    "cifar-shapes": {"params/1": "760", "params/4": "2510", "params/8": "6410", "params/total": "9680"},
    "receptive-fields": {"grow/field/2": "5", "grow/field/3": "6", "grow/field/4": "10", "grow/field/5": "18"},
    "gradient-check": {"exact/grad/w": "6.75", "measured/value/central": "6.76", "measured/value/onesided": "7.21"},
    "softmax-is-logistic": {"odds/answer": "w1^T x + b1 - (w2^T x + b2)", "gradient/formula/W": "(p - y) x^T"},
    "dropout": {"plain/answer": "h - p h", "back/grad/h": "5, 0, 7.5, -10"},
    "function-families": {"cover/family": "x^2 + 6 b1 x + 9 b1^2 - b2 cos x; 0, 1; 1, 0; -1, -20"},
    "language-model-samples": {
        "cut/count": "4",
        "cut/pairs/recurrent": "we walked along the river at -> walked along the river at dawn",
    },
    "roc-by-hand": {
        "confusion/0.5": "3, 2, 2, 3",
        **{f"{name}/0.5": "0.6" for name in ("accuracy", "precision", "recall", "f1")},
        "roc": "1 1; 0.6 1; 0.4 0.8; 0.4 0.6; 0.2 0.4; 0 0",
        "area/trapezoids": "0.72",
        "area/ranking": "0.64",
    },
    "tree-by-hand": {
        "entropy/1": "0.9183",
        "gain/1/gender": "0.2516",
        "gain/1/hyperlipidemia": "0.4591",
        "gain/1/unhealthy diet": "0.0441",
        "gain/1/exercises": "0.2516",
    },
}


@pytest.mark.parametrize("id", ANSWERS)
def test_known_answers_are_right(id):
    verdicts = {key: Marker(bundled(id)).mark(key, text).verdict for key, text in ANSWERS[id].items()}
    assert verdicts == dict.fromkeys(ANSWERS[id], "correct")


@pytest.mark.parametrize(
    "id",
    [id for id in (*ANSWERS, "one-hot-and-embedding", "mnist-shapes") if "famil" not in id and "softmax" not in id],
)
def test_problems_with_numbers_offer_fresh_ones(id):
    def numbers(lesson):
        return [
            (part.text, np.ravel(value).tolist())
            for part in lesson.parts
            for value in part.worked.solution.numbers.values()
        ]

    fresh = (build_lesson(catalog()[id].sound(), seed, fresh=True) for seed in (1, 2, 3))
    assert any(numbers(lesson) != numbers(bundled(id)) for lesson in fresh)


def test_options_are_shuffled():
    lessons = (build_lesson(catalog()["pretraining"].sound(), seed) for seed in range(20))
    assert {lesson.steps[0].step.answer.model(None) for lesson in lessons} == set("ABCD")
