"""Makes accounts and checks passwords, for every way in, and slows down whoever guesses.

Nothing is ever locked, since a lock would let anyone shut a classmate out. Instead, once one
address has failed often on one account, its attempts there are checked in turn, a pause apart.
"""

import asyncio
import logging
from collections import OrderedDict
from dataclasses import dataclass, field

from ics.allowance import Allowance, is_loopback, network_of
from ics.core.account import Account
from ics.core.handles import check_not_official
from ics.core.timers import TimeSource
from ics.errors import UserError
from ics.passwords import password_matches
from ics.settings import LimitSettings
from ics.store.accounts import Accounts, Login

log = logging.getLogger(__name__)

FREE_FAILURES = 10
PAUSE_MS = 3000
FORGIVEN_AFTER_MS = 15 * 60_000
LONGEST_QUEUE = 20
MOST_REMEMBERED = 10_000


class WrongPassword(UserError):
    pass


@dataclass(slots=True)
class Attempts:
    """Those on one account from one address."""

    failures: int = 0
    failed_at: int = 0
    queued: int = 0
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Logins:
    def __init__(self, accounts: Accounts, time: TimeSource, limits: LimitSettings) -> None:
        self._accounts, self._time, self._limits = accounts, time, limits
        self._registrations: OrderedDict[str, Allowance] = OrderedDict()
        self._attempts: OrderedDict[tuple[str, int], Attempts] = OrderedDict()

    async def register(self, name: str, hashed: str, address: str) -> Account:
        check_not_official(name)
        now, most, key = self._time.now(), self._limits.registrations_per_hour, network_of(address)
        allowance = self._registrations.setdefault(key, Allowance(most, most / 3600, now))
        if len(self._registrations) > MOST_REMEMBERED:
            self._registrations.popitem(last=False)
        if not (is_loopback(address) or allowance.spend(now)):
            raise UserError(f"Your address may register {most} accounts an hour. Try again later.")
        account_id = await self._accounts.create(name, hashed, self._time.wall())
        log.info("%s was registered from %s", name, address)
        account = await self._accounts.load(account_id)
        account.address = address
        return account

    async def check(self, login: Login, password: str, address: str) -> Account:
        """The account, if that is its password and it may come in."""
        attempts = self._attempts_on(login, address)
        attempts.queued += 1
        try:
            self._check_room(attempts)
            async with attempts.turn:
                self._check_room(attempts)  # a burst may have queued before the first failure
                if attempts.failures >= FREE_FAILURES:
                    await self._sleep_until(attempts.failed_at + PAUSE_MS)
                if not await password_matches(password, login.password_hash):
                    attempts.failures, attempts.failed_at = attempts.failures + 1, self._time.now()
                    log.warning("wrong password for %s from %s", login.handle, address)
                    raise WrongPassword(f"That is not the password of {login.handle}.")
        finally:
            attempts.queued -= 1
        account = await self._accounts.load(login.id)
        if account.banned:
            log.warning("%s is banned, and was refused from %s", login.handle, address)
            raise UserError(f"{login.handle} is banned from this server.")
        account.address = address
        return account

    def _attempts_on(self, login: Login, address: str) -> Attempts:
        key = network_of(address), login.id
        attempts = self._attempts.setdefault(key, Attempts())
        self._attempts.move_to_end(key)
        if len(self._attempts) > MOST_REMEMBERED:
            self._attempts.popitem(last=False)
        if self._time.now() - attempts.failed_at > FORGIVEN_AFTER_MS:
            attempts.failures = 0
        return attempts

    def _check_room(self, attempts: Attempts) -> None:
        if attempts.failures >= FREE_FAILURES and attempts.queued > LONGEST_QUEUE:
            raise UserError("Too many logins to that account are waiting. Try again shortly.")

    async def _sleep_until(self, due: int) -> None:
        if (delay := due - self._time.now()) > 0:
            rung = asyncio.Event()
            self._time.call_later(delay, rung.set)
            await rung.wait()
