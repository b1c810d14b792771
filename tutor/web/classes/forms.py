"""The forms that staff fill in."""

from datetime import datetime, timedelta
from typing import Any

from flask import request
from wtforms import (
    BooleanField,
    DateTimeLocalField,
    Form,
    IntegerField,
    RadioField,
    SelectChoice,
    SelectField,
    StringField,
)
from wtforms.validators import DataRequired, InputRequired, Length, NumberRange

from tutor.store.assignments import AFTER_DUE, STEP_BY_STEP, WHEN_FINISHED, WHEN_RELEASED, Assignment
from tutor.store.tables import now
from tutor.web.accounts.forms import one_line
from tutor.web.classes import times

MAX_POINTS = 1000
_SOLUTIONS = {
    AFTER_DUE: "Once the due time, and every extension, has passed",
    WHEN_RELEASED: "When the staff release them",
    WHEN_FINISHED: "For each student, once their last attempt is over",
    STEP_BY_STEP: "Step by step: “Show me” shows a step, which then earns nothing",
}


def _line(label: str) -> StringField:
    checks = [DataRequired("This cannot be empty."), Length(max=100, message="Use up to 100 characters.")]
    return StringField(label, checks, filters=[one_line])


def _whole(label: str, low: int, high: int, default: int, description: str = "") -> IntegerField:
    message = f"Give a whole number from {low} to {high}."
    checks = [InputRequired(message), NumberRange(low, high, message)]
    return IntegerField(label, checks, default=default, description=description)


def _moment(label: str) -> DateTimeLocalField:
    formats = ["%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"]
    return DateTimeLocalField(label, [InputRequired("Give a date and a time.")], format=formats)


def _zone() -> SelectField:
    return SelectField("Time zone", choices=[SelectChoice(name, name.replace("_", " ")) for name in times.zones()])


def _stored(field: DateTimeLocalField, zone: str) -> datetime | None:
    """None, with an error on the field, if it names no one moment."""
    assert field.data is not None
    try:
        if not 2000 <= field.data.year <= 2200:
            raise ValueError("Give a year from 2000 to 2200.")
        return times.as_stored(field.data, zone)
    except ValueError as error:
        field.errors = [str(error)]
        return None


class ClassForm(Form):
    name = _line("Name of the class")
    time_zone = _zone()
    joinable = BooleanField("New students can join")


class AssignmentForm(Form):
    title = _line("Title")
    mode = RadioField(
        "How it is worked",
        choices=[
            SelectChoice("guided", "Guided: one step at a time, each marked at once"),
            SelectChoice("exam", "Exam: a single sheet, marked when it is handed in"),
        ],
        default="guided",
    )
    opens_at = _moment("Opens")
    due_at = _moment("Due")
    time_zone = _zone()
    attempts = _whole("Attempts at each problem", 1, 20, 1, "Each has new numbers, and the best counts.")
    tries = _whole("Tries at each step", 1, 20, 3, "An answer that cannot be read is no try.")
    hint_cost = _whole("A hint costs (%)", 0, 100, 20, "Of that step's points. A step has up to three hints.")
    retry_cost = _whole("A wrong try costs (%)", 0, 100, 10, "Of that step's points.")
    follow_cost = _whole("Follow-through costs (%)", 0, 100, 0, "For an answer that is right but for an earlier error.")
    solutions = RadioField(
        "Solutions open", choices=[SelectChoice(*pair) for pair in _SOLUTIONS.items()], default=AFTER_DUE
    )

    @classmethod
    def blank(cls, zone: str) -> "AssignmentForm":
        here = times.local(now(), zone).replace(second=0, microsecond=0, tzinfo=None)
        return cls(opens_at=here, due_at=(here + timedelta(days=7)).replace(hour=23, minute=59), time_zone=zone)

    @classmethod
    def of(cls, assignment: Assignment) -> "AssignmentForm":
        form = cls(obj=assignment)
        form.opens_at.data = times.local(assignment.opens_at, assignment.time_zone)
        form.due_at.data = times.local(assignment.due_at, assignment.time_zone)
        return form

    def columns(self) -> dict[str, Any] | None:
        """None if a field has an error."""
        if not self.validate():
            return None
        opens_at, due_at = _stored(self.opens_at, self.time_zone.data), _stored(self.due_at, self.time_zone.data)
        if opens_at and due_at and due_at <= opens_at:
            self.due_at.errors = ["It has to be due after it opens."]
        if self.mode.data == "exam" and self.solutions.data == STEP_BY_STEP:
            self.solutions.errors = ["An exam sheet cannot be shown step by step."]
        return None if self.errors else {**self.data, "opens_at": opens_at, "due_at": due_at}


class ExtensionForm(Form):
    student = SelectField("Student", coerce=int, validators=[DataRequired("Choose a student.")])
    due_at = _moment("Due for them")
    more_attempts = _whole("More attempts", 0, 20, 0)

    def due(self, assignment: Assignment) -> datetime | None:
        """None if a field has an error."""
        due_at = _stored(self.due_at, assignment.time_zone) if self.validate() else None
        if due_at and due_at < assignment.due_at:
            self.due_at.errors = ["An extension cannot be earlier than the assignment's own due time."]
        elif due_at and due_at <= now():
            self.due_at.errors = ["This time has passed. Give a later one."]
        elif due_at == assignment.due_at and not self.more_attempts.data:
            self.due_at.errors = ["Give a later time, or more attempts."]
        return None if self.errors else due_at


def posted_number(name: str, most: float) -> float | None:
    """None unless it is from 0 to `most`. A comma may stand for the point."""
    try:
        number = float(request.form.get(name, "").replace(",", "."))
    except ValueError:
        return None
    return number if 0 <= number <= most else None
