"""Turns the core's values into rows, and back."""

import functools
from collections.abc import Iterator
from dataclasses import asdict, fields
from typing import Any

import chess
from sqlalchemy import RowMapping

from ics.core.account import Account, Lists, Preferences, Series
from ics.core.ratings import GAMES_TO_BE_RANKED, Rating
from ics.core.record import GameRecord, Ply, Side, Thought
from ics.core.results import HistoryEntry
from ics.core.terms import Origin, Terms, TimeControl
from ics.rules.outcome import WINS_ON_THE_BOARD, Ending, Outcome
from ics.rules.variants import Category, find_variant

Row = dict[str, Any]
_move = functools.cache(chess.Move.from_uci)  # games have thousands, and few differ


def game_row(record: GameRecord) -> Row:
    terms, outcome = record.terms, record.outcome
    befell = outcome.side if outcome else None
    row: Row = {
        "id": record.id,
        "status": record.status.value,
        "variant": terms.variant.name,
        "origin": terms.origin.value,
        "category": terms.category.value,
        "rated": terms.rated,
        "minutes": terms.minutes,
        "increment": terms.increment,
        "black_minutes": terms.odds and terms.odds.minutes,
        "black_increment": terms.odds and terms.odds.increment,
        "fen": terms.fen,
        "level": terms.level,
        "colors_picked": terms.colors_picked,
        "tournament_id": terms.tournament,
        "event": terms.event,
        "round": terms.round,
        "started_at": record.started_at,
        "ended_at": record.ended_at,
        "result": outcome.result if outcome else "*",
        "ending": outcome.ending.value if outcome else None,
        "ending_side": None if befell is None else chess.COLOR_NAMES[befell],
        "moves": " ".join([ply.move.uci() for ply in record.plies]),
        "spent": " ".join([str(ply.spent) for ply in record.plies]),
        "clocks": " ".join([str(ply.clock) for ply in record.plies]),
        "void": record.void,
        "thoughts": " ".join([f"{i}:{s}:{d}:{n}" for i, (s, d, n) in record.thoughts.items()]),
    }
    for color, side in record.sides.items():
        prefix = chess.COLOR_NAMES[color]
        row[f"{prefix}_id"] = side.account_id
        row[f"{prefix}_name"] = side.name
        row[f"{prefix}_ms"] = record.clocks[color]
        row[f"{prefix}_rating"] = side.rating
        row[f"{prefix}_rating_after"] = side.rating_after
        row[f"{prefix}_engine"] = side.engine
        row[f"{prefix}_hosted"] = side.hosted
        row[f"{prefix}_by_hand"] = side.by_hand
    return row


def game_record(row: RowMapping | Row) -> GameRecord:
    record = game_heading(row)
    record.plies += plies(row)
    record.thoughts |= thoughts(row)
    return record


def plies(row: RowMapping | Row) -> Iterator[Ply]:
    """There are none in a row of `listed_games`."""
    moves, spent, clocks = (row.get(name, "").split() for name in ("moves", "spent", "clocks"))
    return map(Ply._make, zip(map(_move, moves), map(int, spent), map(int, clocks), strict=True))


def thoughts(row: RowMapping | Row) -> Iterator[tuple[int, Thought]]:
    for word in row.get("thoughts", "").split():
        index, *numbers = map(int, word.split(":"))
        yield index, Thought(*numbers)


def game_heading(row: RowMapping | Row) -> GameRecord:
    """The game without its moves."""
    origin, odds = Origin(row["origin"]), (row["black_minutes"], row["black_increment"])
    terms = Terms(
        row["minutes"],
        row["increment"],
        row["rated"],
        find_variant(row["variant"]),
        row["fen"],
        row["level"],
        origin,
        row["colors_picked"],
        # Old databases hold rematches that carry the id of the tournament before them.
        tournament=row["tournament_id"] if origin is Origin.TOURNAMENT else None,
        odds=None if odds[0] is None else TimeControl(*odds),
        event=row["event"],
        round=row["round"],
    )
    prefixes = {color: chess.COLOR_NAMES[color] for color in chess.COLORS}
    columns = ("name", "id", "rating", "rating_after", "engine", "hosted", "by_hand")
    befell = row["ending_side"] == "white" if row["ending_side"] else None
    return GameRecord(
        row["id"],
        terms,
        {c: Side(*(row[f"{p}_{column}"] for column in columns)) for c, p in prefixes.items()},
        row["started_at"],
        {color: row[f"{prefix}_ms"] for color, prefix in prefixes.items()},
        [],
        Outcome(Ending(row["ending"]), befell) if row["ending"] else None,
        row["ended_at"],
        row.get("plies", 0),
        row["void"],
        first_moves=row.get("first_moves", ""),
    )


def history_row(record: GameRecord, entry: HistoryEntry) -> Row:
    account, color, number, category, rating, opponent_rd = entry
    return {
        "account_id": account.id,
        "number": number,
        "game_id": record.id,
        "opponent_id": record.sides[not color].account_id,
        "white": color,
        "score": record.outcome and record.outcome.score(color),
        "ended_at": record.ended_at,
        "series": series(record.terms),
        "engine": record.sides[color].engine,
        "hosted": record.sides[color].hosted,
        "opponent_rating": record.sides[not color].rating,
        "opponent_rd": opponent_rd,
        "by_hand": record.sides[color].by_hand,
        "early": ended_early(record),
        "void": None,
        "category": category.value if rating else None,
        "played": rating.played if rating else None,
        "rating": rating.value if rating else None,
        "rd": rating.rd if rating else None,
        "volatility": rating.volatility if rating else None,
    }


def ended_early(record: GameRecord) -> bool:
    """Whether it ended before both sides had made ten moves, and was not won on the board."""
    won = record.outcome and record.outcome.ending in WINS_ON_THE_BOARD
    return record.length < 20 and not won


def series(terms: Terms) -> str | None:
    """What the games of a series share: they are rated, with colours chosen by the server."""
    if terms.rated and not terms.colors_picked:
        return f"{terms.variant.name} {terms.minutes} {terms.increment}"
    return None


def series_against(bot: str, series: str) -> Series:
    variant, minutes, increment = series.split()
    return Series(bot, variant, int(minutes), int(increment))


def rating_row(account_id: int, category: Category, rating: Rating) -> Row:
    return {
        "account_id": account_id,
        "category": category.value,
        "qualifying": min(rating.games, GAMES_TO_BE_RANKED),
        **asdict(rating),
    }


def rating_of(row: RowMapping) -> Rating:
    return Rating(**{field.name: row[field.name] for field in fields(Rating)})


def account_of(row: RowMapping) -> Account:
    known = {field.name for field in fields(Preferences)}
    return Account(
        row["handle"],
        row["id"],
        admin=row["admin"],
        computer=row["computer"],
        house=row["house"],
        banned=row["banned"],
        muted=row["muted"],
        last_seen=row["last_seen"],
        logons=[(when, arrived) for when, arrived in row["logons"] or ()],
        preferences=Preferences(**{k: v for k, v in row["preferences"].items() if k in known}),
        lists=Lists(**{name: set(entries) for name, entries in row["lists"].items()}),
        notes=row["notes"],
        aliases=row["aliases"],
    )


def account_column(account: Account, name: str) -> object:
    """A copy of one field, as its column holds it."""
    if name == "lists":
        return {each.name: sorted(getattr(account.lists, each.name)) for each in fields(Lists)}
    value = getattr(account, name)
    if isinstance(value, Preferences):
        return asdict(value)
    return value.copy() if isinstance(value, list | dict) else value
