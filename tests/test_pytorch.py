"""The generated code, run in PyTorch itself: `.venv/bin/pytest -m pytorch`."""

import ast

import numpy as np
import pytest

from tests.support import NEURON, bundled, lesson_of
from tests.test_engine import RULES, descent
from tests.test_operations import EVERY_USE, problem_for
from tutor.drawing.network_code import as_torch
from tutor.drawing.torch_script import torch_script

AWKWARD = """
title: T
model: |
  swish(u) = u * sigmoid(u)
  F = swish(lambda * θ) + cosh(θ) / sqrt(2) + max(θ, 0)
  torch = F^2 - log(2)
inputs: {lambda: 1/3}
parameters: {θ: 0.7}
"""
OTHERS = [NEURON, NEURON + "detail: lines", AWKWARD, *map(descent, RULES)]


def run(code):
    printed, names = {}, {}
    names["print"] = lambda label, value: printed.setdefault(label.removesuffix(" ="), value)
    exec(code, names)  # noqa: S102
    return printed, names


def assert_reproduces(worked):
    printed, graph = run(torch_script(worked))[0], worked.graph
    keys = [f"value/{graph.output}", *(f"grad/{name}" for name in graph.wrt)]
    keys += [f"update/{name}" for name in graph.parameters if worked.plan.update]
    for key, value in zip(keys, printed.values(), strict=True):
        np.testing.assert_allclose(value, worked.solution.numbers[key], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("text", OTHERS)
def test_a_script_is_python(text):
    assert ast.parse(torch_script(lesson_of(text).parts[0].worked)).body


@pytest.mark.pytorch
@pytest.mark.filterwarnings("ignore:The use of `x.T`")
@pytest.mark.parametrize("use", EVERY_USE)
def test_every_operation(use):
    assert_reproduces(lesson_of(problem_for(*use)).parts[0].worked)


@pytest.mark.pytorch
@pytest.mark.parametrize("text", OTHERS)
def test_rules_rows_and_awkward_names(text):
    assert_reproduces(lesson_of(text).parts[0].worked)


@pytest.mark.pytorch
def test_a_networks_code_has_its_shapes_and_count():
    import torch

    torch.set_default_dtype(torch.float32)
    model = run(as_torch(bundled("mnist-shapes").parts[2].network))[1]["model"]
    assert sum(each.numel() for each in model.parameters()) == 431_080
    assert model(torch.zeros(2, 1, 28, 28)).shape == (2, 10)
