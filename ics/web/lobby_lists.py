"""The lists of what is going on in the hall, as plain data."""

import heapq
import itertools
from collections.abc import Iterable
from operator import attrgetter

from ics.core.game import Game
from ics.core.hall import Hall
from ics.rules.variants import Category
from ics.tournaments.run import Run
from ics.web import views
from ics.web.views import Json

LONGEST_LIST = 100
MOST_PEOPLE = 200
TOP_BOARDS = 12
RESULT_SECONDS = 10  # for which a game that has ended keeps its place


class Boards:
    """Small boards, in an order that keeps each in its place."""

    def __init__(self, hall: Hall, most: int) -> None:
        self._hall, self._most = hall, most
        self._shown: list[Game] = []

    def strongest(self) -> Json:
        """Timed games between the strongest players."""
        live, best = self._hall.games.live, attrgetter("terms.timed", "strength")
        chosen = self.of(heapq.nlargest(self._most, live.values(), best))
        return {"games": chosen, "playing": len(live), "online": len(self._hall.presence)}

    def of(self, wanted: Iterable[Game]) -> list[Json]:
        """Those that have just ended, and as many of the wanted as there is room for."""
        lately = self._hall.wall() - RESULT_SECONDS
        ended = [game for game in self._shown if (game.record.ended_at or 0) > lately]
        games = [*ended, *itertools.islice(wanted, self._most - len(ended))]
        self._shown = sorted(games, key=attrgetter("number", "record.id"))
        return list(map(_board, self._shown))


def top_boards(hall: Hall, run: Run) -> Iterable[Game]:
    boards = (run.boards.get(place.handle) for place in run.tournament.standings[1])
    live = (hall.games.live.get(board.game.id) for board in boards if board and board.game)
    return dict.fromkeys(itertools.islice(filter(None, live), 2 * TOP_BOARDS))


def best_game(hall: Hall) -> Game | None:
    """A timed game before an untimed one, and any before one among the house bots."""

    def merit(game: Game) -> tuple[bool, bool, int]:
        white, black = game.players.values()
        return game.terms.timed, not (white.account.house and black.account.house), game.strength

    return max(hall.games.live.values(), key=merit, default=None)


def people(hall: Hall) -> Json:
    listed = list(map(views.present, itertools.islice(hall.presence, MOST_PEOPLE)))
    return {"present": listed, "online": len(hall.presence)}


def _board(game: Game) -> Json:
    record, outcome = game.record, game.record.outcome
    last = game.position.diagram.last_move
    return {
        "gameID": record.id,
        "white": views.side(record.white),
        "black": views.side(record.black),
        "caption": views.caption(game.terms),
        "fen": game.position.board.board_fen(),
        "uci": last and last.uci(),
        "clocks": views.running_clocks(record, game),
        "end": outcome and {"result": outcome.result, "reason": record.reason(outcome)},
    }


def pool(hall: Hall) -> Json:
    pool = hall.pool
    by_name = attrgetter("account.name")
    free = [player for player in pool.entries if not player.games and player.receiver]
    waiting = heapq.nsmallest(LONGEST_LIST, free, by_name)
    seated = {player for game in pool.live for player in game.players.values()}
    playing = heapq.nsmallest(LONGEST_LIST - len(waiting), seated, by_name)
    entrants = [
        {
            "name": player.name,
            "rating": player.account.rating(Category.POOL).points,
            "playing": is_playing,
        }
        for is_playing, players in ((False, waiting), (True, playing))
        for player in players
    ]
    return {"pool": entrants, "paused": pool.paused}


def opponents(hall: Hall) -> Json:
    seeks = (seek for seek in hall.seeks if not seek.seeker.house)
    people = (p for p in hall.presence if p.free and p.account.preferences.open and not p.house)
    bots = ((hall.presence.get(name), bot.level) for name, bot in hall.settings.house_bots.items())
    return {
        "seeks": [views.seek(seek) for seek in itertools.islice(seeks, LONGEST_LIST)],
        "people": sorted((p.name for p in itertools.islice(people, LONGEST_LIST)), key=str.lower),
        "bots": [
            {"name": bot.name, "level": level, "variants": [each.name for each in bot.variants]}
            for bot, level in bots
            if bot
        ],
    }
