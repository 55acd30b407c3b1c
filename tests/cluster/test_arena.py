import asyncio
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from ics.cli.main import main
from ics.drivers.packing import PackedProgram
from ics.drivers.program import Program
from ics.errors import UserError
from tests.cli.test_arena import MATE_IN_ONE, read_games
from tests.cluster.processes import PATIENCE
from tests.drivers import engines
from tests.waiting import until

# An engine starts in its worker's folder, says there that it is thinking, and waits to be let go.
WAITS_THEN_MATES = """
open("thinking", "w").close()
while not os.path.exists("go"):
    time.sleep(0.01)
return "a1a8"
"""


@pytest.fixture
async def arena(cluster, tmp_path):
    """Starts a match on the cluster, in which White mates at once when its worker is let go."""
    started = []

    async def arena(*arguments):
        (tmp_path / "mate.epd").write_text(MATE_IN_ONE)
        await cluster.listening()
        command = [sys.executable, "-m", "ics", "arena", *arguments, "--cluster", cluster.address]
        options = ["--openings=mate.epd", "--in-order", "--clock=600", "--pgn=games.pgn"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        started.append(
            await asyncio.create_subprocess_exec(*command, *options, cwd=tmp_path, **pipes)
        )
        return started[-1]

    yield arena
    for process in started:
        if process.returncode is None:
            process.kill()
            await process.communicate()


async def outcome(process):
    output, _ = await asyncio.wait_for(process.communicate(), PATIENCE)
    return process.returncode, output.decode()


def waiting_players(folder):
    return [engines.python_file(folder, WAITS_THEN_MATES, name) for name in ("one", "two")]


async def test_the_game_of_a_lost_worker_is_played_again_and_counted_once(cluster, arena, tmp_path):
    cluster.start_scheduler()
    doomed, survivor = cluster.start_worker(), cluster.start_worker()
    match = await arena(*waiting_players(tmp_path), "--games=4")
    await until(lambda: all((each.folder / "thinking").exists() for each in (doomed, survivor)))
    for engine in doomed.children():  # as at a shutdown, the engines go first
        engine.kill()
    await until(lambda: not doomed.children())  # so the worker has seen them fail
    doomed.kill()
    (survivor.folder / "go").touch()

    status, output = await outcome(match)
    assert status == 0 and output.count("starts again") == 1, output
    assert "one vs two: +2 =0 -2" in output and "forfeits" not in output
    games = read_games(tmp_path / "games.pgn")
    assert sorted(game.headers["Round"] for game in games) == ["1", "2", "3", "4"]
    assert all(game.end().board().is_checkmate() for game in games)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send this signal")
async def test_an_interrupted_or_refused_match_leaves_no_engine_on_a_worker(
    cluster, arena, tmp_path
):
    cluster.start_scheduler()
    worker = cluster.start_worker()
    match = await arena(*waiting_players(tmp_path))
    await until((worker.folder / "thinking").exists)
    playing = worker.children()
    match.send_signal(signal.SIGINT)
    status, output = await outcome(match)
    assert status == 130 and "Traceback" not in output, output
    assert len(playing) >= 2 and not psutil.wait_procs(playing, timeout=20)[1]

    broken = engines.python_file(tmp_path, name="broken", top="import not_on_the_worker")
    status, output = await outcome(await arena(engines.python_file(tmp_path), broken))
    assert status == 1 and "No module named 'not_on_the_worker'" in output
    assert output.endswith("chess-ics: cluster: every worker was refused\n")
    await until(lambda: not worker.children())


def test_a_scheduler_that_is_not_there_is_one_line(cluster, capsys):
    assert main(["arena", "level:1", "level:2", "--seed=1", "--cluster", cluster.address]) == 1
    assert capsys.readouterr().err == (
        f"chess-ics: cluster: cannot reach the scheduler {cluster.address}: nothing answers there\n"
    )


def test_a_python_file_travels_unless_the_worker_has_the_same(tmp_path):
    path = Path(engines.python_file(tmp_path))
    source, packed = path.read_bytes(), PackedProgram.pack(Program.parse(str(path)))
    assert packed.unpack(tmp_path).command[-1] == str(path)
    path.write_text("another version")
    copy = Path(packed.unpack(tmp_path).command[-1])
    assert (copy.name, copy.read_bytes()) == (path.name, source)


@pytest.mark.skipif(sys.platform == "win32", reason="a script is not a program there")
def test_a_name_is_looked_up_on_the_workers_path_but_a_path_is_not(tmp_path, monkeypatch):
    for folder in ("ours", "theirs", "new"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "fish").touch(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "ours"))
    by_name, by_path = (PackedProgram.pack(Program.parse(p)) for p in ("fish -x", "new/fish"))
    monkeypatch.setenv("PATH", str(tmp_path / "theirs"))
    assert by_name.unpack(tmp_path).command == (str(tmp_path / "theirs" / "fish"), "-x")
    (tmp_path / "new" / "fish").unlink()
    with pytest.raises(UserError, match=r"it does not have the engine .*new/fish"):
        by_path.unpack(tmp_path)
