"""What is going on in the hall, for the pages that list it."""

import asyncio
from collections.abc import Callable
from weakref import WeakValueDictionary

from ics.app.services import Services
from ics.core.events import Event, GameEnded, Topic
from ics.core.hall import Hall
from ics.text.handles import HANDLE
from ics.text.typed import whole_number
from ics.web import lobby_lists as lists
from ics.web import views
from ics.web.sender import PageMessage, WebSocketSender, encode
from ics.web.views import Json

REFRESH_SECONDS = 0.5


class LobbyFeed:
    """While anyone is looking, it looks twice a second. So a move costs it nothing."""

    def __init__(self, hall: Hall, look: Callable[[], Json]) -> None:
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
        if (seen := self._look()) != self._shown:
            self._shown = seen
            self._hall.broadcast(self._senders, PageMessage(self._message()))

    def _message(self) -> str:
        now, viewers = self._hall.now(), len(self._senders)
        return encode({"type": "lobby", "now": now, "viewers": viewers, **self._shown})


class Lobby:
    """The feeds, by the page that shows each.

    A feed's `version` changes with the parts of its page that the server renders, which the page
    then fetches again.
    """

    def __init__(self, services: Services) -> None:
        self._services, self._hall = services, (hall := services.hall)
        self._ended = self._rated_ended = 0
        hall.events.audience[Topic.GAME_ENDS].add(self)
        home, games = lists.Boards(hall, 8), lists.Boards(hall, 48)
        looks: dict[str, Callable[[], Json]] = {
            "home": lambda: home.strongest() | lists.pool(hall),
            "games": games.strongest,
            "play": lambda: lists.opponents(hall) | lists.pool(hall),
            "players": lambda: lists.people(hall),
            "tv": lambda: {"gameID": (best := lists.best_game(hall)) and best.record.id},
            "tournaments": dict,
        }
        self.feeds = {name: self._feed(name, look) for name, look in looks.items()}
        self._others: WeakValueDictionary[str, LobbyFeed] = WeakValueDictionary()

    def feed_named(self, name: str) -> LobbyFeed | None:
        """Besides those of `feeds`, there are "tournament-NUMBER" and "player-NAME"."""
        kind, _, which = name.partition("-")
        if kind == "player" and HANDLE.fullmatch(which):
            name, look = name.lower(), self._player(which)
        elif kind == "tournament" and (number := whole_number(which)):
            number *= number in self._services.director.runs  # so that all the others share one
            name, look = f"tournament-{number}", self._tournament(number)
        else:
            return self.feeds.get(name)
        return self._others.setdefault(name, self._feed(name, look))

    def followed_by(self, name: str) -> Json:
        """For a page about to be rendered, so that it can tell if it has missed a change."""
        return {"name": name, "version": self._version(name)}

    def _version(self, name: str) -> str:
        services, (kind, _, which) = self._services, name.partition("-")
        runs, facts = services.director.runs, list[object]()
        if kind in ("home", "tournaments"):
            facts += [len(runs), sum(key + run.tournament.version for key, run in runs.items())]
        if kind == "home":
            facts += [self._rated_ended, *(item.id for item in services.store.news.held[-1:])]
        elif kind == "games":
            facts += [self._ended]
        elif kind == "tournament" and (run := runs.get(int(which))):
            facts += [run.tournament.version]
        elif kind == "player" and (player := self._hall.presence.get(which)):
            facts += [player.account.games_finished, views.present(player)["gameID"]]
        return " ".join(map(str, [round(services.started_at), *facts]))

    def receive(self, event: Event) -> None:
        if isinstance(event, GameEnded):
            self._ended += 1
            self._rated_ended += event.record.terms.rated

    def _feed(self, name: str, look: Callable[[], Json]) -> LobbyFeed:
        return LobbyFeed(self._hall, lambda: look() | {"version": self._version(name)})

    def _player(self, name: str) -> Callable[[], Json]:
        def look() -> Json:
            player = self._hall.presence.seated(name)
            return {"gameID": player and views.present(player)["gameID"]}

        return look

    def _tournament(self, number: int) -> Callable[[], Json]:
        boards = lists.Boards(self._hall, lists.TOP_BOARDS)

        def look() -> Json:
            run = self._services.director.runs.get(number)
            return {"games": boards.of(lists.top_boards(self._hall, run)) if run else []}

        return look
