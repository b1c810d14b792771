"""Every way of making one known mistake on the way to a cell."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tutor.algebra.arithmetic import Arithmetic, Value
from tutor.algebra.errors import FormulaError
from tutor.algebra.expressions import Expr
from tutor.engine.sheet import Cell, Sheet, Site, Values, rerun
from tutor.mistakes.mistake import RULES, Place, Rule


@dataclass(frozen=True)
class Trial:
    """One rule, applied at one site or at all of its sites. A site is the same cell in every row and step."""

    rule: Rule
    places: tuple[Place, ...]
    swapped: dict[str, Expr]

    def result(self, cells: list[Cell], values: Values, m: Arithmetic, held: Values | None = None) -> Value | None:
        """What the last of `cells` comes to. None if this mistake could not have been carried through."""
        try:
            return rerun(cells, values, m, held, self.swapped)[cells[-1].key]
        except (FormulaError, ValueError, IndexError):  # NumPy's own complaints are about shapes that no longer fit.
            return None


def trials(sheet: Sheet, cells: Iterable[Cell], asked: Cell | None = None) -> Iterator[Trial]:
    """Rules are never combined. Sites nearest the end of `cells` come first."""
    places: dict[str, list[Place]] = defaultdict(list)
    for cell in reversed(list(cells)):
        if cell.site and cell.formula is not None:
            places[cell.site.kind].append(Place(sheet, cell, cell.site))
    if asked and asked.formula is not None:
        places["answer"].append(Place(sheet, asked, Site("answer")))
    for rule in RULES:
        # By which of the rule's wrong formulas it is, then by site.
        forms: dict[int, dict[str, list[tuple[Place, Expr]]]] = defaultdict(lambda: defaultdict(list))
        for place in (place for kind in rule.kinds for place in places[kind]):
            for form, wrong in _wrong_formulas(rule, place):
                forms[form][place.cell.key.partition("@")[0]].append((place, wrong))
        for sites in forms.values():
            everywhere = [[pair for pairs in sites.values() for pair in pairs]] if len(sites) > 1 else []
            for pairs in (*sites.values(), *everywhere):
                yield Trial(rule, tuple(place for place, _ in pairs), {place.cell.key: wrong for place, wrong in pairs})


def _wrong_formulas(rule: Rule, place: Place) -> Iterator[tuple[int, Expr]]:
    try:
        candidates = rule.wrong(place)
    except FormulaError:
        return
    for form, wrong in enumerate(candidates):
        try:
            if wrong != place.formula:
                place.sheet.shape_of(wrong)
                yield form, wrong
        except FormulaError:
            continue
