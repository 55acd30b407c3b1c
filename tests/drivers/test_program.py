"""Naming an engine, running it, and leaving nothing of it behind."""

import asyncio
import contextlib
import sys
from pathlib import Path

import chess
import psutil
import pytest

from ics.drivers.dialogue import logging_dialogue
from ics.drivers.driver import Driver
from ics.drivers.failures import Crashed, Hung
from ics.drivers.program import Program, split_command
from ics.errors import UserError
from tests.drivers import engines
from tests.drivers.test_driver import BLITZ, PATIENCE, ask, is_running


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r'lc0 --weights="C:\My Nets\a.pb" -v', ["lc0", r"--weights=C:\My Nets\a.pb", "-v"]),
        (r'"C:\Program Files\e.exe" "D:\a b\" ""', [r"C:\Program Files\e.exe", "D:\\a b\\", ""]),
        (r"C:\O'Brien\e#1.exe ~", [r"C:\O'Brien\e#1.exe", "~"]),
    ],
)
def test_a_command_on_windows(text, words):
    assert split_command(text, windows=True) == words


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("Mine.java", "the command 'java Mine.java'"),
        ("my bot.jar", """the command 'java -jar "my bot.jar"'"""),
        ("mine.cpp", "compile it"),
        ("mine.py", "use --python"),
    ],
)
def test_source_in_place_of_a_program_gets_a_hint(name, hint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text("// mine")
    Path(name).chmod(0o755)
    with pytest.raises(UserError, match=hint):
        Program.from_command(name)


def wrapper(folder, command):
    """A script of this system that runs the command, and stays its parent."""
    script = folder / ("run.bat" if sys.platform == "win32" else "run.sh")
    script.write_text(f"@{command}\n" if script.suffix == ".bat" else f"#!/bin/sh\n{command}\nexit")
    script.chmod(0o755)
    return script


async def test_an_engine_is_found_and_run_in_its_directory(tmp_path):
    (tmp_path / "weights").write_text("bestmove d2d4")
    said = {"uci": b"uciok", "isready": b"readyok"}
    top = "os.write(2, open('weights', 'rb').read() + b'\\n')"
    script, printed = wrapper(tmp_path, engines.scripted(tmp_path, said, top=top)), []
    async with Driver(Program.parse(f"{script.name} -x", tmp_path), printed.append) as driver:
        await driver.new_game()
    assert "bestmove d2d4" in printed
    engines.python_file(tmp_path, "return open('weights').read().split()[1]")
    async with Driver(Program.parse("mine.py", tmp_path)) as driver:
        assert (await driver.think(chess.Board(), BLITZ, PATIENCE)).move.uci() == "d2d4"


@pytest.mark.parametrize(("go", "failure", "patience"), [(b"", Hung, 0.01), (1, Crashed, PATIENCE)])
async def test_all_that_a_wrapper_started_ends_with_it(go, failure, patience, tmp_path):
    helper = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
    top = (
        f"import subprocess as s; helper = s.Popen({helper!r}, start_new_session=True,"
        " stdin=s.DEVNULL, stdout=s.DEVNULL, stderr=s.DEVNULL);"
        " open('pids', 'w').write(f'{os.getpid()} {helper.pid}')"
    )
    said = {"uci": b"uciok", "isready": b"readyok", "go": go}
    script = wrapper(tmp_path, engines.scripted(tmp_path, said, top=top))
    async with Driver(Program.parse(script.name, tmp_path)) as driver:
        await driver.new_game()
        family = [psutil.Process(int(pid)) for pid in (tmp_path / "pids").read_text().split()]
        try:
            with pytest.raises(failure):
                await driver.think(chess.Board(), BLITZ, patience)
            async with asyncio.timeout(PATIENCE):
                while any(is_running(process.pid) for process in family):
                    await asyncio.sleep(0.01)
        finally:
            for process in family:
                with contextlib.suppress(psutil.Error):
                    process.kill()


async def test_the_dialogue_is_logged_on_request(tmp_path):
    engine, log = engines.python_file(tmp_path, "print('hmm'); return 'e4'"), tmp_path / "e.log"
    with logging_dialogue(log):
        await ask(engine)
    await ask(engine)
    lines = [line.partition("] ")[2] for line in log.read_text().splitlines()]
    assert lines.count("> uci") == 1
    assert {"< bestmove e4", "! hmm", "exited with status 0"} <= set(lines)
