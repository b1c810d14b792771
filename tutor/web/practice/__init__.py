"""Practice, the gate reference, and what the course's pictures need."""

from flask import Flask

from tutor.drawing import classifier, pictures, table
from tutor.kinds.find_error import can_plant
from tutor.web.practice import reference, sessions


def install(app: Flask) -> None:
    app.register_blueprint(sessions.blueprint)
    app.register_blueprint(reference.blueprint)
    app.jinja_env.globals.update(
        can_plant=can_plant,
        classifier_view=classifier.ClassifierView,
        roc_axes=classifier.ROC_AXES,
        table_view=table.TableView,
        connections_of=pictures.connections_of,
        curves_of=pictures.curves_of,
        tree_of=pictures.tree_of,
    )
