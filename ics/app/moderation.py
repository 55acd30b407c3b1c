"""What an administrator does to a running server, from the website or the prompt."""

import logging
from dataclasses import dataclass
from typing import Literal

from ics.app.services import Services
from ics.core.account import Account
from ics.core.events import Notice
from ics.errors import Forbidden, UserError
from ics.runtime.rate_limits import network_of
from ics.store.messages import Item

log = logging.getLogger(__name__)

SANCTIONS = {"ban": "banned", "mute": "muted"}


@dataclass(frozen=True, slots=True)
class Moderation:
    services: Services
    admin: Account

    def __post_init__(self) -> None:
        if not self.admin.admin:
            raise Forbidden("this is for administrators")

    def audit(self, action: str) -> None:
        """It is stored when the database can take it, so that an outage stops no administrator."""
        hall = self.services.hall
        log.info("admin %s: %s", self.admin.name, action)
        hall.ledger.audit(self.admin.name, hall.wall(), action.strip())

    async def audit_log(self, most: int, skip: int = 0) -> list[Item]:
        await self.services.writer.flush_briefly()
        return await self.services.store.audit.latest(most, skip)

    async def kick(self, name: str, reason: str) -> str:
        account = await self._subject(name)
        if not self._disconnect(account, "disconnected"):
            raise UserError(f"{account.name} is not logged in.")
        self.audit(f"kick {account.name} {reason}")
        return f"{account.name} has been disconnected."

    async def sanction(
        self, kind: Literal["ban", "mute"], name: str, reason: str = "", *, lift: bool = False
    ) -> str:
        hall, flag = self.services.hall, SANCTIONS[kind]
        account = await self._subject(name, may_be_admin=lift)
        if kind == "ban" and not lift:
            self._disconnect(account, flag)
        if getattr(account, flag) != lift:
            raise UserError(f"{account.name} is {'not' if lift else 'already'} {flag}.")
        setattr(account, flag, not lift)
        hall.ledger.remember(account, flag)
        if account.guest:
            hall.presence.sanctioned_guests[network_of(account.address)] = account
        state = f"{'no longer' if lift else 'now'} {flag}"
        if player := hall.presence.get(account.name):
            hall.notify(player, f"You are {state}.")
        self.audit(f"{'un' * lift}{kind} {account.name} {reason}")
        return f"{account.name} is {state}."

    def announce(self, text: str) -> None:
        self.audit(f"announce {text}")
        self.services.hall.chat.announce(self.admin, text)

    async def post_news(self, text: str) -> str:
        if not text:
            raise UserError("There is nothing to post.")
        hall = self.services.hall
        number = await self.services.store.news.add(self.admin.name, hall.wall(), text)
        self.audit(f"postnews {text}")
        hall.chat.announce(self.admin, text)  # those who are here count as having seen it
        return f"Posted as news item {number}."

    async def remove_news(self, number: int) -> str:
        if not await self.services.store.news.remove(number):
            raise UserError(f"There is no news item {number}.")
        self.audit(f"removenews {number}")
        return f"News item {number} is removed."

    def pause_pool(self, *, paused: bool) -> str:
        hall, state = self.services.hall, "paused" if paused else "running"
        if hall.pool.paused == paused:
            raise UserError(f"The 211 pool is already {state}.")
        hall.pool.paused = paused
        hall.broadcast(hall.pool.entries, Notice(f"The 211 pool is now {state}."))
        self.audit("pausepool" if paused else "resumepool")
        return f"The 211 pool is now {state}."

    async def _subject(self, name: str, *, may_be_admin: bool = False) -> Account:
        """The player with exactly that name: an abbreviation could hit the wrong one."""
        presence, accounts = self.services.hall.presence, self.services.store.accounts
        if player := presence.get(name):
            account: Account | None = player.account
        elif login := await accounts.login(name):
            account = await accounts.find(login.id)
        else:
            guests = presence.sanctioned_guests.values()
            account = next((each for each in guests if each.name.lower() == name.lower()), None)
        if account is None:
            raise UserError(f'There is no player named "{name}". Here a name is typed in full.')
        if account.house:
            raise UserError(f"{account.name} is a house bot; those are set up in config.toml.")
        if account.admin and not may_be_admin:
            raise UserError(f"{account.name} is an administrator; see: chess-ics user --help")
        return account

    def _disconnect(self, account: Account, how: str) -> bool:
        reason = f"You have been {how} by an administrator."
        return self.services.hall.arrivals.evict(account.name, reason)
