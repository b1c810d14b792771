"""Every way of making one known mistake on the way to a cell."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from tutor.algebra.arithmetic import Arithmetic, Value
from tutor.algebra.errors import FormulaError
from tutor.algebra.expressions import Expr, Ref, rebuild
from tutor.autodiff.graph import Graph
from tutor.autodiff.keys import parse_key
from tutor.autodiff.sheet import Cell, CellOrigin, Sheet, Values, rerun
from tutor.mistakes.mistake import Form, MistakeSite, Rule


@dataclass(frozen=True)
class Trial:
    """One rule, applied at one site or at several. A site is the same cell in every row and step."""

    rule: Rule
    places: tuple[MistakeSite, ...]
    swapped: dict[str, Expr]
    # What its message says about the first place.
    parts: dict[str, Expr] = field(default_factory=dict)
    # Whether the mistake is on just one of the paths through its place.
    on_one_path: bool = False

    @property
    def sites(self) -> set[str]:
        return {site_of(place.cell.key) for place in self.places}

    def result(self, cells: list[Cell], values: Values, m: Arithmetic, held: Values | None = None) -> Value | None:
        """What the last of `cells` comes to. None if this mistake could not have been carried through."""
        try:
            return rerun(cells, values, m, held, self.swapped)[cells[-1].key]
        except (FormulaError, ValueError, IndexError):  # NumPy's own complaints are about shapes that no longer fit.
            return None


def site_of(key: str) -> str:
    return parse_key(key).without_suffix


def places_in(
    sheet: Sheet,
    cells: Iterable[Cell],
    graph: Graph | None = None,
    asked: Cell | None = None,
    mentioned: Collection[str] | None = None,
) -> list[MistakeSite]:
    """Those nearest the end of `cells` come first."""
    places = [
        MistakeSite(sheet, cell, cell.site, graph, mentioned)
        for cell in reversed(list(cells))
        if cell.site and cell.formula is not None
    ]
    if asked and asked.formula is not None:
        places.append(MistakeSite(sheet, asked, CellOrigin("answer")))
    return places


def trials(rules: Iterable[Rule], places: Iterable[MistakeSite]) -> Iterator[Trial]:
    """Rules are never combined."""
    by_kind: dict[str, list[MistakeSite]] = defaultdict(list)
    for place in places:
        by_kind[place.site.kind].append(place)
    for rule in rules:
        if by_kind.keys().isdisjoint(rule.kinds):
            continue
        # By which of the rule's wrong formulas it is, then by site.
        forms: dict[Hashable, dict[str, list[tuple[MistakeSite, Form]]]] = {}
        for place in [place for kind in rule.kinds for place in by_kind.get(kind, ())]:
            for which, form in _wrong_formulas(rule, place):
                forms.setdefault(which, {}).setdefault(site_of(place.cell.key), []).append((place, form))
        for sites in forms.values():
            for pairs in (*sites.values(), *_repeated(list(sites.values()))):
                swapped = {place.cell.key: form.formula for place, form in pairs}
                yield Trial(rule, tuple(place for place, _ in pairs), swapped, pairs[0][1].parts)


def _repeated(sites: list[list[tuple[MistakeSite, Form]]]) -> Iterator[list[tuple[MistakeSite, Form]]]:
    """One mistake may be made at every site, or at every use of one node."""
    if len(sites) == 1:
        return
    yield [pair for pairs in sites for pair in pairs]
    by_node = defaultdict(list)
    for pairs in sites:
        by_node[pairs[0][0].cell.node].append(pairs)
    for uses in by_node.values():
        if 1 < len(uses) < len(sites):
            yield [pair for pairs in uses for pair in pairs]


def _wrong_formulas(rule: Rule, place: MistakeSite) -> Iterator[tuple[Hashable, Form]]:
    try:
        candidates = rule.wrong(place)
    except FormulaError:
        return
    # Scalars fit together in any way.
    are_scalars = place.graph is not None and not place.graph.has_tensors
    for position, wrong in enumerate(candidates):
        form = wrong if isinstance(wrong, Form) else Form(wrong)
        if form.formula == place.formula:
            continue
        try:
            if not are_scalars:
                place.sheet.shape_of(form.formula)
        except FormulaError:
            continue
        yield tuple(rebuild(part, _in_any_row) for part in form.parts.values()) or position, form


def _in_any_row(part: Expr) -> Expr:
    return Ref(site_of(part.key)) if isinstance(part, Ref) else part
