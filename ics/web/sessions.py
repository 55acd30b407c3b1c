"""Which session a cookie stands for. A player's outlasts a restart, and a guest's does not."""

import itertools
import secrets
from collections import OrderedDict
from collections.abc import Callable

from aiohttp import web

from ics.app.services import Services
from ics.core.account import Account
from ics.store.browser_logins import LOGIN_SECONDS, BrowserLogin
from ics.store.tokens import digest_of
from ics.web.game_feed import GameFeeds
from ics.web.session import BrowserSession

MOST_SESSIONS = 10_000  # of guests, and as many again of players, whom guests must not crowd out


class BrowserSessions:
    def __init__(
        self, services: Services, feeds: GameFeeds, address_of: Callable[[web.Request], str]
    ) -> None:
        self._services, self._feeds, self._address_of = services, feeds, address_of
        self._logins = services.store.browser_logins
        self._guests: OrderedDict[str, BrowserSession] = OrderedDict()
        self._players: OrderedDict[str, BrowserSession] = OrderedDict()

    def remembered(self, request: web.Request) -> BrowserSession | None:
        """Without a look at whether its login still holds."""
        key = _key_of(request)
        return self._guests.get(key) or self._players.get(key)

    def handle_of(self, request: web.Request) -> str | None:
        """Likewise, and even before the first request after a restart has made its session."""
        login = self._logins.get(_key_of(request), self._services.hall.wall())
        return login.handle if login else None

    async def of(self, request: web.Request) -> BrowserSession | None:
        key, accounts = _key_of(request), self._services.store.accounts
        if key in self._guests:
            self._guests.move_to_end(key)
            return self._guests[key]
        handle = self.handle_of(request)
        login = await accounts.login(handle) if handle else None
        account = login and await accounts.load(login.id)  # which reads its rights afresh
        kept = self._logins.get(key, self._services.hall.wall())
        same_password = (
            login and kept and digest_of(login.password_hash or "") == kept.password_digest
        )
        if not (account and same_password) or account.banned:
            self.end(request)
            return None
        if key not in self._players:
            account.address = account.address or self._address_of(request)
            self._add(key, request, account)
        self._players.move_to_end(key)
        return self._players[key]

    def begin(self, request: web.Request, response: web.StreamResponse) -> None:
        """Gives the browser a guest's session."""
        self._add(self._new_cookie(request, response), request, None)

    async def log_in(
        self, request: web.Request, response: web.StreamResponse, account: Account, hashed: str
    ) -> None:
        self._add(key := self._new_cookie(request, response), request, account)
        await self._store(key, account, hashed)

    async def note_password(self, request: web.Request, account: Account, hashed: str) -> None:
        """This browser's login outlasts the change, which ends all the others."""
        await self._store(_key_of(request), account, hashed)

    def end(self, request: web.Request, response: web.StreamResponse | None = None) -> None:
        self._logins.remove(key := _key_of(request))
        if session := self._guests.pop(key, None) or self._players.pop(key, None):
            session.leave()
            for sender in session.senders:
                sender.cut_off()
        if response is not None:
            response.del_cookie(_cookie_name(request))

    async def _store(self, key: str, account: Account, hashed: str) -> None:
        now = self._services.hall.wall()
        self._logins.add(key, BrowserLogin(account.id or 0, account.name, digest_of(hashed), now))
        await self._logins.flush_briefly()

    def _add(self, key: str, request: web.Request, account: Account | None) -> None:
        sessions, address = self._players if account else self._guests, self._address_of(request)
        idle = (old for old, session in sessions.items() if not (session.senders or session.player))
        for old in list(itertools.islice(idle, max(0, len(sessions) + 1 - MOST_SESSIONS))):
            del sessions[old]
        sessions[key] = BrowserSession(self._services, self._feeds, account, address)

    def _new_cookie(self, request: web.Request, response: web.StreamResponse) -> str:
        """In place of any that the browser had. Returns its key."""
        self.end(request)
        response.set_cookie(
            _cookie_name(request),
            token := secrets.token_urlsafe(32),
            max_age=LOGIN_SECONDS,
            httponly=True,
            samesite="Lax",
            secure=self._services.hall.settings.web.url.startswith("https:") or None,
        )
        return digest_of(token)


def _key_of(request: web.Request) -> str:
    return digest_of(request.cookies.get(_cookie_name(request), ""))


def _cookie_name(request: web.Request) -> str:
    """Browsers share cookies among a host's ports, and a host may run several servers."""
    port = request.host.rpartition(":")[2]
    return f"visit{port}" if port.isascii() and port.isdigit() else "visit"
