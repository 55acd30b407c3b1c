"""What is going on in the hall, for the pages that list it."""

import asyncio
import heapq
import itertools
from collections.abc import Callable
from operator import attrgetter

from ics.core.game import Game
from ics.core.hall import Hall
from ics.core.offer import Seek
from ics.rules.variants import Category
from ics.tournaments.director import Director
from ics.web import views
from ics.web.sender import PageMessage, WebSocketSender, encode
from ics.web.views import Json

REFRESH_SECONDS = 0.5
LONGEST_LIST = 100
TOP_BOARDS = 12


class LobbyFeed:
    """While anyone is looking, it looks twice a second. So a move costs it nothing."""

    def __init__(self, hall: Hall, look: Callable[[Hall], Json]) -> None:
        self._hall, self._look = hall, look
        self._senders: set[WebSocketSender] = set()
        self._shown: Json = {}
        self._timer: asyncio.TimerHandle | None = None

    def add(self, sender: WebSocketSender) -> None:
        if self._timer is None:
            self._refresh()
        self._senders.add(sender)
        sender.send(self._message())

    def remove(self, sender: WebSocketSender) -> None:
        self._senders.remove(sender)
        if self._timer and not self._senders:
            self._timer.cancel()
            self._timer = None

    def _refresh(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(REFRESH_SECONDS, self._refresh)
        if (seen := self._look(self._hall)) != self._shown:
            self._shown = seen
            self._hall.broadcast(self._senders, PageMessage(self._message()))

    def _message(self) -> str:
        return encode({"type": "lobby", "now": self._hall.now(), **self._shown})


def lobby_feeds(hall: Hall) -> dict[str, LobbyFeed]:
    """By the page that shows each."""
    return {
        "home": LobbyFeed(hall, lambda hall: _boards(hall, 8) | _pool(hall)),
        "games": LobbyFeed(hall, lambda hall: _boards(hall, 48)),
        "play": LobbyFeed(hall, lambda hall: _opponents(hall) | _pool(hall)),
    }


def tournament_feed(hall: Hall, director: Director, number: int) -> LobbyFeed:
    """The top boards, and a version by which the page knows when to fetch the rest."""

    def look(hall: Hall) -> Json:
        if (run := director.runs.get(number)) is None:
            return {"games": [], "version": None}
        boards = (run.boards.get(place.handle) for place in run.tournament.standings[1])
        live = (hall.games.live.get(board.game.id) for board in boards if board and board.game)
        top = dict.fromkeys(itertools.islice(filter(None, live), 2 * TOP_BOARDS))
        games = sorted(list(top)[:TOP_BOARDS], key=attrgetter("record.id"))
        return {"games": list(map(_board, games)), "version": run.tournament.version}

    return LobbyFeed(hall, look)


def _boards(hall: Hall, most: int) -> Json:
    """Timed games between the strongest players, in an order that keeps each in its place."""
    chosen = heapq.nlargest(most, hall.games.live.values(), attrgetter("terms.timed", "strength"))
    return {
        "games": [_board(game) for game in sorted(chosen, key=lambda game: game.number)],
        "playing": len(hall.games.live),
        "online": len(hall.presence),
    }


def _board(game: Game) -> Json:
    record, last = game.record, game.position.diagram.last_move
    return {
        "gameID": record.id,
        "white": views.side(record.white),
        "black": views.side(record.black),
        "caption": views.caption(game.terms),
        "fen": game.position.board.board_fen(),
        "uci": last and last.uci(),
        "clocks": views.running_clocks(record, game),
    }


def _pool(hall: Hall) -> Json:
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


def _opponents(hall: Hall) -> Json:
    seeks = (seek for seek in hall.seeks if not seek.seeker.house)
    people = (p for p in hall.presence if p.free and p.account.preferences.open and not p.house)
    bots = ((hall.presence.get(name), bot.level) for name, bot in hall.settings.house_bots.items())
    return {
        "seeks": [_seek(seek) for seek in itertools.islice(seeks, LONGEST_LIST)],
        "people": sorted((p.name for p in itertools.islice(people, LONGEST_LIST)), key=str.lower),
        "bots": [
            {"name": bot.name, "level": level, "variants": [each.name for each in bot.variants]}
            for bot, level in bots
            if bot
        ],
    }


def _seek(seek: Seek) -> Json:
    rating = seek.seeker.account.ratings.get(seek.terms.category)
    return {
        "number": seek.number,
        "name": seek.seeker.name,
        "rating": rating and rating.points,
        "caption": views.caption(seek.terms),
        "color": views.color_name(seek.color),
    }
