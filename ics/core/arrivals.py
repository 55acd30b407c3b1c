"""Arrivals, departures, and the wait for a player whose connection dropped."""

from dataclasses import dataclass

from ics.core.account import Account
from ics.core.chat import Chat
from ics.core.delivery import EventQueue
from ics.core.events import Dismissed, Notice, TableNotice
from ics.core.examinations import Examinations
from ics.core.formula import set_formulas
from ics.core.game import Game
from ics.core.games import Games
from ics.core.observers import Observers
from ics.core.offers import Offers
from ics.core.player import Player, Receiver
from ics.core.pool import Pool
from ics.core.presence import Presence
from ics.core.results import Ledger
from ics.core.seeks import Seeks
from ics.core.timers import TimeSource
from ics.errors import Remediable, Remedy, UserError
from ics.settings import PlaySettings

LOGONS_KEPT = 10
SETUP_MS = 2000  # for a client to set itself up, before it is handed a game
CONSOLE = "Your engine is playing, so this login can chat and watch, but not play."


@dataclass
class Arrivals:
    play: PlaySettings
    time: TimeSource
    ledger: Ledger
    events: EventQueue
    presence: Presence
    offers: Offers
    seeks: Seeks
    observers: Observers
    examinations: Examinations
    chat: Chat
    games: Games
    pool: Pool

    def __post_init__(self) -> None:
        self.games.on_end.append(self._game_ended)

    def arrive(
        self, account: Account, receiver: Receiver, *, timeseal: int = 0, hosted: int | None = None
    ) -> Player:
        """Logs a player in, in place of anyone who holds the name; or beside their engine."""
        set_formulas(account, account.preferences.formulas)
        key, earlier = account.name.lower(), self.presence.seated(account.name)
        if earlier and (earlier.hosted or (earlier.engine and earlier.receiver and not hosted)):
            console = Player(account, receiver, timeseal=timeseal, active_at=self.time.now())
            self.chat.tune_in(console)
            self._make_console(console)
            return console
        if earlier and earlier.receiver and hosted:
            self._stand_down(earlier)
            self._make_console(earlier)
        elif earlier:
            self.dismiss(earlier, f"{account.name} has arrived - you can't both be logged in.")
        player = self.presence.awaited.pop(key, None)
        if player is None or player.account is not account:
            player = Player(account, hosted=hosted)
        player.receiver, player.timeseal, player.follows = receiver, timeseal, None
        player.interface = player.engine = player.busy = ""
        player.lag_ms = player.awaited_until = None
        player.arrived_at = player.active_at = self.time.now()
        player.set_timer(self.time.call_later(SETUP_MS, lambda: self.make_ready(player)))
        self._note_seen(player, arrived=True)
        self.chat.tune_in(player)
        self.presence.add(player)
        for game in player.games:
            game.watch_the_clock()
            back = TableNotice(game.number, f"{player.name} is back.", of_a_connection=True)
            self.events.send(game.opponent_of(player), back)
            self.events.broadcast(game.spectators, back)
        return player

    def take_over(self, console: Player, *, by_hand: bool) -> Player:
        """The player that a console becomes, in place of the account's engine."""
        engine, receiver = self.presence.seated(console.name), console.receiver
        if not (console.console and receiver):
            raise UserError("No engine of yours is logged in beside you.")
        if engine and engine.hosted:
            reason = "Nobody can take over from a hosted engine."
            raise Remediable(reason, Remedy.READ_OF_HOSTING, 'See "help hosted".')
        self.depart(console)
        if engine:
            self.dismiss(engine, f"{engine.name} has arrived - you can't both be logged in.")
        player = self.arrive(console.account, receiver, timeseal=console.timeseal)
        player.interface, player.busy = console.interface, console.busy
        if by_hand:
            self.pool.leave(player)
            self.make_ready(player)
            for game in player.games:
                self.games.mark_by_hand(game, player)
        return player

    def make_ready(self, player: Player) -> None:
        """The client can take a game now, so it gets the one that is waiting, if any."""
        if player.ready or player.receiver is None:
            return
        player.set_timer(None)
        player.ready = True
        for game in player.games:
            if not game.settling:
                self.games.introduce(game, player, resumed=True)
        self.games.resume_interrupted(player)

    def dismiss(self, player: Player, reason: str) -> None:
        if player.receiver is not None:
            self.events.send(player.receiver, Dismissed(reason))
            self.depart(player)

    def evict(self, name: str, reason: str) -> bool:
        """Dismisses every login of the account. False if there is none."""
        found = [
            p for p in (self.presence.consoles.get(name.lower()), self.presence.get(name)) if p
        ]
        for player in found:
            self.dismiss(player, reason)
        return bool(found)

    def depart(self, player: Player) -> None:
        """Logs a player out. The game of one who may return goes on for a while without them."""
        player.receiver, player.ready = None, False
        self.examinations.leave(player)
        self.observers.follow(player, None)
        self.observers.stop_all(player)
        self.chat.tune_out(player)
        for audience in self.events.audience.values():
            audience.discard(player)
        if player.console:
            del self.presence.consoles[player.name.lower()]
            return
        self._stand_down(player)
        self._note_seen(player, arrived=False)
        if player.hosted or (player.account.guest and not player.may_return):
            self._give_up_on(player)
        elif player.games:
            self._wait_for(player)
        self._promote_console(player.name)

    def _stand_down(self, player: Player) -> None:
        """Gives up the name, and all that could lead to a game."""
        player.set_timer(None)
        self.offers.drop_all(player, f"{player.name} has left")
        self.seeks.remove(player.seeks)
        if not player.games:  # or they keep their place for as long as the game waits
            self.pool.leave(player)
        self.presence.remove(player)

    def _make_console(self, player: Player) -> None:
        if earlier := self.presence.consoles.get(player.name.lower()):
            self.dismiss(earlier, f"{player.name} has arrived - you can't both be logged in.")
        self.presence.consoles[player.name.lower()] = player
        player.console = player.ready = True
        engine = self.presence.seated(player.name)
        how = ', and "takeover" puts you in its place' if engine and not engine.hosted else ""
        text = f'{CONSOLE} "observe {player.name}" shows its game{how}.'
        self.events.send(player, Notice(text, without_commands=CONSOLE))

    def _promote_console(self, name: str) -> None:
        if not self.presence.seated(name) and name.lower() in self.presence.consoles:
            player = self.presence.consoles.pop(name.lower())
            player.console, player.arrived_at = False, self.time.now()
            self.presence.add(player)

    def _note_seen(self, player: Player, *, arrived: bool) -> None:
        if not player.hosted:  # whose owner has yet to see the news
            account, now = player.account, self.time.wall()
            account.last_seen = now
            account.logons = [*account.logons, (now, arrived)][-LOGONS_KEPT:]
            self.ledger.remember(account, "last_seen", "logons")

    def _wait_for(self, player: Player) -> None:
        seconds = self.play.reconnect_seconds
        self.presence.awaited[player.name.lower()] = player
        timer = self.time.call_later(round(seconds * 1000), lambda: self._give_up_on(player))
        player.set_timer(timer)
        player.awaited_until = self.time.now() + round(seconds * 1000)
        for game in player.games:
            if not game.settling:
                text = f"{player.name} has disconnected, and has {seconds:g} seconds to come back."
                self.games.tell_table(game, text, of_a_connection=True)

    def _give_up_on(self, player: Player) -> None:
        for game in list(player.games):
            self.games.abandon(game, player)

    def _game_ended(self, game: Game) -> None:
        awaited = self.presence.awaited
        for player in game.players.values():
            if player.receiver is not None:
                self.games.resume_interrupted(player)
                if player.free:
                    self.presence.announce_availability(player)
            elif not player.games and awaited.get(player.name.lower()) is player:
                del awaited[player.name.lower()]
                self.pool.leave(player)
                player.set_timer(None)
                self._promote_console(player.name)
