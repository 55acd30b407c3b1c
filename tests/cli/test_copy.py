from urllib.parse import urlsplit

import pytest
from sqlalchemy import select

from ics.cli import copy
from ics.store import database, transfer
from ics.store.database import open_database
from ics.store.postgres import connect
from ics.store.tables import metadata
from tests.cli.shell import shell
from tests.harness import run_sql
from tests.store.postgres import on_postgres
from tests.store.test_samples import SAMPLES, install

TABLES = "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"


@pytest.fixture
def club(unstarted):
    install(SAMPLES[-1], unstarted.folder)
    return unstarted


async def contents(opening):
    async with opening as opened, opened.read() as connection:
        return {
            name: (await connection.execute(select(table).order_by(*table.primary_key))).all()
            for name, table in metadata.tables.items()
        }


@on_postgres
async def test_every_row_is_copied_and_only_into_an_empty_database(club, capsys, monkeypatch):
    monkeypatch.setattr(transfer, "BATCH", 5)
    monkeypatch.setattr(copy, "PROGRESS_EVERY", 50)
    status, printed, progress = await shell(club, capsys, "copy")
    original = await contents(open_database(club.folder))
    assert status == 0 and await contents(connect(club.database_url)) == original
    assert [name for name, rows in original.items() if not rows] == ["claim"]
    assert f"of {sum(map(len, original.values()))} rows..." in progress and "games 14" in printed
    assert urlsplit(club.database_url).password not in printed + progress

    status, _, error = await shell(club, capsys, "copy")
    assert status == 1 and "is not empty" in error
    assert await contents(connect(club.database_url)) == original


@on_postgres
async def test_a_copy_that_fails_late_leaves_nothing_and_can_be_made_again(club, capsys):
    run_sql(club.folder, "INSERT INTO journal VALUES (1, 1, 999)")  # of a game that is not there
    status, _, error = await shell(club, capsys, "copy")
    assert status == 1 and "fk_journal_game_id" in error and error.count("\n") == 1
    assert await club.sql(TABLES) == []

    run_sql(club.folder, "DELETE FROM journal WHERE game_id = 999")
    run_sql(club.folder, "UPDATE news SET text = 'a' || char(0) || 'b'")
    assert (await shell(club, capsys, "copy"))[0] == 0
    assert await club.sql("SELECT text FROM news") == [("a\N{REPLACEMENT CHARACTER}b",)]


@on_postgres
async def test_nothing_is_copied_from_under_a_server(club, capsys, monkeypatch):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0)
    async with open_database(club.folder, serving=True):
        status, _, error = await shell(club, capsys, "copy")
    assert status == 1 and "server is already using" in error and await club.sql(TABLES) == []


async def test_it_needs_a_source_and_a_target(unstarted, capsys):
    assert "set url under [database]" in (await shell(unstarted, capsys, "copy"))[2]
    unstarted.database_url = "postgresql://127.0.0.1:1/chess"
    assert "there is no database in" in (await shell(unstarted, capsys, "copy"))[2]
