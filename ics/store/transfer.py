"""Copies all of a SQLite database into an empty PostgreSQL one, in one transaction."""

import contextlib
from collections.abc import AsyncGenerator, Callable

from sqlalchemy import Table, func, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.errors import UserError
from ics.store import schema
from ics.store.database import Database, explaining
from ics.store.rows import Row
from ics.store.tables import metadata, version_files

BATCH = 2000


async def transfer(
    source: Database, target: Database, progress: Callable[[int, int], None]
) -> dict[str, int]:
    """The rows that each table has. Nothing may write to the source meanwhile.

    `progress` is told the rows copied so far, and the rows in all.
    """
    async with target.write() as connection:
        if await schema.table_names(connection):
            raise UserError(f"{target.name} is not empty; copy into a newly created database")
        await schema.migrate(connection)
        counts, done = await _counts(source), 0
        for table in metadata.sorted_tables:  # each after those that it refers to
            async with contextlib.aclosing(_batches(source, table)) as batches:
                async for batch in batches:
                    await connection.execute(table.insert(), batch)
                    done += len(batch)
                    progress(done, sum(counts.values()))
            await _continue_the_ids(connection, table)
            await connection.execute(text(f"ANALYZE {table.name}"))
    return counts


async def _counts(source: Database) -> dict[str, int]:
    with explaining(source):
        async with source.read() as connection:
            return {
                name: await connection.scalar(select(func.count()).select_from(table)) or 0
                for name, table in metadata.tables.items()
            }


async def _batches(source: Database, table: Table) -> AsyncGenerator[list[Row], None]:
    with explaining(source):
        query = select(table).execution_options(yield_per=1 if table is version_files else BATCH)
        async with source.read() as connection, connection.stream(query) as result:
            async for batch in result.mappings().partitions():
                yield [dict(row) for row in batch]


async def _continue_the_ids(connection: AsyncConnection, table: Table) -> None:
    """A sequence knows nothing of the ids that were inserted past it."""
    if (column := table.autoincrement_column) is not None:
        sequence = func.pg_get_serial_sequence(table.name, column.name)
        await connection.execute(select(func.setval(sequence, func.max(column))))
