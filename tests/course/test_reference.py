import re

import pytest

from tests.server import ROOT
from tests.support import messages_of
from tutor.algebra.operations import OPERATIONS
from tutor.drawing.plain import plain
from tutor.web.views.gates import scalar_gates, tensor_gates

EXAMPLES = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "more-kinds.md").read_text(encoding="utf-8"), re.DOTALL)


def test_the_page_has_every_activation_with_its_plot(student):
    page = student.get("/gates").text
    assert all(f'id="{name}"' in page for name, operation in OPERATIONS.items() if operation.activation)
    assert page.count('class="slope"') == len(scalar_gates())


def test_each_input_has_its_own_derivative():
    derivatives = {
        card.id: ["".join(plain(derivative).split()) for derivative in card.derivatives]
        for card in scalar_gates() + tensor_gates()
    }
    assert derivatives["multiply"] == ["∂y/∂a=b", "∂y/∂b=a"]
    assert derivatives["sigmoid"] == ["∂y/∂a=y(1−y)"]
    assert derivatives["matmul"] == ["∂L/∂a=gbᵀ", "∂L/∂b=aᵀg"]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.splitlines()[1])
def test_the_manuals_examples_are_sound(example):
    assert messages_of(example) == []
