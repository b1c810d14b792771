"""Copy rows from one database to another, of either sort. The tables are found by looking, so none can be missed."""

from collections.abc import Sequence

from sqlalchemy import JSON, Connection, MetaData, Table, false, func, select

# Few, since one row may hold a network's weights.
_ROWS_AT_ONCE = 50


def tables_in(connection: Connection, named_as: Sequence[Table] | None = None) -> list[Table]:
    """Each comes after those that it refers to."""
    metadata = MetaData()
    metadata.reflect(connection, only=[table.name for table in named_as] if named_as else None)
    for table in metadata.tables.values():
        for column in table.columns:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=bool(column.nullable))
    return [table for table in metadata.sorted_tables if table.name != "alembic_version"]


def replace_rows(source: Connection, target: Connection, tables: Sequence[Table]) -> int:
    """Both must be at one version of the schema. Returns how many rows there were."""
    originals, copies = {table.name: table for table in tables_in(source, tables)}, tables_in(target, tables)
    for copy in reversed(copies):
        target.execute(copy.delete())
    count = 0
    for copy in copies:
        original = originals[copy.name]
        in_order = original.select().order_by(*original.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
        with source.execute(in_order) as result:
            for rows in result.mappings().partitions():
                target.execute(copy.insert(), [dict(row) for row in rows])
                count += len(rows)
        _resume_numbering(target, copy)
    return count


def _resume_numbering(connection: Connection, table: Table) -> None:
    """SQLite goes on from the largest id by itself."""
    if connection.dialect.name == "postgresql" and (id := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(connection.dialect.identifier_preparer.format_table(table), id.name)
        connection.execute(select(func.setval(sequence, func.coalesce(func.max(id), 0) + 1, false())))
