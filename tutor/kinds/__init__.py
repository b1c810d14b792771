"""Kinds of exercise. Each has a schema and a pure `build`."""

from tutor.kinds import backprop, classifier, design, family, find_error, question, resizing, sequence, table, tree

KINDS = {
    "backprop": backprop.KIND,
    "architecture": resizing.KIND,
    "design": design.KIND,
    "question": question.KIND,
    "classifier": classifier.KIND,
    "tree": tree.KIND,
    "sequence": sequence.KIND,
    "family": family.KIND,
    "table": table.KIND,
    "find-error": find_error.KIND,
}
