"""Each guard, against a small program that tries it and a canary or listener of the test's own."""

import os
import re
import socket
from pathlib import Path

import pytest

from ics.errors import UserError
from ics.hosting import jobs, sandbox
from ics.hosting.archive import read_submission, to_zip
from ics.hosting.sandbox import Quota
from tests.hosting.conftest import python_engine

pytestmark = pytest.mark.usefixtures("confinement")
QUOTA = Quota(memory_mb=128, disk_mb=5)


async def checked(body, top=""):
    files = read_submission("mine.py", python_engine(body, top)).files
    return await jobs.build(to_zip(files), QUOTA, 60)


async def built(command, seconds=60):
    manifest = f"build = '''{command}'''\nrun = 'python -P -m ics.client mine.py'".encode()
    source = to_zip({"engine.toml": manifest, "mine.py": python_engine()})
    return await jobs.build(source, QUOTA, seconds)


async def test_an_engine_and_its_build_see_nothing_of_the_host(tmp_path, monkeypatch):
    monkeypatch.setenv("CHESS_ICS_PASSWORD", "canary")
    (canary := tmp_path / "canary").write_text("canary")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        look = (
            f"import os, socket; print('saw', os.path.exists('{canary}'), os.listdir('/tmp'),"
            f" socket.socket().connect_ex(('127.0.0.1', {listener.getsockname()[1]})) == 0,"
            " 'canary' in str(os.environ), os.path.exists('/usr/games/stockfish'),"
            f" os.path.exists('/proc/{os.getpid()}'), len(os.sched_getaffinity(0)))"
        )
        for result in (await checked("pass", look), await built(f'python -c "{look}" ')):
            assert "saw False ['engine'] False False False False 1" in result.log and result.built
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("x = b'x' * 200_000_000; time.sleep(5)", "limit of 128 MB of memory"),
        (
            "import mmap; m = mmap.mmap(-1, 200_000_000); m[::4096] = b'x' * 48829; time.sleep(5)",
            "limit of 128 MB of memory",
        ),
        (
            "for _ in range(80):\n    if not os.fork(): time.sleep(5); os._exit(0)\ntime.sleep(5)",
            "limit of (128 MB of memory|64 processes)",
        ),
        (
            "os.system('for n in $(seq 80); do sleep 5 & done; wait')",
            "limit of 64 processes and threads",
        ),
        ("open('big', 'wb').write(bytes(8_000_000)); time.sleep(5)", "limit of 5 MB of disk"),
        ("[open(str(n), 'w').close() for n in range(11_000)]; time.sleep(5)", "10000 files"),
        ("[print('x' * 10_000) for _ in range(3000)]; time.sleep(5)", "limit of 20 MB of output"),
        ("os.sched_setaffinity(0, range(64))", "PermissionError"),
        ("os.memfd_create('unseen')", "PermissionError"),
        ("open('/dev/shm/x', 'w')", "Read-only file system"),
        ("import engine", "No module named 'engine'"),
    ],
)
async def test_passing_a_limit_ends_the_engine_and_says_which(body, words):
    result = await checked(body)
    assert result.built is None and len(result.log) < 17_000
    assert re.search(words, result.log), result.log[-2000:]


@pytest.mark.parametrize(
    ("command", "seconds", "words"),
    [
        ("echo oops; false", 60, "oops\nFailed: the build exited with status 1"),
        ("sleep 30", 0.3, "limit of 0.3 seconds"),
        ("head -c 8000000 /dev/zero > big; sleep 5", 60, "limit of 5 MB of disk"),
    ],
)
async def test_a_build_fails_with_its_cause(command, seconds, words):
    result = await built(command, seconds)
    assert result.built is None and words in result.log


async def test_the_self_test_passes_here(tmp_path):
    (tmp_path / "server.log").touch()
    assert await jobs.check_confinement(tmp_path) is None


@pytest.mark.parametrize(
    ("hole", "cause"),
    [
        ("network", "could reach the network"),
        ("files", "could see /hosted-data"),
        ("cores", "could move to other cores"),
        ("watch", "could hold 100 MB"),
    ],
)
async def test_the_self_test_finds_a_guard_that_is_missing(hole, cause, tmp_path, monkeypatch):
    mounts, data = sandbox._system_mounts, tmp_path
    if hole == "network":
        monkeypatch.setattr(sandbox, "_system_mounts", lambda: [*mounts(), "--share-net"])
    elif hole == "files":
        data = Path("/hosted-data")
        shown = ["--ro-bind", "/etc/passwd", str(data / "server.log")]
        monkeypatch.setattr(sandbox, "_system_mounts", lambda: [*mounts(), *shown])
    elif hole == "cores":
        monkeypatch.setattr(sandbox, "FORBIDDEN_CALLS", ())
    else:
        monkeypatch.setattr(sandbox.Sandbox, "excess", lambda self: None)
    with pytest.raises(UserError, match=cause):
        await jobs.check_confinement(data)
