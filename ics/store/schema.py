"""Tells which version of the schema a database has, and applies the migrations."""

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, inspect
from sqlalchemy.ext.asyncio import AsyncConnection

from ics.config import shipped
from ics.errors import UserError


async def is_current(connection: AsyncConnection, name: str) -> bool:
    """Refuses a schema that this version does not know, in the database of that name."""
    revision = await connection.run_sync(_revision)
    scripts = ScriptDirectory.from_config(_alembic())
    if revision and revision not in {script.revision for script in scripts.walk_revisions()}:
        raise UserError(f"{name} is from a newer version of chess-ics; upgrade this one")
    return revision == scripts.get_current_head()


async def migrate(connection: AsyncConnection) -> None:
    """Within the connection's transaction."""
    await connection.run_sync(lambda sync: command.upgrade(_alembic(sync), "head"))


async def table_names(connection: AsyncConnection) -> list[str]:
    return await connection.run_sync(lambda sync: inspect(sync).get_table_names())


def _revision(connection: Connection) -> str | None:
    return MigrationContext.configure(connection).get_current_revision()


def _alembic(connection: Connection | None = None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(shipped("migrations")).replace("%", "%%"))
    return config
