"""What the XBoard protocol allows an engine to say, and what it is owed."""

import random

import chess
import pytest

from ics.drivers import xboard
from ics.drivers.driver import Driver
from ics.drivers.edit_mode import lead_in
from ics.drivers.failures import BrokeTheRules
from ics.drivers.program import Program
from ics.drivers.protocol import Limits
from ics.errors import UserError
from tests.drivers import engines
from tests.drivers.test_driver import BLITZ, PATIENCE, ask, board_after
from tests.outside import program


async def answers(engine, *games, ponders=False):
    async with Driver(Program.parse(engine), ponders=ponders) as driver:
        return [await driver.think(board_after(moves), BLITZ, PATIENCE) for moves in games]


def dialogue(folder):
    return "|".join(engines.heard(folder))


@pytest.mark.parametrize(
    "said",
    [
        b"1. ... g8f6",
        b"1 ...\tNf6",
        b"\tmove \t g8f6 ",
        b"My move is : g8f6",
        b"1. ... e2e4\n1. e5\n# move a7a6\nmove g8f6",
        b"White resigns\nIllegal move: result 1-0 {Ann1 a1 resigns}\nmove g8f6",
    ],
)
async def test_spellings_of_a_move(said, tmp_path):
    assert (await ask(engines.xboard(tmp_path, said), board_after("e4"))).move.uci() == "g8f6"


async def test_a_move_that_is_given_in_both_forms_counts_once(tmp_path):
    said = [b"1. ... Nf6", b"My move is: Nf6\n2. ... d5\nMy move is: d5"]  # the first, late
    replies = await answers(engines.xboard(tmp_path, said), "e4", "e4 Nf6 e5")
    assert [reply.move.uci() for reply in replies] == ["g8f6", "d7d5"]


@pytest.mark.parametrize(
    "said",
    [b"White resigns", b"computer resigns", b"0-1  {White\tresigns}", b"3+ 0 0 1\nBlack mates"],
)
async def test_spellings_of_resigning(said, tmp_path):
    assert (await ask(engines.xboard(tmp_path, said))).move is None


async def test_what_is_said_just_after_a_move_is_heard_at_the_next(tmp_path):
    engine = engines.xboard(tmp_path, [b"move e2e4\ntellall Oops\nresign", b""])
    _, last = await answers(engine, "", "e4 e5")
    assert (last.move, last.commands) == (None, ["kibitz Oops"])


@pytest.mark.parametrize(
    "said", [b"Illegal move: O-O", b"illegal move (no such)e2e4", b"tellusererror Illegal position"]
)
async def test_a_refusal_is_a_failure_at_once(said, tmp_path):
    with pytest.raises(BrokeTheRules, match="refused a legal"):
        await ask(engines.xboard(tmp_path, said))


@pytest.mark.parametrize("uci", [b"Error (unknown command): uci", 1])
async def test_an_engine_that_is_slow_to_start_has_its_features_heard(uci, tmp_path, monkeypatch):
    monkeypatch.setattr(xboard, "FEATURE_WAIT", 0.05)
    said = {"uci": uci, "protover": b"feature usermove=1 done=1", "go": b"move e7e5"}
    await ask(engines.scripted(tmp_path, said, top="time.sleep(0.2)"), board_after("e4"))
    assert "usermove e2e4" in engines.heard(tmp_path)


async def test_features_and_options(tmp_path):
    features = (
        b'done=0 option="Clear -button" option="Keep  it -save" option="Mood -combo *Calm /// Mad"'
        b' option="Odd" egt="syzygy,gaviota" teleport=1\nfeature'
    )
    options = ["Clear", "keep  it=", "Mood=mad", "SyzygyPath=/my tables", "GaviotaTbPath=g"]
    await ask(engines.xboard(tmp_path, b"move e4", features), options=options)
    heard = dialogue(tmp_path)
    assert "|rejected option Odd|" in heard
    assert "|accepted egt|rejected teleport|accepted done|" in heard
    assert (
        "|option Clear|option Keep  it|option Mood=Mad|egtpath syzygy /my tables|egtpath gaviota g|"
    ) in heard


@pytest.mark.parametrize(("reuse", "starts"), [(b"0", 3), (b"1", 1)])
async def test_reuse_and_the_result(reuse, starts, tmp_path):
    said = [b"move f3", b"move g4", b"move f3", b"move f3"]
    engine = engines.xboard(tmp_path, said, b"reuse=" + reuse)
    async with Driver(Program.parse(engine)) as driver:
        for _ in range(2):
            await driver.new_game()
        for moves in ("", "f3 e5"):
            await driver.think(board_after(moves), BLITZ, PATIENCE)
        driver.end_game(board_after("f3 e5 g4 Qh4"), "0-1", "White is\ncheckmated")
        await driver.new_game()
        for moves in ("", "a3 a6"):  # two games
            await driver.think(board_after(moves), BLITZ, PATIENCE)
    heard = engines.heard(tmp_path)
    assert heard.count("accepted reuse") == heard.count("quit") == starts
    assert heard[heard.index("d8h4") + 1].startswith("result 0-1 {White is")


async def test_nodes_are_limited_through_nps(tmp_path):
    limits = Limits(BLITZ.clock, nodes=5000)
    await ask(engines.xboard(tmp_path, b"move e4", b"nps=1"), limits=limits)
    assert "|st 1|nps 5000|go|" in dialogue(tmp_path)
    async with Driver(Program.parse(engines.xboard(tmp_path, b""))) as driver:
        await driver.new_game()
        with pytest.raises(UserError, match="no limit on nodes"):
            driver.check_limits(limits)


async def test_a_pondering_engine_is_left_playing_unless_it_has_missed_a_move(tmp_path):
    replies = [b"move d4", b"", b"", b""]
    engine = engines.xboard(tmp_path, [b"move e4", b"move a3"], b"usermove=1", usermove=replies)
    await answers(engine, "", "e4 e5", "e4 e5 d4 d5 h3 h6", ponders=True)
    clocks = "time 18000|otim 17000"
    assert dialogue(tmp_path).endswith(
        f"new|force|hard|post|level 0 3 2|{clocks}|go|{clocks}|usermove e7e5"
        f"|force|usermove d7d5|usermove h2h3|usermove h7h6|{clocks}|go|force|quit"
    )


@pytest.mark.parametrize(
    ("fen", "move", "plays_it"),
    [
        ("3k4/8/8/8/8/8/1r6/R3K3 w Q - 0 1", "e1c1", True),  # which wins the rook
        ("3k4/8/8/8/8/8/1r6/R3K3 w - - 0 1", "e1c1", False),
        ("r3k2r/1R6/8/8/8/8/8/3K4 b k - 0 1", "e8c8", False),
        ("rnb1kb1r/pp3ppp/2p1p2n/3pP3/2K5/4qN2/PPPP1PPP/RNBQ1B1R w kq d6 0 7", "e5d6", True),
    ],
)
async def test_an_engine_without_setboard_is_told_the_rights(fen, move, plays_it):
    reply = await ask(program("fairymax"), chess.Board(fen), Limits(depth=4))
    assert (reply.move.uci() == move) == plays_it


def test_the_lead_in_ends_at_the_position_from_one_that_edit_can_tell():
    rng, board = random.Random(1), chess.Board()
    for _ in range(120):
        if board.ply() > 24 or board.is_game_over():
            board.reset()
        wanted = board.copy(stack=False)
        wanted.castling_rights &= rng.getrandbits(64)
        start, moves = lead_in(wanted)
        told = chess.Board(f"{start.board_fen()} {'w' if start.turn else 'b'} KQkq -")
        told.castling_rights = told.clean_castling_rights()
        for move in moves:
            assert told.is_valid()
            told.push_uci(move.uci())
        assert told.epd() == wanted.epd()
        board.push(rng.choice(list(board.legal_moves)))


async def test_rights_that_cannot_be_told_get_a_warning(tmp_path):
    board, hints = chess.Board("k7/8/8/8/8/8/PPPPPPPP/RBBBKBBR b - - 0 1"), []
    async with Driver(
        Program.parse(engines.xboard(tmp_path, b"move Kb8", b"")), hints.append
    ) as it:
        await it.think(board, BLITZ, PATIENCE)
    assert "cannot be told who may castle" in hints[0]
