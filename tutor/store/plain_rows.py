"""Rows as named tuples, for the queries that every request runs. The ORM is slower to load them."""

from collections import namedtuple
from collections.abc import Iterator
from itertools import islice
from typing import Any, Generic, TypeVar, cast

from sqlalchemy import Executable, inspect
from sqlalchemy.orm import Session

from tutor.store.tables import Base

Table = TypeVar("Table", bound=Base)


class PlainRows(Generic[Table]):
    """Each stands in for one of the table's objects. It cannot be changed, and lacks the deferred columns."""

    def __init__(self, table: type[Table]) -> None:
        names = [each.key for each in inspect(table).column_attrs if not each.deferred]
        self.columns = [getattr(table, name) for name in names]
        self._tuple: Any = namedtuple(table.__name__, names)  # type: ignore[misc]

    def all(self, session: Session, query: Executable, **values: object) -> list[Table]:
        """The query selects `columns`. It sees none of the session's changes until they are flushed."""
        return [cast(Table, self._tuple._make(row)) for row in session.connection().execute(query, values)]

    def take(self, values: Iterator[Any]) -> Table | None:
        """From the next values of a result. None where an outer join found no row, and so no first column."""
        row = self._tuple._make(islice(values, len(self.columns)))
        return None if row[0] is None else cast(Table, row)
