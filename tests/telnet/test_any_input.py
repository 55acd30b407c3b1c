"""No line raises. The fixtures fail a test on any error in the server's log."""

import random

import pytest

from ics.commands.registry import ALIASES, COMMANDS
from ics.core.terms import Terms
from tests.harness import FOOLS_MATE
from tests.telnet.hostile import HOSTILE

ENDS_THE_SESSION = {"quit", "shutdown", "register"}
WORDS = [
    *("Ann", "Bob", "Cyd", "BabyBach", "b", "ba", "guest", "Nobody", "all", "*", "t", "leave"),
    *("0", "1", "2", "-1", "50", "211", "300", "999999999", "9" * 30, "1.5", "1e9", "²", "٣"),
    *("formula", "f1", "vA", "n", "13", "bsl", "l", "done", "K@e4", "x@e1", "start", "5:00"),
    *("%01", "%0", "%", "1-0", "1-2", "9-1", "0-9999", "3+2", "/b", "/", "/2", "I", "IbslwB"),
    *("white", "rated", "u", "manual", "level", "wild", "fr", "suicide", "antichess960", "draw"),
    *("censor", "channel", "notify", "open", "style", "12", "time", "interface", "seekinfo"),
    *("fen", "fen 8/8/8/8/8/8/8/8 w - - 0 1", "fen k7/7P/8/8/8/8/8/K7 w - - 0 1", "fen /"),
    *("e4", "@", "$1", "$o", "{}", "{0", "%s", "\\", "'", '"', "(", "[", "ß", "İ", "♞", "\0"),
]
MOVES = [
    *("e4", "e5", "Nf3", "Nc6", "d2d4", "d7-d5", "O-O", "0-0-0", "oo", "a1a1", "0000", "--"),
    *("e8=K", "a7a8=", "bc3", "Kxx", "P@e4", "h9", "Nbd2+#", "exd5", "Qh4#!?", ""),
]


def odd_lines(rng, rounds):
    names = [word for word, c in (COMMANDS | ALIASES).items() if c.name not in ENDS_THE_SESSION]
    for turn in range(rounds):
        for name in rng.sample(names, len(names)):
            arguments = rng.choices(WORDS, k=turn if turn < 3 else rng.randint(1, 5))
            if rng.random() < 0.05:
                arguments.append(rng.choice(HOSTILE))
            yield " ".join([name, *arguments])
            if rng.random() < 0.2:
                yield rng.choice(MOVES)


@pytest.mark.parametrize("role", ["guest", "player", "examiner", "administrator"])
async def test_no_command_raises(house, role):
    hall = house.hall
    bob, cyd = await house.login("Bob", admin=True), await house.login("Cyd")
    if role == "guest":
        ann = await house.guest("Ann")
    else:
        ann = await house.login("Ann", admin=role == "administrator")
    await house.start_game(ann, bob, moves=FOOLS_MATE)
    await house.start_game(cyd, await house.login("Dee"), "0 0", moves="e4")
    me, opponent = hall.presence.get("Ann"), hall.presence.get("Bob")

    for line in odd_lines(random.Random(role), rounds=6):
        if role == "player" and not me.games:
            hall.games.start(me, opponent, Terms(rated=True))
        elif role != "player" and me.games:
            await ann.ask("$resign")
        if role == "examiner" and not me.examining:
            await ann.ask("$examine Bob 1")
        ann.send(line)
        if line.startswith("password"):
            ann.send("")
        assert "fault in the server" not in await ann.heard(), line
        await house.advance(0.1)
    assert hall.presence.get("Ann") is me


@pytest.mark.parametrize("opening", [[], ["guest", ""], ["guest", "", "iset block 1"]])
async def test_no_bytes_raise(server, opening):
    rng = random.Random(len(opening))
    for _ in range(10):
        client = await server.connect()
        client.send(*opening)
        client.writer.write(rng.randbytes(8000))
        client.writer.write_eof()
        assert b"Welcome" in await client.reader.read()  # with refusals of telnet options
    assert "Server time" in await (await server.guest()).ask("date")
