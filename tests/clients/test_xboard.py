import re

import pytest

from tests.clients.desktop import play_against_a_program
from tests.clients.games import each_game_for_zippy, each_kind_of_game, finish
from tests.harness import FOOLS_MATE
from tests.telnet.hostile import say_hostile_things
from tests.tournaments.playing import PAUSE, start, wait
from tests.waiting import until


def moves_of(pgn):
    return re.sub(r"\[.*?\]|\{.*?\}|\d+\.+", " ", pgn).split()[:-1]


@pytest.mark.parametrize("timeseal", [False, True], ids=["plain", "timeseal"])
async def test_zippy_plays_a_pool_game_to_its_end_and_enters_again(server, desktop, timeseal):
    options = {"logon": ["set style 12", "211"], "timeseal": timeseal}
    await desktop.zippy(server, "Zip", FOOLS_MATE, "-zippyGameEnd", "211", **options)
    ann, zip_ = await server.login("Ann"), server.hall.presence.get("Zip")
    assert zip_.timeseal == (2 if timeseal else 0)

    colors = set()
    for _ in range(2):
        await until(lambda: zip_ in server.hall.pool.entries)
        await ann.ask("211")
        await server.advance(server.settings.pool.wave_seconds)
        while not server.hall.games.live:  # a rematch waits a little for someone new
            await server.advance(1)
        white = "(Ann vs. Zip)" in await ann.expect(r"Creating rated blitz match")
        await play_against_a_program(ann, FOOLS_MATE, white=white)
        await ann.expect(r"checkmated\} 0-1\n\r211 rating adjustment")
        colors.add(white)
    assert colors == {True, False}


async def test_zippy_plays_a_tournament_game_from_a_book(server, desktop):
    moves = "Nf3 Nc6 Bb5 a6"
    await desktop.zippy(server, "Zip", moves)
    ann, _ = await server.login("Ann"), await start(server, "roundrobin in 1 Ann Zip")
    book = ["rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2"]
    await server.running.services.director.runs[1].amend(lambda _: {"book": book})
    await wait(server, 61 + PAUSE)
    await ann.expect("Creating rated blitz match")
    await play_against_a_program(ann, moves, white=True)
    await finish(server, ann)
    assert moves_of(await desktop.saved_game()) == moves.split()


@each_game_for_zippy
async def test_zippy_accepts_a_challenge_and_plays(server, desktop, sample):
    await desktop.zippy(server, "Zip", sample.moves)
    ann = await server.login("Ann")
    ann.send(f"match Zip white {sample.terms}")
    await ann.expect(f"Creating (un)?rated {sample.wire_name} match")
    await play_against_a_program(ann, sample.moves, white=True)
    await finish(server, ann)
    assert moves_of(await desktop.saved_game()) == sample.moves.split()


@each_kind_of_game
async def test_xboard_joins_a_game_as_an_observer(server, desktop, sample):
    xboard, (first, *rest) = await desktop.xboard(server, "Cyd"), sample.moves.split()
    ann, bob = await server.start_game(terms=sample.terms, moves=first)
    xboard.send("observe 1")
    console = await xboard.expect("Movelist for game 1")
    await server.play(bob, ann, " ".join(rest))
    await finish(server, ann)
    console += await xboard.expect("Removing game 1")
    assert "xboard: " not in console  # as it begins each complaint
    assert moves_of(await desktop.saved_game()) == sample.moves.split()


async def test_zippy_logs_in_to_a_game_that_was_waiting_for_it(server, desktop):
    ann, zip_ = await server.start_game("Ann", "Zip", moves="f3 e5 g4")
    await server.drop(zip_)
    await desktop.zippy(server, "Zip", FOOLS_MATE)
    await ann.expect(r"Ann checkmated\} 0-1")
    assert moves_of(await desktop.saved_game()) == FOOLS_MATE.split()


async def test_zippy_obeys_nothing_that_another_player_wrote(server, desktop):
    zippy = await desktop.zippy(server, "Zip", FOOLS_MATE, logon=["+channel 50"])
    sent_at_login = len(desktop.sent_by_xboard())
    boss = await server.login("Boss", admin=True)
    readings = await say_hostile_things(boss, "Zip")
    zippy.send(*readings, "date")
    await zippy.expect("Server time")

    await boss.ask("match Zip 1 0 black")  # so that XBoard is known to have read it all
    await boss.expect(r"\) f3 ")
    sent = [line for line in desktop.sent_by_xboard()[sent_at_login:] if "$" in line]
    assert [re.search(r"\$\w+", line)[0] for line in sent] == ["$accept"]
