"""What every handler has to work with."""

import asyncio
from collections import OrderedDict
from dataclasses import dataclass
from http import HTTPStatus

from aiohttp import web

from ics.app.connections import ConnectionLimiter
from ics.app.services import Services
from ics.core.account import Account
from ics.core.record import GameRecord
from ics.rules.variants import Category
from ics.runtime.workload import Budget
from ics.text.typed import whole_number
from ics.web.game_feed import GameFeeds
from ics.web.lobby import Lobby
from ics.web.proxies import TrustedProxies
from ics.web.refusals import Refusal
from ics.web.seats import Seats
from ics.web.sender import WebSocketSender
from ics.web.sessions import BrowserSessions

MOST_BUDGETS = 20_000


@dataclass(slots=True)
class TelnetPorts:
    plain: int = 0
    tls: int | None = None


class Site:
    def __init__(self, services: Services, most_pages: int) -> None:
        self.services, self.hall, self.store = services, services.hall, services.store
        self.settings = services.hall.settings
        self.seats = Seats(services)
        self.feeds, self.lobby = GameFeeds(services.hall), Lobby(services)
        self.sessions = BrowserSessions(services, self.feeds, self.address_of)
        self.reading_pgn = asyncio.Semaphore()
        self.senders: set[WebSocketSender] = set()
        self.pages = ConnectionLimiter(most_pages, self.settings.limits.connections_per_address)
        self.proxies = TrustedProxies(self.settings.web.trusted_proxies)
        self.telnet = TelnetPorts()
        self._budgets: OrderedDict[tuple[str, str], Budget] = OrderedDict()

    def address_of(self, request: web.Request) -> str:
        forwarded_for = request.headers.getall("X-Forwarded-For", ())
        return self.proxies.client_of(request.remote or "?", forwarded_for)

    def budget_of(self, kind: str, name: str) -> Budget:
        """That of a "player", or a larger one of any other kind, such as an "address"."""
        shares = {"player": 1, "staff": 5}.get(kind, 2)  # the grades of a large class take seconds
        budget = self._budgets.setdefault(
            (kind, name), Budget(shares * self.settings.limits.work_seconds)
        )
        self._budgets.move_to_end((kind, name))
        if len(self._budgets) > MOST_BUDGETS:
            self._budgets.popitem(last=False)
        return budget

    async def record(self, typed_id: str) -> GameRecord:
        """A game that has begun. If it is live now, this is its own record."""
        game_id, live = whole_number(typed_id) or 0, self.hall.games.live
        stored = None if game_id in live else await self.store.archive.game(game_id)
        if record := live[game_id].record if game_id in live else stored:
            return record
        raise Refusal(HTTPStatus.NOT_FOUND, "game doesn't exist")

    async def find_account(self, name: str) -> Account | None:
        """That of a player who is registered, or a guest who is here."""
        player = self.hall.presence.seated(name)
        return player.account if player else await self.store.accounts.named(name)

    async def account(self, name: str) -> Account:
        if account := await self.find_account(name):
            return account
        raise Refusal(HTTPStatus.NOT_FOUND, "player doesn't exist")


SITE = web.AppKey("site", Site)


def category_named(name: str) -> Category:
    if name.lower() not in list(Category):
        raise Refusal(HTTPStatus.NOT_FOUND, f"the categories are {', '.join(Category)}")
    return Category(name.lower())
