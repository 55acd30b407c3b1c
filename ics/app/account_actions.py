"""What can be done with one's own account, whether or not one is in the hall."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ics.app.services import Services
from ics.core.account import Account
from ics.core.chat import check_not_muted
from ics.core.events import MessageLeft
from ics.core.formula import set_formulas
from ics.core.player import Player
from ics.errors import UserError
from ics.text.formula import tidy

MOST_NOTES = 10


@dataclass(slots=True, eq=False)
class AccountActions:
    services: Services
    account: Account

    def set_preferences(self, values: Mapping[str, int]) -> None:
        for name, value in values.items():
            setattr(self.account.preferences, name, value)
        self._remember("preferences")
        for player in self._logins() if "open" in values else ():
            if not player.console:
                self.services.hall.presence.announce_availability(player)

    def set_formula(self, name: str, text: str) -> None:
        """`name` is "formula", or one of its parts."""
        texts = self.account.preferences.formulas | {name: text}
        set_formulas(self.account, {key: each for key, each in texts.items() if tidy(each)})
        self._remember("preferences")

    def set_notes(self, notes: Sequence[str]) -> None:
        """One who is muted can only take notes away."""
        if len(notes) > MOST_NOTES:
            raise UserError(f"You can have {MOST_NOTES} notes.")
        if not set(notes) <= set(self.account.notes):
            check_not_muted(self.account)
        self.account.notes = list(notes)
        self._remember("notes")

    def set_listed(self, list_name: str, entry: str, *, listed: bool) -> None:
        """`entry` is a handle as it is spelt, or the number of a channel."""
        hall = self.services.hall
        entries: set[str] = getattr(self.account.lists, list_name)
        if listed and entry == self.account.name:
            raise UserError("You cannot put yourself on a list.")
        if listed and entry not in entries and len(entries) >= hall.settings.limits.list_entries:
            raise UserError(f"A list holds {hall.settings.limits.list_entries} entries.")
        for player in self._logins():
            hall.chat.tune_out(player)
        (entries.add if listed else entries.discard)(entry)
        for player in self._logins():
            hall.chat.tune_in(player)
            if list_name == "notify" and not player.console:
                hall.presence.set_notify(player, entry, listed)
        self._remember("lists")

    async def leave_message(self, recipient: Account, text: str) -> None:
        hall, sender = self.services.hall, self.account
        if recipient.guest or recipient.house:
            raise UserError(f"{recipient.name} cannot receive messages.")
        if not recipient.admin:
            check_not_muted(sender)
        if sender.name in recipient.lists.censor and not sender.admin:
            raise UserError(f"{recipient.name} is censoring you.")
        now, most = hall.wall(), hall.settings.limits.messages
        number = await self.services.store.messages.send(sender, recipient, text, now, most)
        if player := hall.presence.get(recipient.name):
            notice = f'{sender.name} has left you a message. "messages" shows it.'
            left = MessageLeft(notice, number=number, author=sender.name, when=now, message=text)
            hall.send(player, left)

    def _logins(self) -> list[Player]:
        presence, name = self.services.hall.presence, self.account.name
        found = presence.get(name), presence.consoles.get(name.lower())
        return [player for player in found if player and player.account is self.account]

    def _remember(self, field: str) -> None:
        self.services.hall.ledger.remember(self.account, field)
