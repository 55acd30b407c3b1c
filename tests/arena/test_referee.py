"""The referee's arithmetic, with engines whose moves and times are given."""

import chess
import pytest

from ics.arena.entrants import Entrant, parse_clock
from ics.arena.referee import MatchRules, Referee
from ics.drivers.program import Program
from ics.drivers.protocol import Limits, Reply
from ics.errors import UserError
from ics.rules.scores import MATE
from ics.rules.scoresheet import Scoresheet
from ics.rules.variants import CHESS
from tests.variants import ANTICHESS, SUICIDE


class Script:
    """Plays both sides, and resigns when its moves run out."""

    def __init__(self, moves, seconds, scores):
        self.moves, self.seconds, self.scores = iter(moves.split()), seconds, scores
        self.clocks = []

    async def new_game(self, variant):
        pass

    async def think(self, board, limits, patience):
        self.clocks.append((limits.clock.mine, limits.clock.theirs))
        san = next(self.moves, None)
        return Reply(san and board.parse_san(san), self.scores[not board.turn], 1, self.seconds)


async def play(
    moves, clock="60", seconds=0, fen=chess.STARTING_FEN, scores=(0, 0), variant=CHESS, **rules
):
    script = Script(moves, seconds, scores)
    entrant = Entrant("script", Program("script", ()), Limits(parse_clock(clock)))
    record = Scoresheet(variant.board(fen))
    sides = dict.fromkeys(chess.COLORS, entrant), dict.fromkeys(chess.COLORS, script)
    outcome, _ = await Referee(record, *sides, MatchRules(**rules)).play()
    return (
        f"{outcome.result} {variant.reason(outcome)}",
        len(record.board.move_stack),
        script.clocks,
    )


async def test_clocks_gain_the_increment_and_each_new_period():
    *_, clocks = await play("e4 e5 d4 d5 a3", clock="2/10+1", seconds=3)
    assert clocks == [(10, 10), (10, 8), (8, 8), (8, 16), (16, 16), (16, 14)]


async def test_the_increment_does_not_save_a_late_move_but_a_margin_does():
    assert (await play("e4", "1+5", 1.01))[:2] == ("0-1 White forfeits on time", 0)
    assert (await play("e4", "1+5", 0.99))[:2] == ("1-0 Black resigns", 1)
    assert (await play("e4", "1+5", 1.01, margin=0.02))[:2] == ("1-0 Black resigns", 1)


async def test_a_clock_of_nothing_but_increment_gives_the_first_move_its_share():
    ending, _, clocks = await play("e4 e5", clock="0+5", seconds=3)
    assert (ending, clocks) == ("0-1 White resigns", [(5, 5), (5, 7), (7, 7)])


async def test_a_flag_against_a_bare_king_is_a_draw():
    ending, *_ = await play("Qf4", "1", 2, "8/8/3k4/8/8/5Q2/5K2/8 w - - 0 1")
    assert ending.startswith("1/2-1/2")


@pytest.mark.parametrize(
    ("fen", "moves", "ending"),
    [
        (chess.STARTING_FEN, "Nc3 Nc6 Nb1 Nb8 Na3 Na6 Nb1 Nb8", "1/2-1/2 Draw by repetition"),
        ("6k1/5ppp/8/8/8/8/8/R5K1 w - - 99 80", "Ra8", "1-0 Black is checkmated"),
        ("6k1/5ppp/8/8/8/8/8/R5K1 w - - 99 80", "Ra7", "1/2-1/2 Draw by the fifty-move rule"),
        ("k7/8/1K6/8/8/8/8/2Q5 w - - 0 1", "Qc7", "1/2-1/2 Draw by stalemate"),
        ("k7/8/8/8/8/8/1r6/K7 w - - 0 1", "Kxb2", "1/2-1/2 Draw by insufficient material"),
    ],
)
async def test_endings_come_neither_early_nor_late(fen, moves, ending):
    assert (await play(moves, fen=fen))[:2] == (ending, len(moves.split()))


@pytest.mark.parametrize(
    ("variant", "fen", "moves", "ending"),
    [
        (SUICIDE, "8/8/8/p1p5/P7/2P5/8/8 w", "c4", "1/2-1/2 Draw by stalemate with equally"),
        (ANTICHESS, "8/8/8/p1p5/P7/2P5/8/8 w", "c4", "0-1 Black wins by being stalemated"),
        (SUICIDE, "8/p7/p7/8/P7/8/8/8 w", "a5", "1-0 White wins a stalemate"),
        (SUICIDE, "8/8/8/3p4/4K3/8/8/8 w", "Kxd5", "0-1 Black wins by losing every piece"),
        (ANTICHESS, "5b2/8/8/8/8/8/4p3/5B2 w", "Bxe2", "1/2-1/2 Draw by bishops"),
    ],
)
async def test_losing_chess_has_its_own_endings(variant, fen, moves, ending):
    assert (await play(moves, fen=fen, variant=variant))[0].startswith(ending)


@pytest.mark.parametrize(
    ("score", "ending"),
    [
        (2000, "0-1 White resigns"),
        (0, "0-1 White resigns"),
        (MATE - 9, "1-0 White wins by adjudication"),
    ],
)
async def test_losing_chess_is_adjudicated_only_on_a_forced_win(score, ending):
    moves = " ".join(f"K{file}{rank}" for file in "bcdefgh" for rank in "18") + " Kh2 Kh7"
    fen = "k7/8/8/8/8/8/8/K7 w - - 0 50"
    played = await play(moves, fen=fen, scores=(score, -score), variant=SUICIDE, adjudicate=True)
    assert played[0] == ending


PAWN_STEPS = " ".join(
    f"{file}{rank}" for ranks in ("36", "45") for file in "abcde" for rank in ranks
)


@pytest.mark.parametrize(
    ("move_number", "scores", "ending", "plies"),
    [
        (1, (-1200, 1000), "0-1 Black wins by adjudication", 8),
        (1, (1200, 1200), "0-1 White resigns", 20),
        (1, (1200, None), "0-1 White resigns", 20),
        (1, (0, 0), "0-1 White resigns", 20),
        (40, (0, 5), "1/2-1/2 Draw by adjudication", 16),
    ],
)
async def test_adjudication_needs_both_engines_to_agree(move_number, scores, ending, plies):
    fen = chess.STARTING_FEN[:-1] + str(move_number)
    assert (await play(PAWN_STEPS, fen=fen, scores=scores, adjudicate=True))[:2] == (ending, plies)


@pytest.mark.parametrize(
    ("text", "clock"),
    [("5+0.05", (5, 0.05, None)), ("40/1", (1, 0, 40)), ("3:00 + 2", (180, 2, None))],
)
def test_clocks(text, clock):
    parsed = parse_clock(text)
    assert (parsed.base, parsed.increment, parsed.period) == clock


@pytest.mark.parametrize(
    "text", ["", "0", "0+0", "3 2", "0/5", "-1", "5+", "nan", "1e9", "9" * 400]
)
def test_what_is_no_clock(text):
    with pytest.raises(UserError, match="a clock is in seconds"):
        parse_clock(text)
