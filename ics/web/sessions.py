"""Which session a cookie stands for. They are kept in memory, so a restart logs browsers out."""

import itertools
import secrets
from collections import OrderedDict

from aiohttp import web

from ics.app.services import Services
from ics.core.account import Account
from ics.web.session import BrowserSession

MOST_SESSIONS = 10_000  # of guests, and as many again of players, whom guests must not crowd out
COOKIE_DAYS = 30


class BrowserSessions:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._guests: OrderedDict[str, BrowserSession] = OrderedDict()
        self._players: OrderedDict[str, BrowserSession] = OrderedDict()

    def remembered(self, request: web.Request) -> BrowserSession | None:
        """Without a look at whether its login still holds."""
        token = request.cookies.get(_cookie_name(request), "")
        return self._guests.get(token) or self._players.get(token)

    async def of(self, request: web.Request) -> BrowserSession | None:
        token = request.cookies.get(_cookie_name(request), "")
        if token in self._guests:
            self._guests.move_to_end(token)
            return self._guests[token]
        session = self._players.get(token)
        if session is None or session.account is None:
            return None
        self._players.move_to_end(token)
        accounts = self._services.store.accounts
        login = await accounts.login(session.account.name)
        account = login and await accounts.load(login.id)  # which reads its rights afresh
        if (
            login
            and account
            and login.password_hash == session.password_hash
            and not account.banned
        ):
            return session
        self.end(request)
        return None

    def begin(
        self,
        request: web.Request,
        response: web.StreamResponse,
        address: str,
        account: Account | None = None,
        password_hash: str | None = None,
    ) -> BrowserSession:
        """Gives the browser a new session, in place of any that it had."""
        self.end(request)
        token, sessions = secrets.token_urlsafe(32), self._players if account else self._guests
        idle = (key for key, session in sessions.items() if not (session.senders or session.player))
        for key in list(itertools.islice(idle, max(0, len(sessions) + 1 - MOST_SESSIONS))):
            del sessions[key]
        sessions[token] = BrowserSession(self._services, account, password_hash, address)
        response.set_cookie(
            _cookie_name(request),
            token,
            max_age=COOKIE_DAYS * 86_400,
            httponly=True,
            samesite="Lax",
            secure=self._services.hall.settings.web.url.startswith("https:") or None,
        )
        return sessions[token]

    def end(self, request: web.Request, response: web.StreamResponse | None = None) -> None:
        token = request.cookies.get(_cookie_name(request), "")
        if session := self._guests.pop(token, None) or self._players.pop(token, None):
            session.leave()
            for sender in session.senders:
                sender.cut_off()
        if response is not None:
            response.del_cookie(_cookie_name(request))


def _cookie_name(request: web.Request) -> str:
    """Browsers share cookies among a host's ports, and a host may run several servers."""
    port = request.host.rpartition(":")[2]
    return f"visit{port}" if port.isascii() and port.isdigit() else "visit"
