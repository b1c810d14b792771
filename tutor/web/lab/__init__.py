"""The lab: design a network, train it on MNIST, and look inside it."""

from flask import Flask

from tutor.drawing.plots import number_text
from tutor.lesson.answers.goal import percent
from tutor.web.lab import designing, results
from tutor.web.lab.context import runs_for_goal


def install(app: Flask) -> None:
    app.add_template_filter(percent)
    app.add_template_filter(number_text)
    app.add_template_global(runs_for_goal)
    app.register_blueprint(designing.blueprint)
    app.register_blueprint(results.blueprint)
