import logging
import re
from pathlib import Path

import pytest

from ics.app.passwords import password_matches
from ics.commands.catalog import NOT_OFFERED
from ics.commands.guides import GUIDES
from ics.commands.reference import reference
from ics.commands.registry import COMMANDS
from tests.harness import PASSWORD

# XBoard and eboard act on these wherever they stand.
MARKERS = "<12>|<b1>|{Game|Challenge:|Creating:|ics%|Removing game|Illegal move|Black Strength :"


async def test_every_command_has_help_that_fits_and_misleads_no_client(server):
    admin = await server.login("Ann", admin=True)
    index = await admin.ask("help")
    for name in [*COMMANDS, *GUIDES]:
        assert name in index
        text = (await admin.ask(f"help {name}")).removesuffix("fics% ")
        assert len(text) > 40 and "There is no help" not in text
        assert not re.search(MARKERS + "|would like to abort", text)
        assert all(len(line) <= 100 for line in text.splitlines()), text


async def test_each_absent_command_names_one_that_is_here(server):
    guest = await server.guest()
    assert set(NOT_OFFERED.values()) <= COMMANDS.keys()
    for name, nearest in NOT_OFFERED.items():
        assert f'The nearest is "{nearest}".' in await guest.ask(name), name


def test_the_command_reference_is_up_to_date():
    page = Path(__file__).parents[2] / "docs" / "players" / "commands.md"
    assert page.read_text(encoding="utf-8") == reference() + "\n"


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("fnger", 'fnger: Command not found. Did you mean "finger"?'),
        ("xyzzy", "xyzzy: Command not found. Try: help"),
        ("res", '"res" could be any of: resign, resume\n'),
        ("bugwho", 'bugwho: Command not found. FICS has "bugwho", but this server does not.'),
        ("mailmoves", 'The nearest is "pgn".'),
        ("help ptell", 'The nearest is "tell".'),
        ("help intro_basics", '"help COMMAND" explains one'),
        ("next", "There is no more."),
        ("td set height 999", "td is accepted"),
        ("td ListTourneys -j", "There has been no tournament yet."),
        ("set prompt", "prompt is accepted"),
        ("set tzone CET", "tzone is accepted"),
        ("e9", 'see "help notation"'),
        ("set bugopen 1", 'There is no variable "bugopen".'),
        ("se", '"se" could be any of: seek, set'),
        ("help obsreve", 'There is no help on "obsreve". Did you mean "observe"?'),
        ("date today", '"today" is more than date takes.\nUsage: date'),
        ("tell", "Something is missing.\nUsage: tell NAME|CHANNEL TEXT"),
        ("forward ²", "HALF_MOVES is a whole number"),
        ("set shuot 0", 'Did you mean "shout"?'),
        ("set open 2", 'open can be 0 or 1, not "2".'),
        ("style 7", 'style can be 1 or 12, not "7".'),
        ("set 11 hi", "The notes are numbered 1 to 10."),
        ("e4", "You are not playing or examining a game."),
        ("date", "Fri Dec 25, 05:10 UTC 2026"),
        ("uptime", "1 player logged in, 0 games in progress."),
        ("limits", "Seconds for a first move                     30"),
    ],
)
async def test_answers(server, typed, answer):
    assert answer in await (await server.guest()).ask(typed)


async def test_a_fault_in_a_command_is_logged_and_answered(server, monkeypatch, caplog):
    server.errors_expected = True
    ann, bob = await server.start_game()
    monkeypatch.setattr(server.store.archive, "history", None)
    assert "through a fault in the server" in await ann.ask("history")
    assert "history failed for Ann" in caplog.text
    assert "<12>" in await server.play(ann, bob, "e4 e5")


async def test_variables_lists_notes_and_aliases_persist_but_not_the_clients_own(server):
    ann = await server.login("Ann", "set interface foo", "set gin 1", "style 12")
    await server.register("Bob")
    await ann.ask(
        "set shout", "set time 9", "+noplay bob", "+channel 7", "set 1 hi", "alias d date"
    )
    await server.restart()
    ann = await server.login("Ann", "date")
    heard = await ann.ask("variables")
    assert {"shout=0", "time=9", "gin=0", "style=1"} <= set(heard.split()) and "foo" not in heard
    assert "\nBob\n" in await ann.ask("showlist noplay")
    assert "Channel 7: Ann" in await ann.ask("inchannel 7")
    assert " 1: hi" in await ann.ask("finger")
    assert "Server time" in await ann.ask("d")


async def test_aliases_take_arguments_and_cannot_loop(server):
    ann, bob = await server.start_game()
    await ann.ask("alias gg say Good game, $o! From $m", "alias tb tell bob", "alias sw tb $2 $1")
    await ann.ask("gg", "tb hello you")
    assert re.findall(": (.*)", await bob.heard()) == ["Good game, Bob! From Ann", "hello you"]
    assert "tb: Command not found." in await ann.ask("sw a b")
    await ann.ask("alias date uptime")
    assert "Server time" in await ann.ask("$date")
    assert "not a move" in await ann.ask("alias e4 resign")
    assert "Server time" in await ann.ask("unalias date", "date")


async def test_a_guest_registers_and_goes_on_as_that_player(server, caplog):
    caplog.set_level(logging.INFO)
    guest = await server.guest()
    guest.send("set 1 kept", "register Ann")
    await guest.expect_bytes(rb"\xff\xfb\x01New password: ")
    heard = await guest.ask("hunter two", "hunter two")
    assert "**** Starting FICS session as Ann ****" in heard
    assert "You are in the 211 pool" in await guest.ask("211")
    assert " 1: kept" in await guest.ask("finger")
    assert [player.name for player in server.hall.presence] == ["Ann"]
    stored = (await server.store.accounts.login("ann")).password_hash
    assert stored.startswith("$argon2id$") and await password_matches("hunter two", stored)
    assert "Ann logged in" in caplog.text and "hunter" not in caplog.text


@pytest.mark.parametrize(
    ("typed", "refusal"),
    [
        (["register"], "Choose a name"),
        (["register jdoe2 secret"], "A handle is 3 to 17 letters"),
        (["register ANN secret"], "Ann is already registered."),
        (["register bachchoy secret"], "is the name of a house bot."),
        (["register GuestABCD secret"], "kept for guests"),
        (["register Admin secret"], "is kept for the staff"),
        (["register Foo secret"], "Another guest is using the name Foo."),
        (["register Bob abc"], "A password has 4 to 128 characters."),
        (["register Bob pässword"], "ASCII"),
        (["register Bob", "secret", "sceret"], "The two passwords differ"),
    ],
)
async def test_what_cannot_be_registered(house, typed, refusal):
    await house.register("Ann")
    await house.guest("Foo")
    before = await house.store.accounts.handles()
    assert refusal in await (await house.guest()).ask(*typed)
    assert await house.store.accounts.handles() == before


async def test_registration_can_be_turned_off(unstarted):
    server = await unstarted.start(server={"registration": False})
    guest = await server.guest("Foo")
    assert "register" not in guest.greeting.partition("Things to type")[2]
    assert "made by its administrators" in await guest.ask("register Foo secret")


async def test_a_password_is_changed_only_with_the_old_one(server):
    ann = await server.login("Ann")
    assert "That is not your present password" in await ann.ask("password wrong newer")
    assert "Password changed." in await ann.ask(f"password {PASSWORD} newer")
    assert "Password changed." in await ann.ask("password", "newer", "newest", "newest")
    stored = (await server.store.accounts.login("Ann")).password_hash
    assert await password_matches("newest", stored) and not await password_matches("newer", stored)
