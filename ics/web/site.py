"""What every handler has to work with."""

from dataclasses import dataclass
from http import HTTPStatus

from aiohttp import web

from ics.commands.caller import Services
from ics.commands.text import whole_number
from ics.core.account import Account
from ics.core.ratings import Category
from ics.core.record import GameRecord
from ics.telnet.door import Door
from ics.web.evaluations import Evaluations
from ics.web.lobby import LobbyFeed, lobby_feeds
from ics.web.outlet import Outlet
from ics.web.refusals import Refusal
from ics.web.seats import Seats
from ics.web.visits import Visits


@dataclass(slots=True)
class TelnetPorts:
    plain: int = 0
    tls: int | None = None


class Site:
    def __init__(self, services: Services) -> None:
        self.services, self.hall, self.store = services, services.hall, services.store
        self.settings = services.hall.settings
        self.seats = Seats(services)
        self.visits = Visits(services)
        self.evaluations = Evaluations(services)
        self.lobby: dict[str, LobbyFeed] = lobby_feeds(services.hall)
        self.outlets: set[Outlet] = set()
        most = {"connections": self.settings.web.connections}
        self.door = Door(self.settings.limits.model_copy(update=most))
        self.telnet = TelnetPorts()

    async def record(self, typed_id: str) -> GameRecord:
        """A game that has begun. If it is live now, this is its own record."""
        game_id, live = whole_number(typed_id) or 0, self.hall.games.live
        stored = None if game_id in live else await self.store.archive.game(game_id)
        if record := live[game_id].record if game_id in live else stored:
            return record
        raise Refusal(HTTPStatus.NOT_FOUND, "game doesn't exist")

    async def account(self, name: str) -> Account:
        """That of a player who is registered, or a guest who is here."""
        player = self.hall.presence.seated(name)
        account = player.account if player else await self.store.accounts.named(name)
        if account and account.name.lower() == name.lower():  # not by a course id, which is private
            return account
        raise Refusal(HTTPStatus.NOT_FOUND, "player doesn't exist")


SITE = web.AppKey("site", Site)


def category_named(name: str) -> Category:
    if name.lower() not in list(Category):
        raise Refusal(HTTPStatus.NOT_FOUND, f"the categories are {', '.join(Category)}")
    return Category(name.lower())
