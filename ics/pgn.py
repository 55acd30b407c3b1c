"""Stored games as PGN."""

from datetime import UTC, datetime

import chess
import chess.pgn

from ics.core.outcome import Ending, Status
from ics.core.record import GameRecord
from ics.core.terms import Origin
from ics.workload import paced

TERMINATIONS = {
    Ending.TIME: "time forfeit",
    Ending.TIME_AGAINST_NO_MATERIAL: "time forfeit",
    Ending.NO_SHOW: "abandoned",
    Ending.DISCONNECTION: "abandoned",
    Ending.ADJUDICATED_LOSS: "adjudication",
    Ending.ADJUDICATED_DRAW: "adjudication",
}


async def to_pgn(record: GameRecord, site: str, *, engines: bool = True) -> str:
    """The game with each move's clock (`%clk`) and time taken (`%emt`)."""
    game, exporter = _without_moves(record, site, engines), chess.pgn.StringExporter(columns=79)
    for tag, value in game.headers.items():
        exporter.visit_header(tag, value)
    exporter.end_headers()
    board = game.board()
    # Move by move, since a tree of the longest game takes half a second to build and write.
    async for ply in paced(record.plies.copy()):
        exporter.visit_move(board, ply.move)
        board.push(ply.move)
        board.clear_stack()
        game.comments = []
        if record.terms.timed:
            game.set_clock(ply.clock / 1000)
        game.set_emt(ply.spent / 1000)
        exporter.visit_comment(" ".join(game.comments))  # some readers keep one comment a move
    exporter.visit_result(game.headers["Result"])
    exporter.end_game()
    return exporter.result()


def _without_moves(record: GameRecord, site: str, engines: bool) -> chess.pgn.Game:
    terms, outcome = record.terms, record.outcome
    game = chess.pgn.Game()
    game.setup(terms.variant.board(terms.fen))
    if terms.fen:  # even where a shuffle happened to give the usual start
        game.headers.update(SetUp="1", FEN=terms.fen)
    started = datetime.fromtimestamp(record.started_at, UTC)
    kind = {Origin.POOL: "211 pool", Origin.TOURNAMENT: "tournament"}.get(terms.origin)
    finished = outcome is not None and outcome.status is Status.FINISHED
    game.headers.update(
        Event=f"{'Rated' if terms.rated else 'Unrated'} {kind or terms.wire_name} game",
        Site=site,
        Date=f"{started:%Y.%m.%d}",
        Round="-",
        Result=outcome.result if outcome else "*",
        UTCDate=f"{started:%Y.%m.%d}",
        UTCTime=f"{started:%H:%M:%S}",
        TimeControl=f"{terms.initial_ms // 1000}+{terms.increment}" if terms.timed else "-",
        Termination=(
            TERMINATIONS.get(outcome.ending, "normal") if outcome and finished else "unterminated"
        ),
    )
    if record.id:
        game.headers["GameId"] = str(record.id)
    for color, side in record.sides.items():
        tag = chess.COLOR_NAMES[color].capitalize()
        game.headers[tag] = side.name
        if side.points:
            game.headers[f"{tag}Elo"] = str(side.points)
        if side.engine and engines:
            # Readers disagree on escapes in a tag, so it holds none.
            game.headers[f"{tag}Engine"] = side.engine.translate(str.maketrans('"\\[]', "'/()"))
    return game
