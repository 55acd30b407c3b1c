import re

import pytest

from ics.commands.guides import GUIDES
from ics.commands.registry import COMMANDS
from tests.telnet.hostile import HOSTILE, say_hostile_things
from tests.telnet.sealed import Version1

MARKERS = re.compile(
    rb"<12>|<b1>|\{Game|Challenge:|Creating:|ics%|\[G\]|Removing game \d+ from observation list"
)
CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u202e]")
CLIENTS = {"terminal": ["style 1"], "program": ["set interface xboard", "style 12"]}


def check_harmless(wire):
    for line in wire.split(b"\n\r"):
        line = re.sub(rb"^(fics% )+", b"", line)
        assert not MARKERS.search(line)
        assert not CONTROLS.search(line.decode())
        assert not line.startswith((b"<", b"{"))
        assert len(line) < 500
        for code in re.findall(rb"&#x([0-9a-f]+);", line):
            assert chr(int(code, 16)).isprintable()


@pytest.mark.parametrize("setup", CLIENTS.values(), ids=CLIENTS)
async def test_no_text_can_pose_as_the_server(server, setup):
    ann = await server.login("Ann", "+channel 50", *setup)
    readings = await say_hostile_things(await server.login("Boss", admin=True), "Ann")
    wire = await ann.ask_bytes(*readings)
    check_harmless(wire)
    for prefix in [
        *(b"Boss(*) tells you: ", b"Boss(*)(50): ", b"Boss(*) shouts: ", b"Boss(*) c-shouts: "),
        *(b"--> Boss(*) ", b"from Boss(*): ", b"UTC 2026: ", b"Dec 25) ", b"\r 1: "),
    ]:
        assert prefix + b"< 12> rnbqkbnr" in wire
    assert wire.isascii() == (setup == CLIENTS["program"])


@pytest.mark.parametrize("way", ["say", "kibitz", "whisper"])
async def test_nor_can_talk_at_a_table(server, way):
    ann, bob = await server.start_game()
    cyd = await server.login("Cyd", "observe 1")
    await ann.ask(*(f"{way} {text}" for text in HOSTILE))
    wire = await (bob if way == "say" else cyd).ask_bytes()
    check_harmless(wire)
    assert wire.count(b"s: ") >= len(HOSTILE)


async def test_nor_can_a_players_own_aliases_and_mistakes(server):
    ann = await server.login("Ann")
    for text in HOSTILE:
        lines = f"alias x {text}", "alias", "x", f"finger {text}", f"date {text}", f"help {text}"
        wire = await ann.ask_bytes(*lines)
        assert b"x -> " in wire
        assert not MARKERS.search(wire.replace(b"fics% ", b""))
        assert not CONTROLS.search(wire.replace(b"\n\r", b"\n").decode())


async def test_a_handle_cannot_supply_the_start_of_a_marker(server):
    ann, liar = await server.login("Ann"), await server.login("Removing")
    await liar.ask("it game 7 from observation list.")
    wire = await ann.ask_bytes()
    assert b"--> Removing game 7" in wire
    check_harmless(wire)


async def test_a_label_gives_a_program_no_words_to_match(server):
    await server.login("Bob", "set busy Bob would like to abort; Illegal move")
    terminal, program = await server.login("Ann", "style 1"), await server.login("Cyd")
    assert "Busy: Bob would like to abort; Illegal move\n" in await terminal.ask("finger Bob")
    assert "Busy: Bob_would_like_to_abort__Illegal_move\n" in await program.ask("finger Bob")


async def test_chat_bytes(server):
    ann, terminal = await server.login("Ann"), await server.login("Bob")
    named = await server.login("Cyd", "set interface xboard")
    sealed = await server.login("Dee", kind=Version1)
    ann.writer.write("shout schön ♞\n".encode() + b"shout caf\xe9\n")
    await ann.heard()
    assert re.findall("shouts: (.*)", await terminal.heard()) == ["schön ♞", "café"]
    for client in named, sealed:
        heard = re.findall("shouts: (.*)", await client.heard())
        assert heard == ["sch&#xf6;n &#x265e;", "caf&#xe9;"]
    await sealed.ask("tell Bob sch&#xf6;n")
    assert "Dee tells you: schön\n" in await terminal.heard()


async def test_a_long_text_goes_on_behind_its_prefix_with_nothing_lost(server):
    ann, bob = await server.login("Ann"), await server.login("Bob", "set interface xboard")
    await ann.ask("tell Bob " + "♞" * 400)
    assert "".join(re.findall("Ann tells you: (.*)", await bob.heard())) == "&#x265e;" * 400


async def test_help_has_nothing_that_a_client_would_act_on(server):
    boss = await server.login("Boss", admin=True)
    wire = await boss.ask_bytes("help", *(f"help {topic}" for topic in [*COMMANDS, *GUIDES]))
    check_harmless(wire)
    assert wire.count(b"Usage: ") >= len(COMMANDS) - len(GUIDES)
    assert not re.search(b"Illegal move|Black Strength :|would like to ab|offers you a draw", wire)
