"""Opening a PostgreSQL database, and the ways in which one differs from SQLite."""

import asyncio
import subprocess
import sys
from urllib.parse import urlsplit

import aiohttp
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import func, select

from ics.cli.main import main
from ics.errors import UserError
from ics.settings import Settings
from ics.store import postgres, tables
from ics.store.address import name_of
from ics.store.database import DATABASE_FILE, Unavailable, open_database
from ics.store.store import open_store
from tests.harness import PATIENCE
from tests.store.postgres import new_database, on_both, on_postgres, query


def opened(url, folder, **options):
    return open_store(Settings(server={"data": folder}, database={"url": url}), **options)


async def refusal(url, folder, **options):
    with pytest.raises(UserError) as caught:
        async with opened(url, folder, **options):
            pass
    assert "\n" not in str(caught.value) and urlsplit(url).password not in str(caught.value)
    return str(caught.value)


@on_postgres
async def test_the_migrations_build_exactly_the_tables(database_url, tmp_path):
    async with opened(database_url, tmp_path) as store, store.database.read() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync), tables.metadata)
        )
    assert differences == [] and not (tmp_path / DATABASE_FILE).exists()


@on_postgres
async def test_a_database_from_a_newer_version_is_refused(database_url, tmp_path):
    async with opened(database_url, tmp_path):
        await query(database_url, "UPDATE alembic_version SET version_num = '9999'")
    for serving in (True, False):
        assert "newer version" in await refusal(database_url, tmp_path, serving=serving)


@on_postgres
async def test_one_server_to_a_database_and_no_migration_under_it(
    database_url, tmp_path, monkeypatch
):
    monkeypatch.setattr(postgres, "GRACE_SECONDS", 0)
    here, elsewhere = tmp_path / "here", tmp_path / "elsewhere"
    async with opened(database_url, here, serving=True):
        assert "another server is already" in await refusal(database_url, elsewhere, serving=True)
        async with opened(database_url, elsewhere) as subcommands:
            await subcommands.accounts.create("Ann", "hash", 0)
        async with new_database() as other, opened(other, elsewhere, serving=True):
            pass
        await query(database_url, "DELETE FROM alembic_version")
        assert "an older server is using" in await refusal(database_url, elsewhere)
    assert await query(database_url, "SELECT * FROM claim") == []


@on_postgres
async def test_processes_that_find_it_empty_together_migrate_it_once(database_url, tmp_path):
    async def add(name):
        async with opened(database_url, tmp_path) as store:
            await store.accounts.create(name, "hash", 0)

    outcomes = await asyncio.gather(*map(add, ["Ann", "ANN", "Bob"]), return_exceptions=True)
    assert [str(error).lower() for error in outcomes if error] == ["ann is already registered."]


@on_postgres
async def test_what_keeps_a_database_from_use_is_named_in_a_line(database_url, tmp_path):
    parts = urlsplit(database_url)
    wrong = database_url.replace(parts.password, "hunter2")
    assert "password authentication failed" in await refusal(wrong, tmp_path)
    assert '_typo" does not exist' in await refusal(f"{database_url}_typo", tmp_path)
    assert "sslmode" in await refusal(f"{database_url}?sslmode=surely", tmp_path)
    async with new_database("TEMPLATE template0 ENCODING LATIN1") as latin:
        assert "--encoding UTF8" in await refusal(latin, tmp_path)
    assert "is empty" in await refusal(database_url, tmp_path, create=False)
    async with open_database(tmp_path):
        assert "chess-ics copy" in await refusal(database_url, tmp_path, serving=True)
    assert await query(database_url, "SELECT * FROM pg_tables WHERE schemaname = 'public'") == []


async def test_a_database_that_is_not_running_is_named(tmp_path, unused_tcp_port):
    place = f"127.0.0.1:{unused_tcp_port}/chess"
    said = await refusal(f"postgresql://chess:hunter2@{place}", tmp_path)
    assert f"postgresql://chess@{place}: the connection was refused" in said


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("postgres://me:hunter%402@db:5433/chess", "postgresql://me@db:5433/chess"),
        ("postgresql://[::1]/chess?password=hunter2&sslmode=require", "postgresql://[::1]/chess"),
        ("postgresql:///chess", "postgresql:///chess"),
    ],
)
def test_a_name_leaves_the_password_out(url, name):
    assert name_of(url) == name


@pytest.mark.parametrize(
    "setting",
    [
        '"postgresql://me:a@hunter2@127.0.0.1/chess"',
        '"postgresql://me:1/hunter2@127.0.0.1/chess"',
        '"postgresql://me:hunter2/chess"',
        '"postgresql://me:hunter2@127.0.0.1:99999/chess"',
        '"postgresql://127.0.0.1/chess?password=a&hunter2=b"',
        '"mysql://me:hunter2@127.0.0.1/chess"',
        '["postgresql://me:hunter2@127.0.0.1/chess"]',
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(setting, tmp_path, capsys):
    (config := tmp_path / "config.toml").write_text(f"[database]\nurl = {setting}")
    assert main(["user", "list", "--config", str(config)]) == 1
    said = capsys.readouterr().err
    assert "database.url should be like" in said and "hunter2" not in said


def test_the_settings_do_not_show_the_url():
    assert "hunter2" not in repr(Settings(database={"url": "postgresql://me:hunter2@db/chess"}))


def test_only_a_url_needs_the_extra(tmp_path):
    def add_ann():
        program = (
            "import sys; sys.modules['asyncpg'] = None; import ics.server, ics.cli.copy;"
            "from ics.cli.main import main;"
            "sys.exit(main(['user', 'add', 'Ann', '--password-stdin', '--data', '.']))"
        )
        command = [sys.executable, "-c", program]
        return subprocess.run(command, cwd=tmp_path, input="secret", capture_output=True, text=True)

    assert "Ann is registered" in add_ann().stdout
    (tmp_path / "config.toml").write_text('[database]\nurl = "postgresql://127.0.0.1/chess"')
    (line,) = add_ann().stderr.splitlines()
    assert "pip install 'chess-ics[postgres]'" in line


@on_both
async def test_handles_are_found_and_sorted_alike(server):
    for name in ("Zoe", "aaron", "Abe", "AAlto"):
        await server.register(name)
    accounts = server.store.accounts
    assert await accounts.handles() == ["AAlto", "aaron", "Abe", "Zoe"]
    assert await accounts.handles("Aa") == ["AAlto", "aaron"]
    assert await accounts.handles("a_") == await accounts.handles("%") == []
    assert (await accounts.login("zOE")).handle == "Zoe"


@on_both
async def test_no_text_or_number_from_outside_upsets_a_query(server):
    ann, bob = await server.start_game(moves="e4 e5")
    await ann.ask("resign", "message Bob Grüße 李 🙂")
    assert "Grüße 李 🙂" in await bob.ask("messages")
    most = "9" * 9
    for command in ("rank", "examine Ann", "news", "tournament"):
        assert most in await ann.ask(f"{command} {most}")
    lists = ("/games", "/rankings", "/players/Ann", "/tournaments", "/api/players/Ann/games")
    expected = {f"{path}?page={most}&limit=200": 200 for path in lists}
    expected |= dict.fromkeys((f"/games/{most}", "/players/A%00n", "/api/players/%00"), 404)
    async with aiohttp.ClientSession(f"http://127.0.0.1:{server.running.web_port}") as web:
        for path, status in expected.items():
            async with web.get(path) as response:
                assert response.status == status, path


@on_both
async def test_a_read_sees_one_state(server):
    count = select(func.count()).select_from(tables.accounts)
    async with server.store.database.read() as connection:
        before = await connection.scalar(count)
        await server.register("Ann")
        assert await connection.scalar(count) == before


@on_postgres
@pytest.mark.parametrize("mishap", [asyncio.CancelledError, Unavailable])
async def test_a_batch_that_is_half_sent_can_be_given_up(database_url, tmp_path, mishap):
    async def write():
        async with store.database.write() as connection:
            item = {"author": "Ann", "posted_at": 0, "text": "x" * 100_000}
            await connection.execute(tables.news.insert(), [item] * 1000)

    async with opened(database_url, tmp_path) as store:
        # It stalls on the first row, and the rest fill the buffers.
        await query(database_url, "ALTER TABLE news ADD CHECK (pg_sleep(600) IS NULL)")
        writing = asyncio.create_task(write())
        stalled = "FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_catalog"
        while not await query(database_url, f"SELECT pid {stalled}"):
            pass
        if mishap is Unavailable:
            await query(database_url, f"SELECT pg_terminate_backend(pid) {stalled}")
        else:
            writing.cancel()
        await asyncio.wait([writing], timeout=PATIENCE)
        with pytest.raises(mishap):
            writing.result()
