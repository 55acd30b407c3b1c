"""How `connect` chooses its games and its moves, against a real server."""

import asyncio
import contextlib
import random
import re
import struct

import chess
import chess.polyglot
import pytest

from ics.cli.game_choice import choose_matchmaker
from ics.cli.main import build_parser
from ics.client import matchmaking
from ics.client.book import OpeningBook
from ics.client.connection import Credentials
from ics.client.reconnecting import ReconnectingClient
from ics.client.scorebook import Scorebook
from ics.drivers.driver import Driver
from ics.drivers.program import Program
from ics.errors import UserError
from tests.drivers import engines
from tests.drivers.test_driver import board_after
from tests.harness import PASSWORD, PATIENCE
from tests.outside import program


@pytest.fixture
async def choosing(server, tmp_path):
    """Runs the client in this process, with these options. Returns a wait for what it says."""
    running = []

    async def start(words, name="Bot"):
        await server.register(name, computer=True)
        said = asyncio.Queue()
        options = ["connect", "--user", name, "--python", "", *words.split()]
        matchmaker = choose_matchmaker(build_parser("connect").parse_args(options), said.put_nowait)
        driver = Driver(Program.parse(engines.python_file(tmp_path, name=name)))
        login = Credentials("127.0.0.1", server.port, name, PASSWORD)
        book = Scorebook(tmp_path / "games.pgn", said.put_nowait)
        client = ReconnectingClient(login, driver, matchmaker, book, None, said.put_nowait)
        running.append((driver, asyncio.create_task(client.run())))

        async def says(pattern):
            async with asyncio.timeout(PATIENCE):
                while not re.search(pattern, await said.get()):
                    pass

        return says

    yield start
    for driver, work in running:
        work.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await work
        await driver.close()


async def test_challenges_are_filtered_and_the_challenger_is_told_why(server, choosing):
    says = await choosing(
        "--minutes 3-5 --increment 2- --clock 1+0 --rated --only humans --block bob"
    )
    await says("Waiting for challenges")
    ann, bob = await server.login("Ann"), await server.login("Bob")
    hal = await server.login("Hal", computer=True)
    clocks = "with a clock of 1 0, or 3-5 minutes and 2-300 seconds of increment"
    for player, terms, only in [
        (ann, "6 2", clocks),
        (ann, "3 1", clocks),
        (ann, "3 2 unrated", "rated games"),
        (ann, "3 2 suicide", "chess"),
        (hal, "3 2", "humans"),
    ]:
        player.send(f"match Bot {terms}")
        assert f"I play only {only}." in " ".join(
            (await player.expect("declines")).replace("\\ ", "").split()
        )
    bob.send("match Bot 3 2")
    assert "tells you" not in await bob.expect("Bot declines")
    for terms in ("5 2", "1 0"):
        ann.send(f"match Bot {terms}")
        await says("Starting game")
        await ann.ask("abort")
        await says("No result")


async def test_a_rating_and_a_list_of_names(server, choosing):
    says = await choosing("--allow ann,Bob --rating 1550-")
    await says("Waiting for challenges")
    ann, bob, cy = [await server.login(name) for name in ("Ann", "Bob", "Cyd")]
    ann.send("match Bot 3 2")
    await ann.expect("only players rated 1550-9999")
    for winner in (bob, cy):
        await server.start_game(ann, winner, "3 2", "f3 e5 g4 Qh4#")
        await server.settle()
    cy.send("match Bot 3 2")
    await cy.expect("Bot declines")
    bob.send("match Bot 3 2")
    await says("Starting game")


async def test_seeks_are_posted_again_after_a_game(server, choosing):
    says = await choosing("--seek --clock 5+0 --clock 1+1 --unrated --rating 1000-2000")
    await says("Seeking a game: 1 1")
    ann = await server.login("Ann")
    listing = await ann.ask("sought")
    assert re.search(r"(?s) 5 +0 unrated .*1000-2000.* 1 +1 unrated .*2 ads", listing)
    await ann.ask("play Bot")
    await says("Starting game")
    await ann.ask("resign")
    await says("Seeking a game: 1 1")
    assert "2 ads" in await ann.ask("sought")


async def test_a_seek_does_not_get_round_the_filter(server, choosing):
    await (await choosing("--seek --block Bob"))("Seeking a game")
    ann, bob = await server.login("Ann"), await server.login("Bob")
    bob.send("play Bot")
    await bob.expect("Bot declines")
    ann.send("play Bot")
    await ann.expect("Creating: ")


async def test_two_seekers_find_each_other(choosing):
    await (await choosing("--seek"))("Seeking a game")
    await (await choosing("--seek", "Other"))("Starting game")


async def test_opponents_take_turns_and_those_who_will_not_play_are_passed_over(server, choosing):
    await server.register("Away")
    ann, bob, cy = [await server.login(name) for name in ("Ann", "Bob", "Cyd")]
    says = await choosing("--match Away,Ann --match Bob --match Cyd --clock 3+2 --clock 5+0")
    for player, clock, answer in [
        (ann, "3 2", "accept"),
        (bob, "3 2", "decline"),
        (cy, "3 2", "accept"),
        (ann, "5 0", "accept"),
    ]:
        await player.expect(f"Challenge: Bot .* blitz {clock}")
        await player.ask(answer)
        if answer == "accept":
            await says("Starting game")
            await player.ask("f3", "resign")


async def test_a_challenge_without_an_answer_makes_way_for_the_next(server, choosing, monkeypatch):
    monkeypatch.setattr(matchmaking, "ANSWER_WAIT", 0)
    ann, bob = await server.login("Ann"), await server.login("Bob")
    await choosing("--match Ann,Bob")
    await ann.expect("Bot withdraws")
    await bob.expect("Challenge: Bot")


def write_book(path, lines):
    """From {moves so far: {move in UCI: weight}}."""
    entries = sorted(
        (chess.polyglot.zobrist_hash(board_after(line)), move.from_square << 6 | move.to_square, n)
        for line, weights in lines.items()
        for move, n in zip(map(chess.Move.from_uci, weights), weights.values(), strict=True)
    )
    path.write_bytes(b"".join(struct.pack(">QHHI", *entry, 0) for entry in entries))
    return path


@pytest.mark.parametrize(
    ("choice", "least", "most"), [("best", 400, 400), ("weighted", 330, 390), ("uniform", 160, 240)]
)
def test_the_choice_among_book_moves(choice, least, most, tmp_path):
    path = write_book(tmp_path / "b.bin", {"": {"e2e4": 9, "d2d4": 1, "a2a3": 0, "e2e5": 99}})
    with contextlib.closing(OpeningBook(path, 1, choice, random.Random(1))) as book:
        moves = [book.move(chess.Board()).uci() for _ in range(400)]
    assert least <= moves.count("e2e4") == 400 - moves.count("d2d4") <= most


@pytest.mark.parametrize("content", [b"", b"1. e4 e5 *", b"z" * 16 + b"a" * 16])
def test_what_is_no_book(content, tmp_path):
    (tmp_path / "b.bin").write_bytes(content)
    with pytest.raises(UserError, match="not a Polyglot book"):
        OpeningBook(tmp_path / "b.bin")


async def test_a_game_with_a_book_a_limit_and_pondering(server, connect, tmp_path):
    write_book(tmp_path / "b.bin", {"e4": {"a7a6": 1}, "e4 a6 d4": {"h7h5": 1}})
    options = [
        "--ponder",
        "--nodes",
        "2,000",
        "--book",
        "b.bin",
        "--book-moves",
        "1",
        "--log",
        "e.log",
        "--games",
        "1",
    ]
    bot = await connect("--engine", program("stockfish"), *options)
    await bot.expect("Waiting for challenges")
    ann, log = await server.login("Ann"), tmp_path / "e.log"

    async def pondered(plies):
        """The moves of the position, once it is pondered."""
        pattern = rf"moves (e2e4 a7a6(?: \w+){{{plies - 2}}})\n.* go ponder .* nodes 2000\n"
        async with asyncio.timeout(PATIENCE):
            while not (found := re.search(pattern, log.read_text())):
                await asyncio.sleep(0.01)
        return found[1].split()

    ann.send("match Bot 3 2 white")
    await ann.expect("<12> ")
    ann.send("e4")
    await ann.expect(" a6 ")
    ann.send("d4")
    moves = await pondered(5)
    assert moves[3] != "h7h5"
    ann.send(moves[-1])
    *moves, expected = await pondered(7)
    board = board_after(" ".join(moves))
    ann.send(min(move.uci() for move in board.legal_moves if move.uci() != expected))
    await pondered(9)
    ann.send("resign")
    assert await bot.status() == 0
    assert re.findall("> (ponderhit|stop)", log.read_text()) == ["ponderhit", "stop", "stop"]
    assert "The engine" not in bot.output


async def test_an_xboard_engine_ponders_and_hears_the_result(server, connect, tmp_path):
    options = ["--ponder", "--depth", "2", "--log", "e.log", "--games", "1"]
    bot = await connect("--engine", f"{program('phalanx')} -l- -b-", *options)
    await bot.expect("Waiting for challenges")
    ann = await server.login("Ann")
    ann.send("match Bot 3 2 white")
    for move in ("a3", "Ra2", "resign"):
        await ann.expect("<12> .* W .*\n")
        ann.send(move)
    assert await bot.status() == 0
    sent = "|".join(re.findall(r"\] > (.*)", (tmp_path / "e.log").read_text()))
    assert re.search(r"\|hard\|.*\|otim \d+\|a1a2\|(\?\|)?force\|result 0-1 \{Ann resigns\}", sent)
