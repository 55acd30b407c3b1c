"""Tells which version of the schema a database has, and applies the migrations."""

from sqlalchemy import Connection, inspect, text
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.config import shipped
from ics.errors import UserError


async def is_current(connection: AsyncConnection, name: str) -> bool:
    """Refuses a schema that this version does not know, in the database of that name."""
    revision = None
    if "alembic_version" in await table_names(connection):
        revision = await connection.scalar(text("SELECT version_num FROM alembic_version"))
    # Each migration's file is named after its revision.
    known = [path.name[:4] for path in (shipped("migrations") / "versions").glob("[0-9]*.py")]
    if revision and revision not in known:
        raise UserError(f"{name} is from a newer version of chess-ics; upgrade this one")
    return revision == max(known)


async def migrate(connection: AsyncConnection) -> None:
    """Within the connection's transaction."""
    await connection.run_sync(_upgrade)


async def table_names(connection: AsyncConnection) -> list[str]:
    return await connection.run_sync(lambda sync: inspect(sync).get_table_names())


def _upgrade(connection: Connection) -> None:
    from alembic import command, config  # only now, as it would slow down every start

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
    command.upgrade(settings, "head")
