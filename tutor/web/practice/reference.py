"""The reference page of gates."""

from flask import Blueprint, render_template

from tutor.web.views.gates import SECOND_INPUT, scalar_gates, tensor_gates

blueprint = Blueprint("reference", __name__)


@blueprint.get("/gates")
def gates() -> str:
    return render_template(
        "practice/gates.html", scalar_gates=scalar_gates(), tensor_gates=tensor_gates(), second_input=SECOND_INPUT
    )
