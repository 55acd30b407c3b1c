"""`connect --variant`, with real engines, against a real server."""

import re

import chess
import chess.pgn
import pytest

from ics.client import wire
from ics.rules.variants import VARIANTS
from tests.cli.test_connect import cut_off
from tests.drivers import engines
from tests.outside import program

HASTE = ["--option", "nodestime=1", "--option", "Slow Mover=10"]


def saved_game(folder):
    with (folder / "Bot.pgn").open() as file:
        game = chess.pgn.read_game(file)
    assert not game.errors
    return game


async def play_badly(server, ann, variant, cut_at_move):
    """Ann makes her first legal move each time, and the bot is cut off once. Returns the end."""
    while True:
        line = (await ann.expect(r"(<12> |\{Game \d+ .*\} [01]).*\n")).splitlines()[-1]
        if isinstance(news := wire.parse(line.removeprefix("fics% "), variant), wire.Ended):
            return news
        board = news.board
        if board.turn == chess.WHITE and not board.is_game_over():
            if game := server.hall.presence.get("Ann").game:
                game.clock.banked[chess.BLACK] = 12_000  # so that the engine is quick
            if board.fullmove_number == cut_at_move:
                cut_off(server)
            ann.send(board.san(min(board.legal_moves, key=str)))


@pytest.mark.parametrize(
    ("name", "terms", "engine", "options"),
    [
        ("chess960", "chess960 start 700", "fairy-stockfish", HASTE),
        ("antichess960", "antichess960 start 3", "fairy-stockfish", HASTE),
        ("suicide", "suicide", "sjeng", []),
    ],
)
async def test_a_whole_game_with_a_cut(name, terms, engine, options, server, connect, tmp_path):
    bot = await connect("--engine", program(engine), *options, "--variant", name, "--games", "1")
    await bot.expect(f"Waiting for challenges: match Bot {name}")
    ann = await server.login("Ann")
    ann.send(f"match Bot 1 0 white {terms}")
    end = await play_badly(server, ann, VARIANTS[name], cut_at_move=3)
    assert await bot.status() == 0
    assert re.search(rf"Taking up game 1: Ann vs. Bot, \w+ {name}\.", bot.output)
    record = await server.store.archive.game(1)
    game = saved_game(tmp_path)
    assert list(game.mainline_moves()) == [ply.move for ply in record.plies]
    assert game.board() == record.terms.variant.board(record.terms.fen)
    assert game.headers["Result"] == end.result
    gave_up = "gave no move" in bot.output or end.reason == "Bot resigns"
    if not (engine == "sjeng" and gave_up):  # as it now and then does
        assert game.end().board().result(claim_draw=True) == end.result


async def test_it_accepts_only_its_own_variant(server, connect):
    bot = await connect("--variant", "giveaway")
    await bot.expect("Waiting for challenges")
    ann = await server.login("Ann")
    for variant in ("chess", "suicide", "antichess960", "chess960"):
        ann.send(f"match Bot {variant}")
        await ann.expect("Bot declines")
    ann.send("match Bot antichess")
    await bot.expect("Starting game 1: .*rated antichess")


@pytest.mark.parametrize(
    ("variant", "fen", "answer", "san"),
    [
        ("chess960", "1k6/8/8/8/8/8/P7/5K1R w H - 0 1", "f1h1", "O-O"),
        ("chess960", "1k6/8/8/8/8/8/P7/5K1R w H - 0 1", "f1g1", "Kg1"),
        ("chess960", "7k/8/8/8/8/8/P7/1RK5 w B - 0 1", "c1b1", "O-O-O"),
        ("suicide", "8/1P5p/8/8/8/8/8/8 w - - 0 1", "b7b8k", "b8=K"),
    ],
)
async def test_special_moves_arrive(variant, fen, answer, san, server, connect, tmp_path):
    body = f"if board.board_fen() == {fen.split()[0]!r}: return {answer!r}\n{engines.FIRST_MOVE}"
    bot = await connect("--python", engines.python_file(tmp_path, body), "--variant", variant)
    await bot.expect("Waiting for challenges")
    ann = await server.login("Ann")
    ann.send(f"match Bot black {variant} fen {fen}")
    await ann.expect(f" {san} ")


async def test_it_challenges_to_its_variant(server, connect):
    ann = await server.login("Ann")
    bot = await connect("--match", "Ann", "--variant", "antichess960")
    await ann.expect("The game is antichess960")
    ann.send("accept")
    await bot.expect("Starting game 1: .*rated antichess960")


async def test_an_engine_without_the_variant_never_logs_in(server, connect):
    bot = await connect("--engine", program("stockfish"), "--variant", "suicide")
    assert await bot.status() == 1
    assert bot.output.rstrip().endswith(
        "cannot play suicide: it has no option UCI_Variant with suicide"
    )
