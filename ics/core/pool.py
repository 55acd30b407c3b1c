"""The 211 pool, which pairs its entrants for rated games."""

import math
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import chess

from ics.core.delivery import EventQueue
from ics.core.game import Game
from ics.core.games import Games
from ics.core.pairing import RECENT_OPPONENT_PENALTIES, Candidate, distance, may_meet, pair
from ics.core.player import Player
from ics.core.ratings import Rating
from ics.core.results import Results
from ics.core.terms import Origin, terms_set_by
from ics.core.timers import Timer, TimeSource
from ics.errors import Remediable, Remedy
from ics.rules.outcome import Ending
from ics.rules.variants import Category
from ics.settings import PoolSettings

# A house bot that one has just played is passed over only for another that is not much further.
HOUSE_REPEAT_PENALTY = 300
BAND = 40  # the most entrants that are paired at once
MOST_RETURNS = 50_000
NEW = Rating()


@dataclass(slots=True)
class PoolPlace:
    since: int
    stays: bool
    avoids: Collection[str] = ()
    """House bots that it is not to be given."""


@dataclass(slots=True)
class Form:
    """What pairing remembers of a player's pool games since the server started."""

    recent: deque[str] = field(default_factory=lambda: deque(maxlen=len(RECENT_OPPONENT_PENALTIES)))
    extra_whites: int = 0
    last_started: int = -1


@dataclass
class Pool:
    settings: PoolSettings
    time: TimeSource
    events: EventQueue
    results: Results
    games: Games

    def __post_init__(self) -> None:
        self.terms = terms_set_by(self.settings)
        self.entries: dict[Player, PoolPlace] = {}
        self.live: set[Game] = set()
        self._playing = 0
        """The players in those games, without the house bots."""
        self.paused = False
        self.book: Sequence[str] = ()
        """The FENs from which its games start, if they do not start as usual."""
        self._returns: dict[frozenset[str], tuple[str, str]] = {}
        """For two who owe each other the return game of an opening: its FEN, and who has White."""
        self._house: list[Player] = []
        self._form: defaultdict[str, Form] = defaultdict(Form)
        self._next_wave: Timer | None = None
        self.games.on_start.append(self._game_started)
        self.games.on_end.append(self._game_ended)

    def enter(self, player: Player, *, stay: bool, avoid: Collection[str] = ()) -> None:
        """A player who is in a game is paired once it is over."""
        if player.account.guest:
            reason = "The pool is for registered players."
            raise Remediable(reason, Remedy.REGISTER, 'See "help register".')
        player.check_can_follow(self.terms)
        self.entries.setdefault(player, PoolPlace(self.time.now(), stay, avoid)).stays = stay
        self._plan_wave()

    def leave(self, player: Player) -> bool:
        if player in self._house:
            self._house.remove(player)
        return self.entries.pop(player, None) is not None

    def add_house_bot(self, bot: Player) -> None:
        self._house.append(bot)
        self._plan_wave()

    def _game_started(self, game: Game) -> None:
        in_pool = game.terms.origin is Origin.POOL
        for color, player in game.players.items():
            if player in self.entries and not self.entries[player].stays:
                del self.entries[player]
            if in_pool:
                form = self._form[player.name]
                form.recent.appendleft(game.opponent_of(player).name)
                form.extra_whites += 1 if color == chess.WHITE else -1
                form.last_started = self.time.now()
        if in_pool:
            self.live.add(game)
            self._playing += _entrants_in(game)

    def _game_ended(self, game: Game) -> None:
        if game in self.live:
            self.live.remove(game)
            self._playing -= _entrants_in(game)
        outcome = game.record.outcome
        # Someone who has walked away would otherwise lose a game every half minute.
        if outcome and outcome.ending is Ending.NO_SHOW and outcome.side is not None:
            absent = game.players[outcome.side]
            if self.entries.pop(absent, None):
                self.events.notify(absent, "You made no first move, so you have left the 211 pool.")
        for player in game.players.values():
            if entry := self.entries.get(player):
                entry.since = self.time.now()

    def _plan_wave(self) -> None:
        if self._next_wave is None and not self.games.closed:
            delay = round(self.settings.wave_seconds * 1000)
            self._next_wave = self.time.call_later(delay, self._wave)

    def _wave(self) -> None:
        self._next_wave = None
        if self.entries or (self._house and self.settings.house_games):
            self._plan_wave()
        if self.open:
            self._pair_entrants()
            self._pair_house_bots()

    @property
    def open(self) -> bool:
        return not (self.paused or self.games.closed or self.results.fault)

    def _can_play(self, player: Player) -> bool:
        free = not (player.games or player.called) and player.ready
        return free and player in self.entries and player.can_follow(self.terms)

    def _pair_entrants(self) -> None:
        """Pairing takes time by the square of the entrants, so a crowd is split by rating."""
        waiting = [player for player in self.entries if self._can_play(player)]
        playing = self._playing
        if len(waiting) <= BAND:
            self._pair_bands(waiting, playing)
            return
        waiting.sort(key=lambda player: player.account.ratings.get(Category.POOL, NEW).value)
        self.time.call_later(0, lambda: self._pair_bands(waiting, playing))

    def _pair_bands(self, entrants: list[Player], playing: int) -> None:
        """One band now, and the rest after any moves that are waiting."""
        if not self.open:
            return
        if rest := entrants[BAND:]:
            self.time.call_later(0, lambda: self._pair_bands(rest, playing))
        settings = self.settings
        waiting = {player.name: player for player in entrants[:BAND] if self._can_play(player)}
        candidates = [self._candidate(player) for player in waiting.values()]
        # With the house at hand, a wait for a fresh opponent ends with a bot and not a rematch.
        rematch_seconds = math.inf if self._house else settings.fresh_opponent_seconds
        for one, other in pair(candidates, playing, rematch_seconds, house=bool(self._house)):
            self._start(waiting.pop(one.name), waiting.pop(other.name))
        house = {bot.name for bot in self._house}
        for entrant in map(self._candidate, waiting.values() if house else ()):
            # The odd one out of a small pool waits longer after a game with a bot, or they would
            # be busy with the next whenever the others came free.
            just_had_a_bot = self._playing and house.intersection(entrant.recent[:1])
            lone = self._has_nobody(entrant, waiting.values()) and not just_had_a_bot
            patience = settings.house_opponent_seconds if lone else settings.fresh_opponent_seconds
            if entrant.waited >= patience and (bot := self._closest_bot(waiting[entrant.name])):
                self._start(waiting[entrant.name], bot)
                return  # whoever is left is now alone, and is judged so in the next wave

    def _has_nobody(self, entrant: Candidate, waiting: Iterable[Player]) -> bool:
        others = (self._candidate(player) for player in waiting if player.name != entrant.name)
        return not any(may_meet(entrant, other, house=True) for other in others)

    def _closest_bot(self, player: Player) -> Player | None:
        def gap(bot: Player) -> float:
            repeat = HOUSE_REPEAT_PENALTY if bot.name in entrant.recent[:1] else 0
            return abs(bot.account.rating(Category.POOL).value - entrant.rating) + repeat

        entrant, avoids = self._candidate(player), self.entries[player].avoids
        return min((bot for bot in self._house if bot.name not in avoids), key=gap, default=None)

    def _pair_house_bots(self) -> None:
        """Starts a game for the bot that has rested longest, if the house is short of games."""
        played = {game for bot in self._house for game in bot.games} & self.live
        own = [game for game in played if all(p.house for p in game.players.values())]
        rested = [bot for bot in self._house if not any(game in own for game in bot.games)]
        if len(own) < self.settings.house_games and len(self._house) > 1:
            first = min(rested or self._house, key=lambda bot: self._form[bot.name].last_started)
            others = [bot for bot in self._house if bot is not first]
            me = self._candidate(first)
            self._start(first, min(others, key=lambda bot: distance(me, self._candidate(bot))))

    def last_opponents(self, name: str) -> tuple[str, ...]:
        return tuple(self._form[name].recent)

    def _candidate(self, player: Player) -> Candidate:
        entry = self.entries.get(player)
        waited = (self.time.now() - entry.since) / 1000 if entry else 0
        rating = player.account.rating(Category.POOL).value
        recent = self.last_opponents(player.name)
        return Candidate(player.name, rating, waited, recent, player.account.team)

    def _start(self, player: Player, opponent: Player) -> None:
        """White goes to whoever has had it less. An entrant's balance outranks a house bot's."""
        lead = self._form[player.name].extra_whites
        if player.house or not opponent.house:
            lead -= self._form[opponent.name].extra_whites
        color = None if lead == 0 else lead < 0
        pair, terms = frozenset((player.name, opponent.name)), self.terms
        if owed := self._returns.pop(pair, None):
            terms, color = replace(terms, fen=owed[0]), owed[1] == player.name
        elif self.book:
            terms = replace(terms, fen=self.games.rng.choice(self.book))
        if not (player.can_follow(terms) and opponent.can_follow(terms)):
            terms = self.terms  # lichess's clients take a FEN only for ordinary chess
        game = self.games.start_between(player, opponent, terms, color)
        if terms.fen and not owed:
            self._returns[pair] = terms.fen, game.record.black.name
            if len(self._returns) > MOST_RETURNS:
                del self._returns[next(iter(self._returns))]


def _entrants_in(game: Game) -> int:
    return sum(not player.house for player in game.players.values())
