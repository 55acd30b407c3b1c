"""What a command has to work with: who typed it, on which connection, to which server."""

from dataclasses import dataclass, field
from typing import Protocol

import chess

from ics.app.actions import Actions, NotPlaying
from ics.core.account import Account
from ics.core.examination import Examination
from ics.core.player import Player
from ics.core.presence import NoSuchPlayer
from ics.core.tables import Table
from ics.errors import UserError, suggestion
from ics.rules.notation import Spelling
from ics.text.handles import HANDLE, complete
from ics.text.typed import whole_number

MOST_NAMES_TO_COMPARE = 1000
NO_MATCH = "There is no player matching the name {}."
# In `examine` and `rank`, no handle has ever gone before these.
KEYWORDS = {
    *("chess", "suicide", "antichess", "giveaway", "fischerandom", "wild"),
    *("pool", "lightning", "blitz", "standard"),
}


@dataclass(slots=True)
class ClientVariables:
    """These last for one connection, since they describe the program and not the person."""

    style: int = 1
    flip: int = 0
    gin: int = 0
    availinfo: int = 0
    pin: int = 0
    promote: chess.PieceType = chess.QUEEN
    variants: frozenset[str] = frozenset()
    """The only ones in which the client is given a tournament's games. Empty for all."""


class Terminal(Protocol):
    address: str

    async def ask_secret(self, prompt: str) -> str:
        """Reads one line that is not echoed."""

    async def become(self, account: Account) -> None:
        """Logs the connection in afresh, as someone else."""

    def hang_up_after_reply(self) -> None: ...


@dataclass(slots=True, eq=False)
class Caller(Actions):
    terminal: Terminal
    variables: ClientVariables = field(default_factory=ClientVariables)
    ivars: set[str] = field(default_factory=set)
    """The interface variables that are on."""
    last_told: str | None = None
    last_channel: int | None = None

    @property
    def site_address(self) -> str:
        """Empty if there is no website."""
        port = self.services.web_port
        return self.hall.settings.web.url or (f"http://HOST:{port}" if port else "")

    def remember(self, *fields: str) -> None:
        self.hall.ledger.remember(self.account, *fields)

    def online(self, typed: str) -> Player:
        try:
            return Actions.online(self, typed)
        except NoSuchPlayer as error:
            raise UserError(NO_MATCH.format(typed) + error.hint) from None

    def move_as_typed(self, spelling: Spelling, claimed: int | None = None) -> None:
        promote_to, strict = self.variables.promote, "movecase" in self.ivars
        self.move_as_spelt(spelling, claimed, promote_to=promote_to, strict_case=strict)

    def examining(self) -> Examination:
        if self.player.examining is None:
            raise NotPlaying('You are not examining a game. See "help examine".')
        return self.player.examining

    def table(self, word: str | None = None) -> Table:
        """The game with that number or that player; by default the caller's own or primary one."""
        if word is None:
            own = (
                self.player.game or self.player.examining or next(iter(self.player.observing), None)
            )
            if own is None:
                raise NotPlaying("You are not playing, examining or observing a game.")
            return own
        if (number := whole_number(word)) is not None:
            if table := self.hall.tables.get(number):
                return table
            raise UserError('There is no such game. "games" lists those in progress.')
        player = self.hall.presence.seated(word) or self.online(word)
        if table := player.games[-1] if player.games else player.examining:
            return table
        raise UserError(f"{player.name} is not playing a game.")

    async def known(self, typed: str | None) -> Account:
        """The account of a player who is here or registered; by default the caller's own."""
        if typed is None:
            return self.account
        presence, accounts = self.hall.presence, self.store.accounts
        if player := presence.get(typed):
            return player.account
        if account := await self.registered(typed):
            return account
        here = presence.names_near(typed)
        if name := complete(typed, here) or complete(typed, await accounts.handles(typed, 10)):
            return await self.known(name)
        names = here + await accounts.handles(typed[0], MOST_NAMES_TO_COMPARE)
        raise UserError(NO_MATCH.format(typed) + suggestion(typed, names))

    async def is_a_handle(self, word: str) -> bool:
        """Whether a word that could also be a variant, such as Horde, stands for a player."""
        if word.lower() in KEYWORDS or not HANDLE.fullmatch(word):
            return False
        return bool(self.hall.presence.get(word) or await self.store.accounts.login(word))

    async def registered(self, name: str) -> Account | None:
        """By a handle in full. Its owner and the staff may also give a course id."""
        accounts, me = self.store.accounts, self.account
        login = await accounts.login(name)
        if login and (login.name == login.handle or login.id == me.id or me.staff):
            return await accounts.find(login.id)
        return None
