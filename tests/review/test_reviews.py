"""Reviews on a server, by the real engine."""

import asyncio
import io
from dataclasses import replace

import chess
import chess.pgn
import pytest

from engine import Answer
from ics.core.record import GameRecord
from ics.core.terms import Terms
from ics.review.search import GameSearch
from tests.harness import FOOLS_MATE
from tests.review.conftest import CountingThinker
from tests.store.postgres import on_both
from tests.waiting import until

HUNG_QUEEN = "e4 e5 Qh5 Nc6 Qxe5+ Nxe5 d4 Nc6 Nf3 d6 Bd3 Nf6"


async def lose_a_queen(server):
    ann, bob = await server.start_game(moves=HUNG_QUEEN)
    await ann.ask("resign")
    return ann, bob


async def reviewed(server, web, game=1):
    await web.api(f"/games/{game}/review")
    await until(lambda: not len(server.running.services.reviewer))
    return await web.api(f"/games/{game}/review")


@on_both
async def test_one_review_is_made_once_and_serves_every_reader(server, web):
    await lose_a_queen(server)
    assert not (await web.api("/games/1/review"))["complete"]
    review = await reviewed(server, web)
    assert review["complete"] and review["opening"]["eco"] == "C20"
    (blunder,) = [move for move in review["moves"] if move["judgement"] == "blunder"]
    assert (blunder["ply"], blunder["san"], blunder["line"][0]) == (5, "Qxe5+", blunder["best"])
    assert blunder["score"]["cp"] < -500 and review["moves"][5]["best"] == "Nxe5"
    assert review["white"]["accuracy"] < 70 < review["black"]["accuracy"]
    assert review["white"]["phases"]["endgame"]["accuracy"] is None

    await server.stop()
    server.thinker = CountingThinker()
    await server.start()
    assert await web.api("/games/1/review") == review
    assert "3. Qxe5+??" in await (await server.login("Bob")).ask("review Ann 1")
    scores = (await web.api("/games/1/evaluation"))["scores"]
    assert scores == [review["start"], *(move["score"] for move in review["moves"])]
    game = chess.pgn.read_game(io.StringIO((await web.get("/api/games/1/review.pgn")).page))
    played, better = list(game.mainline())[3].variations
    assert (played.nags, better.san(), game.errors) == ({4}, blunder["best"], [])
    assert played.eval().white().score() == blunder["score"]["cp"] and played.clock()
    assert server.thinker.searches == 0


async def test_the_prompt_waits_for_a_review_and_names_the_opening(server):
    ann, bob = await server.start_game(moves="Nf3 c5 e4 d6 d4 cxd4 Nxd4 Nf6 Nc3 a6")
    assert "Game 1: B90 Sicilian Defense: Najdorf Variation" in await ann.ask("eco")
    await ann.ask("resign")
    assert " B90 Res " in await ann.ask("history") and '[ECO "B90"]' in await ann.ask("pgn")
    assert "Opening: B90" in await bob.ask("review")


async def test_it_says_nothing_of_a_live_game_or_of_its_position(server, web):
    ann, bob = await lose_a_queen(server)
    await reviewed(server, web)
    await server.start_game(ann, bob, moves=HUNG_QUEEN.rpartition(" ")[0])
    assert await web.refusal("/games/2/review") == (409, "game is not over")
    *_, before, last = (await web.api("/games/1/review"))["moves"]
    assert before["best"] and (before["score"], last["best"], last["bestUCI"]) == (None,) * 3


@pytest.mark.parametrize("variant", ["chess960", "suicide", "antichess960", "atomic", "losers"])
async def test_every_variant_that_bach_plays_is_reviewed(server, web, variant):
    ann, bob = [await server.login(n, "iset allvariants 1", "style 12") for n in ("Ann", "Bob")]
    await server.start_game(ann, bob, variant, "e3 b5")
    await ann.ask("resign")
    review = await reviewed(server, web)
    assert review["complete"] and review["opening"] == {"eco": None, "name": None}
    assert [bool(m["best"]) for m in review["moves"]] == [True] * 2 * (variant != "losers")


@on_both
async def test_an_engines_own_scores_are_kept_and_hidden_until_the_end(server, web):
    ann, bob = await server.start_game()
    assert "not your move" in await bob.ask("thought +9.99 1 1")
    assert "Usage" in await ann.ask("thought lots")
    await ann.ask("thought +5.55 9 9", "e4", "takeback 1")
    await bob.ask("accept")
    for player, move, thought in zip(
        (ann, bob) * 2, FOOLS_MATE.split(), ("", "+0.25 3 77", "", "M1"), strict=True
    ):
        await player.ask(*[f"thought {thought}"] * bool(thought), move)
        if move == "e5":
            assert "0.25" not in await ann.ask("moves") + (await web.get("/api/games/1/pgn")).page
    assert [move["engine"] for move in (await reviewed(server, web))["moves"]] == [
        None,
        {"score": {"cp": -25}, "depth": 3, "nodes": 77},
        None,
        {"score": {"mate": -1}, "depth": 0, "nodes": 0},
    ]


@on_both
async def test_a_report_says_where_one_versions_points_went(unstarted, web, tmp_path):
    unstarted.thinker = CountingThinker()
    server = await unstarted.start(engine={"review_games": True})
    ann, bob = await server.login("Ann", "style 12", "set engine Old"), await server.login("Bob")
    await server.start_game(ann, bob, moves=FOOLS_MATE)
    await ann.ask("set engine New")
    for _ in range(2):  # one fault, beside many good moves, whatever the engine's table holds
        await server.start_game(ann, bob, moves="e3 d5 Qg4 Bxg4")
        await ann.ask("resign")
    await server.start_game(ann, bob, moves="e4 e5")
    assert "Ann forfeits by crash" in await ann.ask("forfeit crash")
    rook = "fen 6k1/8/6K1/8/8/8/8/R7 w - - 0 1"
    await server.start_game(ann, bob, rook, "Rb1 Kh8 Ra1 Kg8 Rb1 Kh8 Ra1 Kg8")
    await server.start_game(ann, bob, moves="d4 d5")
    await server.advance(200)

    while await server.sql("SELECT count(*) FROM reviews") != [(6,)]:
        await asyncio.sleep(0.05)
    report = await bob.ask("report Ann")
    assert "scored 0.5 in 5 reviewed games" in report and "Short mates allowed" not in report
    assert report.index("Crashes") < report.index("Pieces hung") < report.index("Time trouble")
    assert "Pieces hung: 2.0 points lost, 2 times in 2 games" in report
    for line in ("illegal moves: 1.0", "trouble: 1.0", "positions drawn: 0.5"):
        assert line in report
    assert "game #3, 2. Qg4" in report
    assert "Short mates allowed" in (await web.get("/players/Ann/report?engine=Old")).page
    assert (await web.get("/players/Ann/report?engine=Olde")).status == 400
    assert (await web.api("/games/4"))["gameState"]["ending"] == "crash"

    (suite := tmp_path / "mistakes.epd").write_text((await web.get("/players/Ann/report.epd")).page)
    tests = [chess.Board.from_epd(line)[1] for line in suite.read_text().splitlines()]
    (queen,) = [test for test in tests if "hung" in test["id"]]
    assert [move.uci() for move in queen["am"]] == ["d1g4"]
    assert queen["bm"] and queen["am"][0] not in queen["bm"]


async def test_the_good_moves_are_all_that_give_away_less_than_an_inaccuracy():
    async def think(request):
        scores = {"e2e4": 30, "d2d4": 25, "c2c4": 15, "a2a3": -10, "g2g4": -150}
        best, *others = (Answer(move, cp, None, 9, 1, (move,), 0) for move, cp in scores.items())
        return replace(best, alternatives=tuple(others[: request.lines - 1]))

    search = GameSearch(GameRecord(1, Terms(), {}, 0, {}), think)
    await search.evaluate()
    assert await search.good_moves(0) == ["e2e4", "d2d4", "c2c4"]


@on_both
async def test_the_explorer_counts_each_game_once_by_position(server, web):
    ann, bob = await server.start_game(moves="d4 Nf6 c4 e6")
    await ann.ask("resign")
    await server.start_game(ann, bob, moves="c4 Nf6 d4 e6 Nf3 Ng8 Ng1 Nf6 Nf3")
    await bob.ask("resign")
    await server.start_game(ann, bob, "suicide", "d4 Nf6")
    await bob.ask("resign")
    await server.start_game(ann, bob, moves="e4")

    async def explore(moves=""):
        board = chess.Board()
        for san in moves.split():
            board.push_san(san)
        while not (found := await web.api(f"/explorer?fen={board.fen()}"))["complete"]:
            pass
        return {m["san"]: (m["white"], m["draws"], m["black"]) for m in found["moves"]}

    assert await explore() == {"d4": (0, 0, 1), "c4": (1, 0, 0)}
    await server.stop()
    server.thinker = CountingThinker()
    await server.start()
    assert await explore("d4 Nf6 c4") == {"e6": (1, 0, 1)}
    assert await explore("d4 Nf6 c4 e6") == {"Nf3": (1, 0, 0)}
    assert (await web.refusal("/explorer?fen=8/8"))[0] == 400


async def test_the_analysis_board_gets_no_help_with_a_live_game(server, web):
    await server.start_game(moves=HUNG_QUEEN)
    await web.get("/analysis")
    tab = await web.tab("")
    fen = server.hall.games.live[1].position.board.fen()
    assert "being played right now" in await tab.refused("analyse", fen=fen)
    await tab.do("analyse", fen="6k1/8/6K1/8/8/8/8/R7 w - - 0 1")
    best, *others = (await tab.next("lines"))["lines"]
    assert (best["sans"], best["score"], len(others)) == (["Ra8#"], {"mate": 1}, 2)
    await web.log_in("Ann")
    assert "during a game" in await (await web.tab("")).refused("analyse", fen=chess.STARTING_FEN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1. e4 e5 2. Ke3", "Ke3"),
        ("8/8/8/8 w", "FEN"),
        ("hello", "not a FEN"),
        ("1. e4 --", "legal"),
    ],
)
async def test_pasted_text_that_is_no_game_is_refused_with_its_cause(server, web, text, cause):
    status, reason = await web.refusal("/analysis", {"text": text})
    assert status == 400 and cause in reason
