"""What a regrade would do."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tutor.classes.regrading import Shift, shifts
from tutor.store.assignments import Item
from tutor.store.classes import Person
from tutor.store.regrades import Change, Regrade, RegradeStore

MAX_SHOWN = 500


@dataclass
class RegradePreview:
    store: RegradeStore
    regrade: Regrade
    items: Sequence[Item]
    people: Sequence[Person]
    max_shown = MAX_SHOWN

    @cached_property
    def waiting(self) -> int:
        return len(self.store.waiting(self.regrade))

    @cached_property
    def changes(self) -> list[Change]:
        return self.store.changes(self.regrade)

    @property
    def misfits(self) -> int:
        return sum(not change.fits for change in self.changes)

    @cached_property
    def rows(self) -> list[tuple[Person, Item, Shift]]:
        """The grades that change, with the largest fall first."""
        people, items = {person.id: person for person in self.people}, {item.id: item for item in self.items}
        moved = (shift for shift in shifts(self.changes) if shift.rise and shift.account in people)
        rows = [(people[shift.account], items[shift.item], shift) for shift in moved]
        return sorted(rows, key=lambda row: (row[1].points * row[2].rise, row[0].name))

    @property
    def falls(self) -> int:
        return sum(shift.rise < 0 for _, _, shift in self.rows)
