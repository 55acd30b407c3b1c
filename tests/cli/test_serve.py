"""The real command in a process of its own, with the real engine and the real clock."""

import asyncio
import contextlib
import errno
import os
import re
import signal
import socket
import struct
import subprocess
import sys
from pathlib import Path
from unittest import mock

import chess
import pytest

from ics.app.ports import opening
from ics.errors import UserError
from tests.harness import Client, boards

ROOT = Path(__file__).parents[2]
CACHES = (".pyc", ".nbi", ".nbc")
COMMAND = [sys.executable, "-m", "ics"]


@contextlib.asynccontextmanager
async def serving(folder, *, until_ready=True, **options):
    (folder / "config.toml").write_text("[pool]\nhouse_games = 0")
    arguments = ["serve", "--port", "0", "--data", "data"]
    process = await asyncio.create_subprocess_exec(
        *COMMAND, *arguments, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
    )
    try:
        await process.stderr.readuntil(b"listening on 127.0.0.1 port ")  # a stall may come first
        process.port = int(re.match(rb"\d+", await process.stderr.readline())[0])
        if until_ready:
            process.ready = (await process.stdout.readline()).decode()
            assert "ready" in process.ready, await process.stderr.read()
        yield process
    finally:
        if process.returncode is None:
            process.terminate()
        await process.communicate()


async def connect(process, *lines):
    client = Client(*await asyncio.open_connection("127.0.0.1", process.port))
    client.greeting = await client.ask(*lines, "style 12")
    return client


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these signals")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
async def test_a_game_against_a_bach_survives_a_stop_by_signal(tmp_path, stop):
    async with serving(tmp_path) as process:
        ann = await connect(process, "guest", "", "register Ann hunter2")
        ann.send("match BachChoy white", "e4")
        reply = boards(await ann.expect(r"<12> .* W .* Ann BachChoy 1 .* 2 \S/.*\n"))[-1][29]
        assert chess.Board("rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b - - 0 1").parse_san(
            reply
        )
        process.send_signal(stop)
        assert "Game adjourned by server shutdown" in await ann.until_closed()
        assert await process.wait() == 0
        assert b"Traceback" not in await process.stderr.read()
    log = (tmp_path / "data" / "server.log").read_text()
    assert "Ann logged in from 127.0.0.1" in log and "game 1 (Ann vs. BachChoy" in log
    assert "hunter2" not in log
    async with serving(tmp_path) as process:
        ann = await connect(process, "Ann", "hunter2")
        assert boards(ann.greeting)[-1][29] == reply


def reset_at_once(port):
    linger = struct.pack("HH" if os.name == "nt" else "ii", 1, 0)
    for _ in range(50):
        with socket.create_connection(("127.0.0.1", port)) as client:
            client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)


async def test_clients_that_reset_before_they_are_accepted_close_neither_port(tmp_path):
    async with serving(tmp_path) as process:
        web_port = int(re.search(r"http://localhost:(\d+)", process.ready)[1])
        reset_at_once(process.port)
        reset_at_once(web_port)
        assert "Starting FICS session" in (await connect(process, "guest", "")).greeting
        browser = Client(*await asyncio.open_connection("127.0.0.1", web_port))
        browser.send("GET /healthz HTTP/1.0\r", "\r")
        assert "200 OK" in await browser.until_closed()
    assert "Traceback" not in (tmp_path / "data" / "server.log").read_text()


def refusal(folder, *arguments):
    done = subprocess.run(
        [*COMMAND, "serve", *arguments], cwd=folder, capture_output=True, text=True
    )
    assert done.returncode and done.stdout == ""
    (line,) = done.stderr.splitlines()
    return line


def test_a_busy_port_is_one_clear_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        line = refusal(tmp_path, "--port", port, "--data", "data")
    assert f"port {port}: another program is using that port" in line


@pytest.mark.parametrize(
    ("platform", "number", "ending"),
    [
        ("darwin", errno.EADDRINUSE, "--port, or turn off AirPlay Receiver in System Settings"),
        ("linux", errno.EADDRINUSE, "using that port; choose another with --port"),
        ("win32", errno.EACCES, "the system reserves that port; choose another with --port"),
        ("win32", errno.EADDRNOTAVAIL, "this machine has no such address"),
    ],
)
def test_each_systems_refusal_of_a_port_is_explained(platform, number, ending):
    with (
        pytest.raises(UserError, match=f"{ending}$"),
        mock.patch("ics.app.ports.sys", platform=platform),
        opening("127.0.0.1", 5000, "--port"),
    ):
        raise OSError(number, "error while attempting to bind")


def test_an_unusable_data_folder_is_one_clear_line(tmp_path):
    (tmp_path / "file").touch()
    assert "cannot use the data folder" in refusal(tmp_path, "--port", "0", "--data", "file/data")


def test_a_wrong_setting_is_one_clear_line(tmp_path):
    (tmp_path / "config.toml").write_text("[pool]\nhouse_gmes = 0")
    assert "there is no setting pool.house_gmes" in refusal(tmp_path, "--data", "data")


async def test_the_wheel_runs_outside_the_checkout(tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([*pip, "wheel", *offline, "--wheel-dir", tmp_path, ROOT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    install = ["install", *offline, "--no-compile", "--target", tmp_path / "site", wheel]
    subprocess.run([*pip, *install], check=True)
    options = {"env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    where = "from ics.config import shipped; print(shipped('migrations'), shipped('config.toml'))"
    found = subprocess.check_output(
        [sys.executable, "-c", where], cwd=tmp_path, text=True, **options
    )
    assert found.count(str(tmp_path / "site" / "ics")) == 2
    sources = {
        path.relative_to(ROOT)
        for package in ("ics", "engine")
        for path in (ROOT / package).rglob("*.*")
    }
    assert all((tmp_path / "site" / path).exists() for path in sources if path.suffix not in CACHES)
    # In a new place the engine compiles anew, and a login need not wait for that.
    async with serving(tmp_path, until_ready=False, **options) as process:
        ann = await connect(process, "guest", "", "register Ann hunter2")
        assert "Starting FICS session as Ann" in ann.greeting
