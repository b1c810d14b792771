"""What a known mistake is: wrong formulas for the cells of some kind, and what to say to someone who used one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tutor.algebra.expressions import Call, Expr, Ref, substitute
from tutor.algebra.reading import rule
from tutor.engine.sheet import Cell, Sheet, Site


@dataclass(frozen=True)
class Place:
    """A cell at which a mistake might be made."""

    sheet: Sheet
    cell: Cell
    site: Site

    @property
    def formula(self) -> Expr:
        assert self.cell.formula is not None
        return self.cell.formula

    @property
    def gate(self) -> Call:
        gate = self.site.parts["gate"]
        assert isinstance(gate, Call)
        return gate

    def write(self, *texts: str) -> list[Expr]:
        """Formulas over the site's ingredients."""
        return [substitute(rule(text, *self.site.parts), self.site.parts) for text in texts]

    def instead_of(self, part: str, replacement: Expr) -> Expr:
        """The cell's own formula, with one ingredient replaced."""
        ingredient = self.site.parts[part]
        return substitute(self.formula, {ingredient.key: replacement}) if isinstance(ingredient, Ref) else self.formula

    def made_by(self, expr: Expr) -> Expr | None:
        """The formula of the cell that `expr` names."""
        return self.sheet[expr.key].formula if isinstance(expr, Ref) else None


@dataclass(frozen=True)
class Rule:
    # Stored with students' work. Add ids, and never change what one means.
    id: str
    # The kinds of site that it applies to.
    kinds: tuple[str, ...]
    wrong: Callable[[Place], Sequence[Expr]]
    # <a>, <out> and the site's other ingredients become this problem's symbols, and <noun> the gate's name.
    message: str


RULES: list[Rule] = []


def mistake(id: str, kinds: str, message: str) -> Callable[[Callable[[Place], Sequence[Expr]]], Rule]:
    def register(wrong: Callable[[Place], Sequence[Expr]]) -> Rule:
        RULES.append(Rule(id, tuple(kinds.split()), wrong, message))
        return RULES[-1]

    return register


def written_mistake(id: str, kinds: str, formulas: Sequence[str], message: str) -> Rule:
    """A mistake that is the same wrong formula at every site of its kinds."""
    return mistake(id, kinds, message)(lambda place: place.write(*formulas))
