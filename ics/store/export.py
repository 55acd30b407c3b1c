"""Stored games as PGN."""

import asyncio
from datetime import UTC, datetime

import chess

from ics.core.record import GameRecord
from ics.core.terms import Origin
from ics.rules.pgn import PgnWriter, termination, time_comment
from ics.rules.position import in_san
from ics.runtime.workload import paced
from ics.store.rows import Row, game_record

PLIES_AT_ONCE = 10
NO_ESCAPES = str.maketrans('"\\[]', "'/()")  # on which readers of a tag disagree


async def to_pgn(record: GameRecord, site: str) -> str:
    """The game with each move's clock (`%clk`) and time taken (`%emt`)."""
    terms = record.terms
    writer = PgnWriter(terms.variant, terms.fen, tags_of(record, site))
    result = record.outcome.result if record.outcome else "*"
    plies, timed = record.plies.copy(), terms.timed
    names = in_san(terms.variant.board(terms.fen), (p.move for p in plies), terms.variant.orthodox)
    async for start in paced(range(0, len(plies), PLIES_AT_ONCE)):
        for _, spent, left in plies[start : start + PLIES_AT_ONCE]:
            clock = f"{time_comment('clk', left)} " if timed else ""
            # In one comment, since some readers keep only one a move.
            writer.add_move(next(names), f" {clock}{time_comment('emt', spent)} ")
    return writer.finish(result)


def batch_to_pgn(batch: list[Row], site: str) -> list[str]:
    """For a process that has no event loop."""

    async def write() -> list[str]:
        return [await to_pgn(game_record(row), site) for row in batch]

    return asyncio.run(write())


def tags_of(record: GameRecord, site: str) -> dict[str, str]:
    terms, outcome = record.terms, record.outcome
    started = datetime.fromtimestamp(record.started_at, UTC)
    kind = {Origin.POOL: "211 pool", Origin.TOURNAMENT: "tournament"}.get(terms.origin)
    tags = {
        "Event": f"{'Rated' if terms.rated else 'Unrated'} {kind or terms.wire_name} game",
        "Site": site,
        "Date": f"{started:%Y.%m.%d}",
        "UTCDate": f"{started:%Y.%m.%d}",
        "UTCTime": f"{started:%H:%M:%S}",
        "TimeControl": f"{terms.initial_ms // 1000}+{terms.increment}" if terms.timed else "-",
        "Termination": termination(outcome),
    }
    if terms.odds:  # as Cute Chess writes them
        del tags["TimeControl"]
        for color in chess.COLORS:
            clock, name = terms.clock_of(color), chess.COLOR_NAMES[color].capitalize()
            tags[f"{name}TimeControl"] = f"{clock.initial_ms // 1000}+{clock.increment}"
    if terms.event:
        tags |= {"Event": terms.event.translate(NO_ESCAPES), "Round": str(terms.round or "-")}
    if record.id:
        tags["GameId"] = str(record.id)
    if opening := record.opening():
        tags |= {"ECO": opening.eco, "Opening": opening.name}
    if record.void:
        tags["Void"] = "1"
    for color, side in record.sides.items():
        tag = chess.COLOR_NAMES[color].capitalize()
        tags[tag] = side.name
        if side.points:
            tags[f"{tag}Elo"] = str(side.points)
        if side.hosted:
            tags[f"{tag}HostedVersion"] = str(side.hosted)
        if side.by_hand:
            tags[f"{tag}ByHand"] = "1"
        if side.engine:
            tags[f"{tag}Engine"] = side.engine.translate(NO_ESCAPES)
    return tags
