"""Accounts, challenges and games, as the lichess API describes them."""

import chess

from ics.core.account import Account
from ics.core.game import Game
from ics.core.offer import Challenge
from ics.core.player import Player
from ics.core.record import GameRecord, Side
from ics.core.terms import Origin, Terms
from ics.rules.outcome import LOSSES, Ending, Outcome, Status
from ics.rules.variants import FROM_POSITION, VARIANTS, Category, LichessVariant
from ics.web.views import Json

SPEEDS = {"ultraBullet": 30, "bullet": 180, "blitz": 480, "rapid": 1500}
"""Each is for games of under so many seconds a side, over 40 moves."""
PERFS = {
    "bullet": Category.LIGHTNING,
    "blitz": Category.BLITZ,
    "rapid": Category.STANDARD,
    "classical": Category.STANDARD,
    **{
        each.lichess.key: each.categories[0]
        for each in VARIANTS.values()
        if each.lichess and each.lichess != FROM_POSITION and not each.usual
    },
    "211": Category.POOL,
}
PROVISIONAL_RD = 110
NO_CLOCK_MS = 2**31 - 1
OVER = (Status.FINISHED, Status.ABORTED)
SOURCES = {Origin.POOL: "pool", Origin.TOURNAMENT: "arena"}
STATUSES = {
    Ending.CHECKMATE: "mate",
    Ending.STALEMATE: "stalemate",
    Ending.TIME: "outoftime",
    Ending.TIME_AGAINST_NO_MATERIAL: "outoftime",
    Ending.NO_SHOW: "noStart",
    Ending.DISCONNECTION: "timeout",
    Ending.ALL_GIVEN_AWAY: "variantEnd",
    Ending.WINNING_STALEMATE: "variantEnd",
    Ending.VARIANT_LOSS: "variantEnd",
    Ending.VARIANT_DRAW: "variantEnd",
}
DECLINE_REASONS = {
    "generic": "No challenges are wanted just now.",
    "later": "Ask again later.",
    "tooFast": "That clock is too fast.",
    "tooSlow": "That clock is too slow.",
    "timeControl": "That clock is not wanted.",
    "rated": "Only a rated game is wanted.",
    "casual": "Only an unrated game is wanted.",
    "standard": "Only ordinary chess is wanted.",
    "variant": "That variant is not wanted.",
    "noBot": "No games with bots are wanted.",
    "onlyBot": "Only games with bots are wanted.",
}


def game_id(number: int) -> str:
    """Our own id, as long as lichess's."""
    return f"{number:08}"


def can_describe(terms: Terms) -> bool:
    """Not a game that a client would play by the wrong rules or clock, or from the wrong start."""
    return _variant(terms) is not None and terms.odds is None


def _variant(terms: Terms) -> LichessVariant | None:
    variant = terms.variant
    if terms.fen is None or variant.dealt:
        return variant.lichess
    return FROM_POSITION if variant.usual else None


def speed(terms: Terms) -> str:
    seconds = terms.initial_ms / 1000 + 40 * terms.increment
    faster = (name for name, below in SPEEDS.items() if seconds < below)
    return next(faster, "classical") if terms.timed else "correspondence"


def status(outcome: Outcome) -> Json:
    if outcome.ending in LOSSES:
        winner = chess.COLOR_NAMES[not outcome.side]
        return {"status": STATUSES.get(outcome.ending, "resign"), "winner": winner}
    other = "aborted" if outcome.status is Status.ABORTED else "draw"
    return {"status": STATUSES.get(outcome.ending, other)}


def user(account: Account) -> Json:
    return _named(account.name, account.computer) | {
        "username": account.name,
        "perfs": {
            key: _perf(account, category)
            for key, category in PERFS.items()
            if category in account.ratings or not account.house
        },
    }


def presence(name: str, player: Player | None) -> Json:
    """BotLi looks only at whether `online` and `playing` are there."""
    flags = {"online": player, "playing": player and not player.free}
    bot = bool(player and player.account.computer)
    return _named(name, bot) | {key: True for key, holds in flags.items() if holds}


def challenge(offer: Challenge, number: int, status: str) -> Json:
    terms, seconds = offer.terms, offer.terms.initial_ms // 1000
    clock = {"type": "clock", "limit": seconds, "increment": terms.increment}
    clock["show"] = f"{terms.minutes}+{terms.increment}"
    color = offer.resumes.color_of(offer.sender.name) if offer.resumes else offer.color
    return _terms(terms) | {
        "id": game_id(number),
        "status": status,
        "challenger": _player(offer.sender, terms),
        "destUser": _player(offer.recipient, terms),
        "timeControl": clock if terms.timed else {"type": "unlimited"},
        "color": "random" if color is None else chess.COLOR_NAMES[color],
        # lichess-bot needs one. It is only a guess until the game starts.
        "finalColor": chess.COLOR_NAMES[color is not chess.BLACK],
        **({"initialFen": terms.fen} if terms.fen else {}),
    }


def declined(reason: str) -> Json:
    key = next((key for key, text in DECLINE_REASONS.items() if text == reason), "generic")
    return {"declineReason": reason or DECLINE_REASONS[key], "declineReasonKey": key.lower()}


def summary(record: GameRecord, name: str, game: Game | None) -> Json:
    """For one of its players. `game` is given while it is live."""
    color, terms, opponent = record.color_of(name), record.terms, record.opponent_of(name)
    described = _terms(terms) | {
        "id": game_id(record.id),
        "gameId": game_id(record.id),
        "fullId": game_id(record.id) + chess.COLOR_NAMES[color][0] * 4,
        "color": chess.COLOR_NAMES[color],
        "opponent": _side(opponent) | {"username": opponent.name},
        "source": SOURCES.get(terms.origin, "friend"),
        "compat": {"bot": True, "board": True},
        "perf": speed(terms),
        "hasMoved": len(record.plies) > 1 or (bool(record.plies) and _starts(terms, color)),
        "lastMove": record.plies[-1].move.uci() if record.plies else "",
        "isMyTurn": bool(game and game.turn == color),
    }
    if game:
        return described | {"fen": game.position.board.fen(), "status": {"name": "started"}}
    ending = status(record.outcome) if record.outcome else {"status": "started"}
    return described | ending | {"status": {"name": ending["status"]}}


def full(record: GameRecord, state: Json) -> Json:
    terms = record.terms
    return _terms(terms) | {
        "type": "gameFull",
        "id": game_id(record.id),
        "createdAt": round(record.started_at * 1000),
        "clock": {
            "initial": terms.initial_ms if terms.timed else NO_CLOCK_MS,
            "increment": terms.increment * 1000,
        },
        "white": _side(record.white),
        "black": _side(record.black),
        "initialFen": terms.fen or "startpos",
        "state": state,
    }


def _starts(terms: Terms, color: chess.Color) -> bool:
    return terms.variant.board(terms.fen).turn == color


def _terms(terms: Terms) -> Json:
    key, name = _variant(terms) or (terms.variant.name, terms.variant.title)
    perf = speed(terms) if terms.variant.usual else name
    return {
        "variant": {"key": key, "name": name},
        "speed": speed(terms),
        "perf": {"name": perf[0].upper() + perf[1:]},
        "rated": terms.rated,
    }


def _named(name: str, bot: bool) -> Json:
    return {"id": name.lower(), "name": name} | ({"title": "BOT"} if bot else {})


def _side(side: Side) -> Json:
    rating = {"rating": side.points} if side.points else {"rating": 1500, "provisional": True}
    return _named(side.name, bool(side.engine)) | rating


def _player(player: Player, terms: Terms) -> Json:
    rating = player.account.rating(terms.category)
    return _named(player.name, player.account.computer or bool(player.engine)) | {
        "rating": rating.points,
        "provisional": rating.rd > PROVISIONAL_RD,
        "online": True,
    }


def _perf(account: Account, category: Category) -> Json:
    rating = account.rating(category)
    # Matchmaking passes over a bot with no games. A house bot's first rating was measured in some.
    games = max(rating.games, int(account.house))
    prov = {"prov": True} if rating.rd > PROVISIONAL_RD else {}
    return {"games": games, "rating": rating.points, "rd": round(rating.rd), "prog": 0} | prov
