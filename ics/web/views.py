"""Games, players and rankings as plain data, for the API, the WebSocket and the templates."""

from datetime import UTC, datetime
from typing import Any

import chess

from ics.core.account import Account
from ics.core.game import Game
from ics.core.offer import Seek
from ics.core.player import Player
from ics.core.ratings import GAMES_TO_BE_RANKED, Rating, shown_rating
from ics.core.record import GameRecord, Side
from ics.core.terms import Terms
from ics.rules.outcome import ENGINE_FAILURES, Ending, Outcome, Status
from ics.store.bookings import Booking
from ics.store.rankings import Standing

Json = dict[str, Any]

# The API's word for each way to lose. Draws are all "draw", and `ending` tells them apart.
LOSS_STATUSES = {
    Ending.CHECKMATE: "checkmate",
    **dict.fromkeys((Ending.RESIGNATION, *ENGINE_FAILURES), "resigned"),
    Ending.TIME: "timeout",
    Ending.NO_SHOW: "timeout",
    Ending.DISCONNECTION: "abandoned",
    Ending.ADJUDICATED_LOSS: "adjudicated",
}


def moment(when: float | None) -> str | None:
    return None if when is None else f"{datetime.fromtimestamp(when, UTC):%Y-%m-%dT%H:%M:%SZ}"


def color_name(color: chess.Color | None) -> str | None:
    return None if color is None else chess.COLOR_NAMES[color]


def terms(terms: Terms) -> Json:
    return {
        "variant": terms.variant.name,
        "minutes": terms.minutes,
        "increment": terms.increment,
        "rated": terms.rated,
        "category": terms.category.value,
        "level": terms.level,
        **({"blackClock": terms.odds._asdict()} if terms.odds else {}),
    }


def caption(terms: Terms, *, origin: bool = True) -> str:
    """Such as "3+2 · Rated · Chess960"."""
    words = [f"{terms.minutes}+{terms.increment}" if terms.timed else "Untimed"]
    if terms.odds:
        words[0] += f" vs. {terms.odds.minutes}+{terms.odds.increment}"
    words.append("Rated" if terms.rated else "Unrated")
    if terms.binding and origin:
        words.append(terms.origin.capitalize())
    if not terms.variant.usual:
        words.append(terms.variant.title)
    if terms.level:
        words.append(f"Level {terms.level}")
    return " · ".join(words)


def side(side: Side) -> Json:
    after = side.rating_after
    return {
        "name": side.name,
        "guest": side.account_id is None,
        "rating": side.points,
        "hosted": side.hosted,
        "byHand": side.by_hand,
        "ratingChange": shown_rating(after) - side.points if after and side.points else None,
    }


def summary(record: GameRecord) -> Json:
    outcome = record.outcome
    return {
        "gameID": record.id,
        **terms(record.terms),
        "white": side(record.white),
        "black": side(record.black),
        "status": _status(outcome),
        "result": outcome.result if outcome else "*",
        "ending": outcome.ending.value if outcome else None,
        "reason": outcome and record.reason(outcome),
        "halfMoves": record.length,
        "void": record.void,
        "startedAt": moment(record.started_at),
        "endedAt": moment(record.ended_at) if outcome else None,
    }


def _status(outcome: Outcome | None) -> str:
    if outcome is None:
        return "inGame"
    if outcome.status is not Status.FINISHED:
        return outcome.status.value
    if outcome.result == "1/2-1/2":
        return "draw"
    return LOSS_STATUSES.get(outcome.ending, "variantEnd")


def game_state(record: GameRecord, game: Game | None, board: chess.Board, now: int) -> Json:
    left = {c: game.clock.remaining(c, now) for c in chess.COLORS} if game else record.clocks
    return {
        **summary(record),
        **_position(board, playable=game is not None and not game.settling),
        "startFEN": record.terms.variant.board(record.terms.fen).fen(),
        "history": [ply.move.uci() for ply in record.plies],
        "clocks": _clocks(record.terms, left),
    }


def state_before_the_start(booking: Booking) -> Json:
    board = booking.terms.variant.board(booking.terms.fen)
    return {
        "gameID": booking.game_id,
        **terms(booking.terms),
        **dict.fromkeys(("white", "black", "ending", "reason", "startedAt", "endedAt")),
        "status": "prepare",
        "result": "*",
        "halfMoves": 0,
        "void": False,
        **_position(board, playable=True),
        "startFEN": board.fen(),
        "history": [],
        "clocks": _clocks(booking.terms, booking.terms.initial_clocks()),
    }


def _position(board: chess.Board, *, playable: bool) -> Json:
    sides = (board.has_kingside_castling_rights, board.has_queenside_castling_rights)
    rights = (has_right(color) for color in chess.COLORS for has_right in sides)
    return {
        "FEN": board.fen(),
        "active": "w" if board.turn == chess.WHITE else "b",
        "castle": [letter for letter, held in zip("KQkq", rights, strict=True) if held],
        "inCheck": board.is_check(),
        "legalMoves": [move.uci() for move in board.legal_moves] if playable else [],
    }


def _clocks(terms: Terms, left: dict[chess.Color, int]) -> Json | None:
    return {chess.COLOR_NAMES[color]: ms for color, ms in left.items()} if terms.timed else None


def initial_clocks(terms: Terms) -> Json | None:
    return _clocks(terms, terms.initial_clocks())


def running_clocks(record: GameRecord, game: Game | None) -> Json | None:
    """As they stood when the turn began, so that the value changes only with a move."""
    clocks = _clocks(record.terms, record.clocks)
    if clocks and game and game.clock.running:
        clocks |= {"running": color_name(game.turn), "since": game.clock.turn_began}
    return clocks


def rating(rating: Rating, rd: float) -> Json:
    return {
        "rating": rating.points,
        "rd": round(rd),
        "games": rating.games,
        "wins": rating.wins,
        "losses": rating.losses,
        "draws": rating.draws,
        "ranked": rating.games >= GAMES_TO_BE_RANKED,
    }


def places(page: list[tuple[int | None, Standing]]) -> list[Json]:
    """Those who are ranked, and then those who are still short of games."""
    return [
        {
            "rank": place,
            "handle": standing.handle,
            "computer": standing.computer,
            "house": standing.house,
            **rating(standing.rating, standing.rd),
        }
        for place, standing in page
    ]


def player(account: Account, now: float) -> Json:
    return {
        "handle": account.name,
        "guest": account.guest,
        "computer": account.computer,
        "house": account.house,
        "admin": account.admin,
        "lastSeen": moment(account.last_seen),
        "notes": account.notes,
        "ratings": {
            category.value: rating(own, own.rd_at(now)) | {"best": own.best}
            for category, own in account.ratings.items()
        },
    }


def seek(seek: Seek) -> Json:
    rating = seek.seeker.account.ratings.get(seek.terms.category)
    return {
        "number": seek.number,
        "name": seek.seeker.name,
        "rating": rating and rating.points,
        "caption": caption(seek.terms),
        "color": color_name(seek.color),
        "rated": seek.terms.rated,
    }


def present(player: Player) -> Json:
    """Someone who is here, with their most played rating."""
    account = player.account
    played = max(account.ratings.values(), key=lambda each: each.games, default=None)
    return {
        "name": account.name,
        "kind": "house bot" if account.house else "engine" if account.computer else None,
        "guest": account.guest,
        "rating": played and played.points,
        "gameID": player.games[-1].record.id if player.games else None,
        "open": bool(player.free and account.preferences.open),
    }
