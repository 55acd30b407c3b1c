import json

import pytest

from tests.cli.shell import shell
from tests.store.postgres import on_both


async def can_log_in(server, name, password):
    client = await server.connect()
    client.send(name, password)
    return "Starting" in await client.expect("Invalid password|Starting FICS")


@on_both
async def test_accounts_are_added_and_changed_while_the_server_runs(server, capsys):
    added = await shell(
        server, capsys, "user", "add", "Ann", "--admin", "--password-stdin", stdin=b"first one\r\n"
    )
    assert added[0] == 0 and await can_log_in(server, "ann", "first one")

    await shell(server, capsys, "user", "password", "ANN", "--password-stdin", stdin=b"secret")
    await shell(server, capsys, "user", "set", "Ann", "--no-admin", "--computer")
    assert not await can_log_in(server, "Ann", "first one")
    assert "Finger of Ann(C):" in await (await server.login("Ann")).ask("finger")

    _, printed, _ = await shell(server, capsys, "user", "list", "--format", "json")
    (row,) = json.loads(printed)
    assert (row["handle"], row["admin"], row["computer"]) == ("Ann", False, True)
    assert "argon2" not in printed


@pytest.mark.parametrize(
    ("arguments", "stdin", "complaint"),
    [
        ("add ann --password-stdin", b"secret", "Ann is already registered."),
        ("add jdoe2 --password-stdin", b"secret", "A handle is 3 to 17 letters"),
        ("add jsbach --password-stdin", b"secret", "the name of a house bot"),
        ("add Bob --password-stdin", b"", "A password has 4 to 128 characters."),
        ("add Bob", b"secret", "use --password-stdin"),
        ("password Anne --password-stdin", b"secret", 'Did you mean "Ann"?'),
        ("set Ann", b"", "give a flag, such as --admin"),
    ],
)
async def test_a_mistake_is_one_line_and_changes_nothing(
    server, capsys, arguments, stdin, complaint
):
    await server.register("Ann")
    status, printed, error = await shell(server, capsys, "user", *arguments.split(), stdin=stdin)
    assert (status, printed) == (1, "") and complaint in error and error.count("\n") == 1
    assert await server.store.accounts.handles() == ["Ann"]
