"""Tries an engine on a few positions, so that a plain bug costs no rating points."""

import contextlib
import random

import chess

from ics.drivers.driver import Driver
from ics.drivers.failures import EngineFailure
from ics.drivers.protocol import Limits, TimeLeft
from ics.errors import UserError
from ics.rules.variants import CHESS, Variant

CLOCK, PATIENCE = 3, 15  # seconds
MIDDLE_PLIES = 40
# Reached by moves from the start, as on the server.
POSITIONS = {
    "the start position": "",
    "a position after castling": "e4 e5 Nf3 Nf6 Bc4 Bc5 O-O O-O d3",
    "a check with one answer": "e4 f6 Qh5+",
    "a check that only en passant answers": "e4 e6 e5 Nh6 Ke2 Qg5 Kd3 Qe3+ Kc4 c6 Nf3 d5+",
    "a pawn about to promote": "e4 f5 exf5 g6 fxg6 Nf6 gxh7 Ng8",
    "a position after underpromotion": "e4 f5 exf5 g6 fxg6 Nf6 gxh7 Ng8 hxg8=N e6 Nf6+",
}
# These start from a FEN, if one stands before a colon.
CHESS960_POSITIONS = POSITIONS | {
    "a shuffled start": "nrkbbqrn/pppppppp/8/8/8/8/PPPPPPPP/NRKBBQRN w KQkq -:",
    "a position after shuffled castling": "rk5r/ppp2ppp/8/8/8/8/PPP2PPP/RK5R w KQkq -: O-O O-O-O",
}
LOSING_POSITIONS = {
    "the start position": "",
    "a capture that must be made": "e3 b5",
    "a capture that must be made en passant": "e4 h6 e5 d5",
    "a king that must be taken": "4k3/7p/8/8/8/8/P7/4R3 w - -:",
    "a pawn about to promote": "8/P6p/8/8/8/8/8/8 w - -:",
    "a position after promotion to a king": "8/P6p/8/8/8/8/8/8 w - -: a8=K h6",
}


def positions(variant: Variant) -> dict[str, chess.Board]:
    """Those that its rules allow. Where that may be few, there is a random one too."""
    kingless = not variant.board_class.one_king
    lines = LOSING_POSITIONS if kingless else CHESS960_POSITIONS if variant.shuffled else POSITIONS
    found = {}
    for title, line in lines.items():
        fen, _, moves = line.rpartition(":")
        board = variant.board(fen)
        with contextlib.suppress(ValueError):
            for san in moves.split():
                board.push_san(san)
            found[title] = board
    if not (kingless or variant.usual or variant.shuffled):
        board, rng = variant.board(None), random.Random(0)
        while len(board.move_stack) < MIDDLE_PLIES and not board.is_game_over():
            board.push(rng.choice(sorted(board.legal_moves, key=chess.Move.uci)))
        found["a position after random moves"] = board
    return {title: board for title, board in found.items() if not board.is_game_over()}


async def check_engine(driver: Driver, variant: Variant = CHESS) -> str | None:
    """Raises UserError if the engine fails. Returns a warning if it only ignores its clock."""
    try:
        await driver.new_game(variant)
    except EngineFailure as failure:
        raise UserError(failure.explain(driver.program.label)) from None
    slowest = 0.0
    for title, board in positions(variant).items():
        try:
            reply = await driver.think(board, Limits(TimeLeft(CLOCK, CLOCK)), PATIENCE)
        except EngineFailure as failure:
            subject = f"given {title}, {driver.program.label}"
            raise UserError(failure.explain(subject, board.fen())) from None
        slowest = max(slowest, reply.seconds)
    if slowest > CLOCK:
        return (
            f"Warning: it took {slowest:.1f} s with {CLOCK} s on its clock, and may lose on time."
        )
    return None
