import io
import re

import chess.pgn
import pytest

from tests.harness import FOOLS_MATE, last_board


@pytest.fixture
async def ann(server):
    """She has lost to Bob in two moves, and then beaten him by resignation."""
    ann, bob = await server.start_game(moves=FOOLS_MATE)
    await server.start_game(ann, bob, moves="e4 e5 Nf3")
    await bob.ask("resign"), await ann.heard()
    return ann


async def test_history_shows_the_last_twenty_under_numbers_that_never_shift(server, ann):
    bob = await server.login("Bob")
    for _ in range(20):
        await server.start_game(ann, bob, "unrated")
        await ann.ask("resign")
    assert re.findall(r"^ ?(\d+): ", await ann.ask("history"), re.M) == [
        str(n) for n in range(3, 23)
    ]
    assert "Qh4#" in await bob.ask("smoves ann 1")


async def test_a_guest_has_a_history_until_they_leave(server):
    foo, _ = await server.start_game(await server.guest("Foo"), "Bob", moves=FOOLS_MATE)
    assert " 1: -    0 W    0 Bob " in await foo.ask("history")
    assert "Qh4#" in await foo.ask("smoves 1")
    await server.drop(foo)
    assert "Foo has no history games." in await (await server.guest("Foo")).ask("history")


@pytest.mark.parametrize("typed", ["smoves Ann 1", "smoves 1", "smoves bo -2", "smoves -2"])
async def test_smoves(ann, typed):
    assert await ann.ask(typed) == (
        "Ann (1500) vs. Bob (1500) --- Fri Dec 25, 05:10 UTC 2026\n"
        "Rated blitz match, initial time: 3 minutes, increment: 2 seconds.\n\n"
        "Move  Ann                     Bob\n"
        "----  ---------------------   ---------------------\n"
        "  1.  f3      (0:00.000)      e5      (0:00.000)\n"
        "  2.  g4      (0:00.000)      Qh4#    (0:00.000)\n"
        "      {White checkmated} 0-1\nfics% "
    )


async def test_a_game_that_is_not_there_is_named(ann):
    assert "Ann has no history game 3. The latest is number 2." in await ann.ask("smoves Ann 3")
    assert "Ann has no history game -3." in await ann.ask("smoves -3")
    assert "Ann has no journal entry %05." in await ann.ask("smoves %5")
    assert "no stored game between Ann and Bob" in await ann.ask("smoves Ann Bob")
    assert 'matching the name Bobb. Did you mean "Bob"?' in await ann.ask("history Bobb")


async def test_oldmoves_shows_the_last_game_of_someone_who_has_left(server, ann):
    await server.restart()
    assert "{Black resigns} 1-0" in await (await server.guest()).ask("oldmoves an")


async def test_the_journal_keeps_games_by_slot(server, ann):
    assert "saved in your journal as %01." in await ann.ask("jsave")
    assert "saved in your journal as %07." in await ann.ask("jsave %7 Bob 1")
    await server.restart()
    ann = await server.login("Ann")
    assert (await ann.ask("journal")).splitlines()[2:4] == [
        "%01: Ann           1338    Bob           1662    [ br  3   2] C40 Res 1-0",
        "%07: Ann           1500    Bob           1500    [ br  3   2] A00 Mat 0-1",
    ]
    assert "Qh4#" in await ann.ask("smoves Ann %07")
    assert "%07" not in (await ann.ask("jkill %07", "journal")).partition("Journal for")[2]


@pytest.mark.parametrize("terms", ["", "chess960 start 518", "suicide", "antichess960 start 518"])
async def test_pgn_reads_back_with_its_variant_and_clocks(server, terms):
    ann, _ = await server.start_game(terms=terms, moves="e3 e6")
    await server.advance(4.5)
    await ann.ask("Nf3", "resign")
    game = chess.pgn.read_game(io.StringIO((await ann.ask("pgn")).removesuffix("fics% ")))
    assert game.errors == []
    assert (game.headers["White"], game.headers["Result"]) == ("Ann", "0-1")
    last = game.end()
    assert (last.san(), last.clock(), last.emt()) == ("Nf3", 177.5, 4.5)
    expected = {"": None, "chess960": "Chess960", "suicide": "Suicide", "antichess960": "Antichess"}
    assert game.headers.get("Variant") == expected[terms.partition(" ")[0]]


async def test_pstat_counts_by_colour(ann):
    assert re.findall(r"(White|Black|Total) +(\d) +(\d) +(\d)", await ann.ask("pstat bob ann")) == [
        ("White", "0", "0", "0"),
        ("Black", "1", "1", "0"),
        ("Total", "1", "1", "0"),
    ]


async def test_examine_steps_with_enter_and_stops_at_the_ends(ann):
    start = last_board(await ann.ask("examine Ann 1"))
    assert (start[19], start[29]) == ("2", "none")
    assert "You're at the beginning of the game." in await ann.ask("backward")
    assert last_board(await ann.ask(""))[29] == "f3"
    heard = await ann.ask("forward 999")
    assert last_board(heard)[29] == "Qh4#" and "Game 1: Ann checkmated 0-1" in heard
    assert "You're at the end of the game." in await ann.ask("")
    assert last_board(await ann.ask("back 2"))[29] == "e5"
    assert last_board(await ann.ask("backward 999999")) == start
    assert "You are no longer examining game 1." in await ann.ask("unexamine")
    assert "You are not examining a game." in await ann.ask("forward")


async def test_a_variation_leaves_the_game_as_it_was(ann):
    await ann.ask("examine 1", "f3", "e5")
    assert "You are on the main line." in await ann.ask("revert")
    assert "Game 1: Ann moves: d5" in await ann.ask("e4", "d5")
    assert "2.  e4      (0:00.000)      d5" in await ann.ask("moves")
    assert last_board(await ann.ask("backward", "forward"))[29] == "d5"
    assert last_board(await ann.ask("revert"))[29] == "e5"
    assert last_board(await ann.ask("forward"))[29] == "g4"
    assert last_board(await ann.ask("a6", "backward", "forward"))[29] == "Qh4#"
    assert "g4" in await ann.ask("smoves 1")


async def test_a_scratch_board_can_be_watched_and_shared(server, ann):
    bob = await server.login("Bob")
    assert (await ann.ask("examine")).startswith(
        "Starting a game in examine (scratch) mode.\n\n<12>"
    )
    assert "Bob must first observe game 1." in await ann.ask("mexamine bob")
    await bob.ask("observe ann"), await ann.ask("e4")
    assert last_board(await bob.heard())[19] == "-2"
    assert "You are not playing or examining a game." in await bob.ask("e5")
    await ann.ask("mexamine bob")
    assert "Ann has made you an examiner of game 1." in await bob.ask("e5")
    assert "Game 1: Bob moves: e5" in await ann.ask("unexamine", "observe 1")
    await bob.ask("unexamine")
    assert "Game 1 (which you were observing) has no examiners." in await ann.heard()


async def test_a_scratch_board_takes_a_variant_and_a_position(ann):
    await ann.ask("examine suicide fen 8/P7/8/8/8/8/7p/8 w - - 0 1")
    assert last_board(await ann.ask("a8=K"))[1] == "K-------"


async def test_a_game_that_starts_closes_the_examination(server, ann):
    bob = await server.login("Bob")
    await ann.ask("examine"), await bob.ask("match ann")
    heard = await ann.ask("accept")
    assert heard.index("You are no longer examining game 1.") < heard.index("Creating:")
    assert "You cannot examine while you are playing" in await ann.ask("examine 1")


async def test_the_engine_gives_hints_and_lines_from_whites_side(server, ann):
    await ann.ask("examine 1", "forward 1")
    server.thinker.script, server.thinker.score = ["d5", "e5"], 62
    assert "Hint: d5 (-0.62)" in await ann.ask("hint")
    assert "Analysis at depth 1 (-0.62): 1... e5" in await ann.ask("analyze 2")
    assert (server.thinker.requests[-1].moves, server.thinker.requests[-1].seconds) == (
        ("f2f3",),
        2,
    )
    assert "1 to 10 seconds" in await ann.ask("analyze 11")
    assert "There is no legal move" in await ann.ask("forward 3", "hint")


async def test_the_engine_never_helps_with_an_unfinished_game(server):
    moves = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5"
    ann, bob = await server.start_game(moves=moves)
    assert "does not help during a game" in await ann.ask("hint")
    friend = await server.guest()
    assert "being played right now" in await friend.ask("examine", *moves.split(), "hint")
    await ann.ask("adjourn"), await bob.ask("adjourn")
    assert "yet to finish" in await ann.ask("examine Bob", "forward 99", "analyze")
    assert "yet to finish" in await ann.ask("examine", *moves.split(), "hint")
    assert "yet to finish" in await friend.ask("examine Ann Bob", "forward 99", "hint")
    assert server.thinker.requests == []
