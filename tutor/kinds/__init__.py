"""Kinds of exercise. Each has a schema and a pure `build`."""

from tutor.kinds import architecture, backprop, design, question, training

KINDS = {
    "backprop": backprop.KIND,
    "architecture": architecture.KIND,
    "design": design.KIND,
    "question": question.KIND,
    "training": training.KIND,
}
