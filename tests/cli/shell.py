"""Runs a subcommand against a test server's data, as from a shell beside it."""

import asyncio
import io
from unittest import mock

from ics.cli.main import main


async def shell(server, capsys, *arguments, stdin=b""):
    """Its exit status, and what it printed to standard output and standard error."""
    with mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin))):
        status = await asyncio.to_thread(main, [*arguments, *server.shell_options()])
    return status, *capsys.readouterr()
