"""Makes accounts and checks passwords, for every way in, and slows down whoever guesses.

Nothing is ever locked, since a lock would let anyone shut a classmate out. Instead, once one
address has failed often under one name, its attempts there are checked in turn, a pause apart.
Connections that have not failed yet go first, and the pause shrinks as the queue grows, so that
the owner gets in even from the guesser's own address.
"""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from ics.app.passwords import hash_password, password_matches
from ics.core.account import Account
from ics.core.timers import TimeSource
from ics.errors import Busy, UserError
from ics.runtime.rate_limits import TokenBucket, is_loopback, network_of
from ics.settings import LimitSettings
from ics.store.accounts import Accounts, Login
from ics.text.handles import check_not_official

log = logging.getLogger(__name__)

FREE_FAILURES = 10
PAUSE_MS, SHORTEST_PAUSE_MS = 3000, 500
QUEUE_MS = 15_000  # in which a whole queue is checked, if the shortest pause allows
FORGIVEN_AFTER_MS = 15 * 60_000
LONGEST_QUEUE = 1000
MOST_REMEMBERED = 10_000
TOO_MANY = "Too many logins to that account are waiting. Try again shortly."


class WrongPassword(UserError):
    pass


@dataclass(slots=True)
class Attempts:
    """Those under one name from one address."""

    failures: int = 0
    failed_at: int = 0
    queued: int = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    turn_to_retry: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Taken before `turn` by a connection that has failed already."""


class Logins:
    def __init__(self, accounts: Accounts, time: TimeSource, limits: LimitSettings) -> None:
        self._accounts, self._time, self._limits = accounts, time, limits
        self._registrations: OrderedDict[str, TokenBucket] = OrderedDict()
        self._attempts: OrderedDict[tuple[str, str], Attempts] = OrderedDict()
        self._hashing: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def hash(self, password: str, address: str) -> str:
        async with self._turn_to_hash(address):
            return await hash_password(password)

    async def change_password(self, account: Account, hashed: str) -> None:
        await self._accounts.update(account.id or 0, password_hash=hashed)
        log.info("%s changed their password", account.name)

    async def register(self, name: str, hashed: str, address: str) -> Account:
        check_not_official(name, self._accounts.staff)
        now, most, key = self._time.now(), self._limits.registrations_per_hour, network_of(address)
        bucket = self._registrations.setdefault(key, TokenBucket(most, most / 3600, now))
        if len(self._registrations) > MOST_REMEMBERED:
            self._registrations.popitem(last=False)
        if not (is_loopback(address) or bucket.spend(now)):
            raise UserError(f"Your address may register {most} accounts an hour. Try again later.")
        try:
            account_id = await self._accounts.create(name, hashed, self._time.wall())
        except UserError:
            bucket.left += 1
            raise
        log.info("%s was registered from %s", name, address)
        account = await self._accounts.load(account_id)
        account.address = address
        return account

    async def check(
        self,
        login: Login,
        password: str,
        address: str,
        *,
        retrying: bool = False,
        has_left: Callable[[], bool] = lambda: False,
    ) -> Account:
        """The account, if that is its password and it may come in."""
        attempts = self._attempts_on(login, address)
        if attempts.queued >= LONGEST_QUEUE:
            raise Busy(TOO_MANY)
        attempts.queued += 1
        try:
            async with attempts.turn_to_retry if retrying else nullcontext(), attempts.turn:
                if attempts.failures >= FREE_FAILURES:
                    if has_left():  # or a guesser could fill the queue without staying in it
                        raise Busy(TOO_MANY)
                    pause = max(SHORTEST_PAUSE_MS, min(PAUSE_MS, QUEUE_MS // attempts.queued))
                    await self._sleep_until(attempts.failed_at + pause)
                async with self._turn_to_hash(address):
                    right = await password_matches(password, login.password_hash)
                if not right:
                    attempts.failures, attempts.failed_at = attempts.failures + 1, self._time.now()
                    log.warning("wrong password for %s from %s", login.handle, address)
                    raise WrongPassword(f"That is not the password of {login.name}.")
        finally:
            attempts.queued -= 1
        account = await self._accounts.load(login.id)
        if account.banned:
            log.warning("%s is banned, and was refused from %s", login.handle, address)
            raise UserError(f"{login.handle} is banned from this server.")
        account.address = address
        return account

    def _attempts_on(self, login: Login, address: str) -> Attempts:
        # Not by the account, or the pauses would show which handle a course id belongs to.
        key = network_of(address), login.name
        attempts = self._attempts.setdefault(key, Attempts())
        self._attempts.move_to_end(key)
        if len(self._attempts) > MOST_REMEMBERED:
            self._attempts.popitem(last=False)
        if self._time.now() - attempts.failed_at > FORGIVEN_AFTER_MS:
            attempts.failures = 0
        return attempts

    def _turn_to_hash(self, address: str) -> asyncio.Lock:
        """One hash at a time for each address, so that no one address can fill the queue."""
        return self._hashing.setdefault(network_of(address), asyncio.Lock())

    async def _sleep_until(self, due: int) -> None:
        if (delay := due - self._time.now()) > 0:
            rung = asyncio.Event()
            self._time.call_later(delay, rung.set)
            await rung.wait()
