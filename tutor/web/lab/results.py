"""A run's page, while it trains and afterwards."""

import io
from typing import Annotated

from flask import Blueprint, abort, redirect, render_template, request, send_file, url_for
from pydantic import Field, TypeAdapter, ValidationError
from werkzeug.wrappers import Response

from tutor.drawing.curves import accuracy_chart, loss_chart
from tutor.training.strokes import as_digit
from tutor.web.lab.context import run_or_404, run_store
from tutor.web.lab.run import RunView
from tutor.web.lab.trained import Trained

MAX_COMPARED, MAX_POINTS = 4, 1000
_Coordinate = Annotated[float, Field(ge=-10_000, le=10_000)]
_Stroke = Annotated[list[tuple[_Coordinate, _Coordinate]], Field(min_length=1)]
_STROKES = TypeAdapter[list[list[tuple[float, float]]]](Annotated[list[_Stroke], Field(min_length=1)])

blueprint = Blueprint("runs", __name__, url_prefix="/lab/runs")


@blueprint.get("/<run_id>")
def page(run_id: str) -> str:
    view = run_or_404(run_id)
    trained = _trained(view) if view.report else None
    return render_template("lab/run.html", view=view, trained=trained, inside=trained and trained.inside(request.args))


@blueprint.get("/<run_id>/progress")
def progress(run_id: str) -> str:
    return render_template("lab/progress.html", view=run_or_404(run_id))


@blueprint.post("/<run_id>/stop")
def stop(run_id: str) -> Response:
    run_store().ask_to_stop(run_or_404(run_id).run.id)
    return redirect(url_for(".page", run_id=run_id), 303)


@blueprint.get("/<run_id>/inside")
def inside(run_id: str) -> str:
    trained = _trained(run_or_404(run_id))
    return render_template("lab/inside.html", trained=trained, inside=trained.inside(request.args))


@blueprint.post("/<run_id>/drawing")
def drawing(run_id: str) -> str:
    trained = _trained(run_or_404(run_id))
    try:
        strokes = _STROKES.validate_json(request.form.get("strokes", ""))
    except ValidationError:
        abort(400, "A drawing is a list of strokes, each a list of points.")
    if sum(map(len, strokes)) > MAX_POINTS:
        abort(400, f"This drawing has over {MAX_POINTS:,} points, which is the limit. Clear the pad.")
    return render_template("lab/reading.html", reading=trained.read(as_digit(strokes)))


@blueprint.get("/<run_id>/weights.npz")
def weights(run_id: str) -> Response:
    view = run_or_404(run_id)
    return send_file(io.BytesIO(_packed_weights(view)), as_attachment=True, download_name=f"run-{view.run.number}.npz")


@blueprint.get("/compare")
def compare() -> str:
    ids = list(dict.fromkeys(request.args.getlist("run")))
    if not 2 <= len(ids) <= MAX_COMPARED:
        abort(400, f"A comparison needs from 2 to {MAX_COMPARED} runs. Go back, and tick those that you want.")
    views = sorted(map(run_or_404, ids), key=lambda view: view.run.number)
    points = [point for view in views for point in view.history.validation]
    epochs = max((point.at for point in points), default=1)
    return render_template(
        "lab/compare.html", views=views, charts=(loss_chart(epochs, points), accuracy_chart(epochs, [], points))
    )


def _packed_weights(view: RunView) -> bytes:
    return run_store().weights(view.run.id) or abort(404, "This run has no trained weights.")


def _trained(view: RunView) -> Trained:
    return Trained(view, _packed_weights(view))
