"""Word the feedback for the known mistakes that give a student's answer."""

import re
from collections.abc import Callable
from dataclasses import replace

from tutor.algebra.arithmetic import FLOAT
from tutor.algebra.errors import FormulaError
from tutor.algebra.expressions import Expr, Ref, keys_in, size, substitute
from tutor.algebra.operations import operation_of
from tutor.autodiff.keys import parse_key
from tutor.autodiff.sheet import Cell, Sheet, Values, rerun
from tutor.lesson.judging.search import VAGUE, Diagnosis
from tutor.lesson.marks import Mark
from tutor.lesson.notation import display
from tutor.lesson.worked import WorkedExercise
from tutor.mistakes import Trial
from tutor.mistakes.mistake import Breadth, MistakeSite
from tutor.solver.labels import node_latex
from tutor.solver.textbook import Textbook

MAX_SHOWN_LENGTH = 45
_THEIR_CALCULATION = "It looks as if you worked out"


def named(worked: WorkedExercise, diagnosis: Diagnosis, values: Values | None) -> Mark:
    """`values` are the numbers that the student was working from. An answer in symbols has none."""
    cells = diagnosis.cells
    by_id: dict[str, Trial] = {}
    for trial in diagnosis.trials:
        by_id.setdefault(trial.rule.id, trial)

    def unlikeliness(trial: Trial) -> tuple[bool, bool, int]:
        elsewhere = cells[-1].key not in trial.swapped
        vagueness = VAGUE.index(trial.rule.id) if trial.rule.id in VAGUE else -1
        return trial.rule.breadth != Breadth.SPECIFIC, elsewhere, vagueness

    first, *others = sorted(by_id.values(), key=unlikeliness)
    paragraphs = [explanation(worked, first), _calculation(worked, first, cells, values)]
    if others:
        paragraphs.append(f"{'Another mistake gives' if len(others) == 1 else 'Other mistakes give'} the same answer:")
        paragraphs.append("\n".join(f"- {explanation(worked, trial)}" for trial in others[:3]))
    places = [">".join(place.site.edge) if place.site.edge else place.cell.node for place in first.places]
    ids = tuple(trial.rule.id for trial in (first, *others))
    return Mark("wrong", "\n\n".join(filter(None, paragraphs)), ids, tuple(dict.fromkeys(filter(None, places))))


def without_calculation(mark: Mark) -> Mark:
    """The calculation takes the true value for whatever the student has not found, and may be kept from them."""
    paragraphs = mark.feedback.split("\n\n")
    if _THEIR_CALCULATION not in paragraphs:
        return mark
    kept = (each for each in paragraphs if each != _THEIR_CALCULATION and not each.startswith("$$"))
    return replace(mark, feedback="\n\n".join(kept))


def explanation(worked: WorkedExercise, trial: Trial) -> str:
    place = trial.places[0]
    place = replace(place, site=replace(place.site, parts={**place.site.parts, **trial.parts}))
    message = re.sub(r"<(\w+)>", lambda match: _ingredient(worked, place, match[1]), trial.rule.message)
    if trial.on_one_path:
        return f"{message} Only one of the paths has this mistake."
    if len(trial.sites) > 1:
        return f"{message} The same mistake is made {'more than once' if trial.parts else 'at each gate of this kind'}."
    return message


def _ingredient(worked: WorkedExercise, place: MistakeSite, name: str) -> str:
    if name == "noun":
        return operation_of(place.gate).noun or operation_of(place.gate).name
    if name == "node":
        return f"${node_latex(worked.graph, place.cell.node)}$" if worked.graph else place.cell.node
    expr = place.gate.args[place.site.position] if name == "source" else place.site.parts[name]
    return f"${worked.notation.symbols(_spelled_out(worked, expr))}$"


def _spelled_out(worked: WorkedExercise, expr: Expr) -> Expr:
    """y - f says more than t₁ does, unless it is long."""
    if worked.graph is None:
        return expr
    nested = [key for key in keys_in(expr) if worked.sheet[key].role == "value" or parse_key(key).kind == "inner"]
    longer = substitute(expr, {key: worked.textbook.in_full(key) for key in nested})
    return longer if size(longer) <= MAX_SHOWN_LENGTH or worked.graph.gates_within else expr


def _calculation(worked: WorkedExercise, trial: Trial, cells: list[Cell], values: Values | None) -> str:
    """The student's working, as far as it can be told: the line with the mistake in it, and the line that was asked."""
    notation, lines = worked.notation, []
    try:
        theirs = None if values is None else rerun(cells, values, FLOAT, swapped=trial.swapped)
        for key, formula in _their_lines(worked, trial, cells).items():
            sides = [notation.label(key), notation.symbols(formula)]
            if theirs is not None:
                sides += [notation.numbers(formula, theirs), notation.numbers(Ref(key), theirs)]
            if size(formula) <= MAX_SHOWN_LENGTH:
                lines.append(display(*sides))
    except FormulaError:
        return ""
    return "\n\n".join([_THEIR_CALCULATION, *lines]) if lines else ""


def _their_lines(worked: WorkedExercise, trial: Trial, cells: list[Cell]) -> dict[str, Expr]:
    """The solution as a textbook would print it, had it made this mistake."""
    mistaken = {key: replace(worked.sheet[key], formula=wrong, site=None) for key, wrong in trial.swapped.items()}
    sheet, asked = Sheet({**worked.sheet.cells, **mistaken}), cells[-1].key
    formula_of: Callable[[str], Expr] = sheet.formula
    if worked.graph:
        suspected = {cell.key for cell in cells}
        answered = {key for cell in cells for key in cell.inputs if key not in suspected}
        book = Textbook(sheet, worked.graph, frozenset({*answered, *worked.nicknames.values()} - suspected))

        def formula_of(key: str) -> Expr:
            is_joined = bool(worked.plan.rows) and not parse_key(key).row
            return book.line(key) if sheet[key].role in ("value", "update") or is_joined else book.in_full(key)

    touched = set(trial.swapped)
    for cell in cells:
        touched |= {cell.key} if touched.intersection(cell.inputs) else set()
    lines = {asked: formula_of(asked)}
    while len(lines) < 3 and (
        earlier := [key for key in keys_in(next(iter(lines.values()))) if key in touched - set(lines)]
    ):
        lines = {earlier[0]: formula_of(earlier[0]), **lines}
    return lines
