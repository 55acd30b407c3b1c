import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from ics.store.database import DATABASE_FILE
from tests.cli.shell import shell
from tests.harness import FOOLS_MATE, TestServer, last_board
from tests.store.postgres import on_postgres


async def test_a_backup_made_during_a_game_restores_results_and_that_game(server, capsys, tmp_path):
    ann, bob = await server.start_game(moves=FOOLS_MATE)
    await server.start_game(ann, bob, moves="e4 e5 Nf3")
    await server.settle()
    (tmp_path / "restored").mkdir()
    copy = tmp_path / "restored" / DATABASE_FILE
    status, printed, _ = await shell(server, capsys, "backup", str(copy))
    assert status == 0 and "with 2 games" in printed
    assert list(copy.parent.iterdir()) == [copy]
    await bob.ask("resign")

    restored = await TestServer(copy.parent).start()
    try:
        _, bob = await restored.login("Ann"), await restored.login("Bob")
        assert last_board(bob.greeting)[29] == "Nf3"
        assert " 1662 " in await bob.ask("finger")
    finally:
        await restored.close()


async def test_nothing_is_overwritten_unasked(server, capsys, tmp_path):
    old = tmp_path / "old.sqlite3"
    old.write_text("last week's")
    for target, complaint in (
        ([old], "give --force"),
        ([tmp_path], "is a folder"),
        ([server.folder / DATABASE_FILE, "--force"], "the database itself"),
        ([tmp_path / "missing" / "copy"], "cannot write"),
    ):
        status, _, error = await shell(server, capsys, "backup", *map(str, target))
        assert status == 1 and complaint in error
    assert old.read_text() == "last week's"
    await shell(server, capsys, "backup", str(old), "--force")
    assert old.read_bytes().startswith(b"SQLite format 3")


@on_postgres
async def test_on_postgresql_it_points_to_pg_dump(server, capsys, tmp_path):
    status, _, error = await shell(server, capsys, "backup", str(tmp_path / "copy"))
    assert (
        status == 1 and "pg_dump --format=custom" in error and server.store.database.name in error
    )
    assert urlsplit(server.database_url).password not in error and not (tmp_path / "copy").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="it limits the size of files as Unix does")
async def test_a_backup_that_runs_out_of_room_leaves_nothing(server, tmp_path):
    import resource

    (shelf := tmp_path / "shelf").mkdir()
    done = subprocess.run(
        [sys.executable, "-m", "ics", "backup", shelf / "copy", *server.shell_options()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "cannot copy" in done.stderr
    assert list(shelf.iterdir()) == []
