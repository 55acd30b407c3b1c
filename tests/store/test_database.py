import os
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

import ics
from ics.errors import UserError
from ics.store import database as module
from ics.store.database import DATABASE_FILE, open_database
from ics.store.tables import metadata
from tests.harness import run_sql


async def refusal(folder, **options):
    with pytest.raises(UserError) as caught:
        async with open_database(folder, **options):
            pass
    assert "\n" not in str(caught.value)
    return str(caught.value)


async def test_the_migrations_build_exactly_the_tables_in_wal_mode(tmp_path):
    folder = tmp_path / ("100% new# folder" if os.name == "nt" else "100% new? folder")
    async with open_database(folder) as database, database.read() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), metadata)
        )
    assert differences == []
    assert run_sql(folder, "PRAGMA journal_mode") == [("wal",)]


async def test_a_commit_waits_for_the_disk_even_on_macos(tmp_path):
    async with open_database(tmp_path) as database, database.write() as connection:
        for pragma, value in [("synchronous", 2), ("fullfsync", 1)]:
            assert (await connection.exec_driver_sql(f"PRAGMA {pragma}")).scalar() == value


def test_no_query_has_the_returning_clause_that_sqlite_3_34_lacks():
    sources = Path(ics.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if b".returning(" in path.read_bytes()] == []


async def test_a_database_from_a_newer_version_is_refused(tmp_path):
    async with open_database(tmp_path):
        run_sql(tmp_path, "UPDATE alembic_version SET version_num = '9999'")
    assert "newer version" in await refusal(tmp_path, serving=True)


async def test_one_server_to_a_folder_and_no_migration_under_it(tmp_path, monkeypatch):
    monkeypatch.setattr(module, "LOCK_SECONDS", 0)
    async with open_database(tmp_path, serving=True):
        assert "another server is already using" in await refusal(tmp_path, serving=True)
        async with open_database(tmp_path) as subcommands:
            assert await subcommands.is_current()
        run_sql(tmp_path, "DELETE FROM alembic_version")
        assert "an older server is using" in await refusal(tmp_path)


async def test_a_folder_that_cannot_be_used_is_named(tmp_path):
    (tmp_path / "file").write_text("")
    assert "it is not a folder" in await refusal(tmp_path / "file")
    assert "cannot use the data folder" in await refusal(tmp_path / "file" / "below")
    assert "there is no database in" in await refusal(tmp_path / "typo", create=False)
    assert not (tmp_path / "typo").exists()


async def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (tmp_path / DATABASE_FILE).write_text("my thesis " * 500)
    assert "file is not a database" in await refusal(tmp_path, serving=True)
    assert (tmp_path / DATABASE_FILE).read_text() == "my thesis " * 500
