"""A throw-away PostgreSQL on loopback. As a program, it runs a command with one at hand:

python -m tests.store.postgres pytest tests/store
"""

import contextlib
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.outside import missing

VARIABLE = "CHESS_ICS_TEST_POSTGRES"  # the URL of a role that may create databases
on_both = pytest.mark.parametrize("database_url", ["sqlite", "postgres"], indirect=True)
on_postgres = pytest.mark.parametrize("database_url", ["postgres"], indirect=True)


def programs():
    """Their folder, which Debian keeps off the PATH."""
    debians = Path("/usr/lib/postgresql").glob("*/bin/initdb") if os.name == "posix" else []
    found = shutil.which("initdb") or max(debians, default=None)
    return Path(found).parent if found else missing("PostgreSQL is not installed")


class Instance:
    def __init__(self):
        self._programs, self._password = programs(), secrets.token_hex(8)
        self._folder = Path(tempfile.mkdtemp(prefix="chess-ics-postgres-"))
        # It refuses to run as root.
        self._user = "postgres" if sys.platform != "win32" and os.geteuid() == 0 else None
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self.url = f"postgresql://chess:{self._password}@127.0.0.1:{self._port}/postgres"

    def __enter__(self):
        with contextlib.ExitStack() as undo:
            undo.callback(shutil.rmtree, self._folder)
            self._create()
            undo.callback(self._run, "pg_ctl", "stop", "--mode=immediate", check=False)
            self.start()
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *_):
        self._undo.close()

    def _create(self):
        (self._folder / "password").write_text(self._password)
        if self._user:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._user)
        self._run(
            *("initdb", "--no-sync", "--username=chess", "--pwfile=password"),
            *("--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"),
            # Danish sorts aa after z, which shows up any order that is left to the database.
            *("--locale-provider=icu", "--icu-locale=da"),
        )
        with (self._folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self._port}\n"
                "unix_socket_directories = ''\nmax_connections = 300\nfsync = off\n"
            )

    def start(self):
        self._run("pg_ctl", "start", "--log=log")

    def stop(self, mode):
        self._run("pg_ctl", "stop", f"--mode={mode}")

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "--pgdata=data", *arguments]
        done = subprocess.run(
            command, cwd=self._folder, user=self._user, capture_output=True, text=True
        )
        if check and done.returncode:
            log = self._folder / "log"
            raise RuntimeError(f"{program} failed: {done.stderr}{log.exists() and log.read_text()}")


async def query(url, statement):
    import asyncpg

    connection = await asyncpg.connect(url)
    try:
        return [tuple(row) for row in await connection.fetch(statement)]
    finally:
        await connection.close()


@contextlib.asynccontextmanager
async def new_database(options=""):
    """The URL of an empty database, which no other test or worker shares."""
    url = os.environ.get(VARIABLE) or missing(
        "no PostgreSQL is at hand; run this as: python -m tests.store.postgres pytest"
    )
    name = f"test_{secrets.token_hex(8)}"
    await query(url, f"CREATE DATABASE {name} {options}")
    try:
        yield f"{url.rpartition('/')[0]}/{name}"
    finally:
        await query(url, f"DROP DATABASE {name} WITH (FORCE)")


def main():
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that it is stopped then, too
    with Instance() as instance:
        return subprocess.call(sys.argv[1:], env=os.environ | {VARIABLE: instance.url})


if __name__ == "__main__":
    sys.exit(main())
