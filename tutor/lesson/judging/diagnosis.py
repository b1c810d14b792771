"""Name the known mistakes that give a student's answer, and word the feedback."""

import re
from collections.abc import Container

from tutor.algebra.arithmetic import FLOAT
from tutor.algebra.errors import FormulaError
from tutor.algebra.expressions import Expr, Ref, keys_in, size, substitute
from tutor.algebra.operations import row_of
from tutor.algebra.tidy import tidy
from tutor.engine.sheet import Cell, Sheet, Values, rerun
from tutor.engine.solution import sheet_work
from tutor.lesson.marks import Mark
from tutor.lesson.notation import display
from tutor.lesson.worked import Worked
from tutor.mistakes import Trial
from tutor.mistakes.mistake import Place

# On a very large sheet, mistakes are looked for only in the cells nearest to the answer.
MOST_SITES = 160
MOST_CELLS = 700
MOST_WORK = 3_000_000


def suspects(sheet: Sheet, key: str, answered: Container[str]) -> list[Cell]:
    """The asked cell, and the cells that feed it which the student has not answered.

    Local derivatives stay suspects even when answered, because students write them out afresh in a chain.
    """
    cleared = {each for each in sheet.cells if each in answered and each != key and sheet[each].role != "local"}
    cells: list[Cell] = []
    sites: set[str] = set()
    work = 0
    for cell in reversed(sheet.feeding([key], known=cleared)):
        if cell.formula is None:
            continue
        sites.add(cell.key.partition("@")[0])
        work += sheet_work(sheet, [cell])
        if cells and (len(sites) > MOST_SITES or len(cells) >= MOST_CELLS or work > MOST_WORK):
            break
        cells.append(cell)
    return cells[::-1]


def named(worked: Worked, found: list[Trial], cells: list[Cell], values: Values | None) -> Mark:
    """`values` are the numbers that the student was working from. An answer in symbols has none."""
    by_id: dict[str, Trial] = {}
    for trial in found:
        by_id.setdefault(trial.rule.id, trial)
    # The most particular explanation first: an open ReLU is also a skipped activation, but says more.
    first, *others = sorted(
        by_id.values(), key=lambda trial: trial.rule.id in ("activation-skipped", "upstream-dropped")
    )
    paragraphs = [_message(worked, first), _calculation(worked, first, cells, values)]
    if others:
        paragraphs.append(f"{'Another slip gives' if len(others) == 1 else 'Other slips give'} the same answer:")
        paragraphs.append("\n".join(f"- {_message(worked, trial)}" for trial in others[:3]))
    places = [">".join(place.site.edge) if place.site.edge else place.cell.node for place in first.places]
    return Mark(
        "wrong", "\n\n".join(filter(None, paragraphs)), tuple(by_id), tuple(dict.fromkeys(filter(None, places)))
    )


def _message(worked: Worked, trial: Trial) -> str:
    place = trial.places[0]
    message = re.sub(r"<(\w+)>", lambda match: _ingredient(worked, place, match[1]), trial.rule.message)
    sites = {each.cell.key.partition("@")[0] for each in trial.places}
    return message + " The same slip is made at each gate of this kind." * (len(sites) > 1)


def _ingredient(worked: Worked, place: Place, name: str) -> str:
    if name == "noun":
        return row_of(place.gate).noun or row_of(place.gate).name
    if name == "node":
        return f"${worked.graph.latex(place.cell.node)}$" if worked.graph else place.cell.node
    expr = place.gate.args[place.site.position] if name == "source" else place.site.parts[name]
    return f"${worked.notation.symbols(_without_hidden_gates(worked, expr))}$"


def _without_hidden_gates(worked: Worked, expr: Expr) -> Expr:
    """Where a lesson goes line by line, the gates within a line have no names that the student has seen."""
    if not worked.graph or not worked.graph.gates_within:
        return expr
    values = [key for key in keys_in(expr) if worked.sheet[key].role == "value" or key.startswith("inner/")]
    return substitute(expr, {key: worked.textbook.in_full(key) for key in values})


def _calculation(worked: Worked, trial: Trial, cells: list[Cell], values: Values | None) -> str:
    """The student's working, as far as it can be told: the asked formula, opened up down to the slip."""
    opened: dict[str, Expr] = {}
    for cell in cells:
        assert cell.formula is not None
        if cell.key in trial.swapped or cell.role == "flow" or opened.keys() & set(cell.inputs):
            formula = substitute(trial.swapped.get(cell.key, cell.formula), opened)
            if size(formula) > 40:
                return ""
            opened[cell.key] = formula
    target, notation = cells[-1].key, worked.notation
    formula = tidy(_without_hidden_gates(worked, opened[target]))
    try:
        sides = [notation.label(target), notation.symbols(formula)]
        if values is not None and keys_in(formula):
            theirs = rerun(cells, values, FLOAT, swapped=trial.swapped)
            sides += [notation.numbers(formula, values), notation.numbers(Ref(target), theirs)]
    except FormulaError:
        return ""
    return f"It looks as if you worked out\n\n{display(*sides)}"
