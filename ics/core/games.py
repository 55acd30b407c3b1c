"""The life of a game: its start, its moves, its end and the settling of its result."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import chess

from ics.core.account import color_due
from ics.core.adjournments import Adjournments
from ics.core.delivery import EventQueue
from ics.core.events import (
    PLAYING,
    BoardShown,
    Event,
    GameEnded,
    GameStarted,
    Role,
    TableNotice,
    Topic,
)
from ics.core.examinations import Examinations
from ics.core.game import Game
from ics.core.observers import Observers
from ics.core.offers import Offers
from ics.core.player import Player
from ics.core.presence import Presence
from ics.core.record import GameRecord, Side
from ics.core.results import Ledger, Results
from ics.core.seeks import Seeks
from ics.core.tables import Tables
from ics.core.terms import Origin, Terms
from ics.core.timers import TimeSource
from ics.errors import UserError
from ics.rules.outcome import Ending, Outcome, Status
from ics.rules.position import GamePosition
from ics.settings import LimitSettings, PlaySettings

log = logging.getLogger(__name__)

ON_TIME = (Ending.TIME, Ending.TIME_AGAINST_NO_MATERIAL, Ending.NO_SHOW)
MOST_PROCESSES = 16  # the games of a house bot that needs one for each
HOST_SILENCE_MS = 1200  # the client beside a hosted engine speaks twice a second, if it is well


@dataclass
class Games:
    play: PlaySettings
    limits: LimitSettings
    time: TimeSource
    rng: Random
    ledger: Ledger
    events: EventQueue
    results: Results
    tables: Tables
    presence: Presence
    offers: Offers
    seeks: Seeks
    observers: Observers
    examinations: Examinations
    adjournments: Adjournments
    next_id: int

    def __post_init__(self) -> None:
        self.live: dict[int, Game] = {}
        """By permanent id."""
        self.closed = False
        self.on_start: list[Callable[[Game], None]] = []
        self.on_end: list[Callable[[Game], None]] = []
        """Called once the result is committed."""

    def reserve_id(self) -> int:
        self.next_id += 1
        return self.next_id - 1

    def start(self, white: Player, black: Player, terms: Terms, game_id: int | None = None) -> Game:
        players = {chess.WHITE: white, chess.BLACK: black}
        self._check_free(white, black)
        terms = terms.dealt(self.rng)
        sides = {color: _side(player, terms) for color, player in players.items()}
        clocks = terms.initial_clocks()
        record = GameRecord(game_id or self.reserve_id(), terms, sides, self.time.wall(), clocks)
        self.ledger.revise(record)
        return self._seat(record, terms.start(), players, resumed=False)

    def start_between(
        self,
        player: Player,
        opponent: Player,
        terms: Terms,
        color: chess.Color | None = None,
        game_id: int | None = None,
    ) -> Game:
        """Gives `player` that colour, or else the one that is due.

        With time odds, they get the clock that the terms give to White, whatever their colour.
        """
        if color is None:
            color = color_due(player.account, opponent.account, terms)
        if color is None:
            color = self.rng.choice(chess.COLORS)
        if color == chess.WHITE:
            return self.start(player, opponent, terms, game_id)
        return self.start(opponent, player, terms.with_clocks_swapped(), game_id)

    def resume(self, record: GameRecord, player: Player, opponent: Player) -> Game:
        self._check_free(player, opponent)
        position = self.adjournments.position_of(record)
        self.adjournments.remove(record)
        record.outcome = record.ended_at = None
        self.ledger.revise(record)
        color = record.color_of(player.name)
        return self._seat(record, position, {color: player, not color: opponent}, resumed=True)

    def resume_interrupted(self, player: Player) -> None:
        """Takes up the interrupted games for which both players are now back and free."""
        for record in self.adjournments.interrupted(player.name):
            opponent = self.presence.get(record.opponent_of(player.name).name)
            if (
                opponent
                and not self.closed
                and all(
                    each.ready and each.free and not each.hosted and each.can_follow(record.terms)
                    for each in (player, opponent)
                )
            ):
                self.resume(record, player, opponent)

    def check_room(self, terms: Terms, *players: Player) -> None:
        """Refuses a game that the server cannot take on just now."""
        most = self.limits.games_per_bot
        if terms.rated and self.results.fault:
            raise UserError("No rated game can start until the server's database works again.")
        for player in players:
            if player.house and not player.bach:
                most = min(most, MOST_PROCESSES)
                if terms.level:
                    raise UserError(f"{player.name} has no levels.")
            if len(player.games) >= most and player.house:
                raise UserError(f"{player.name} is in {most} games, its limit. Try again soon.")

    def _check_free(self, *players: Player) -> None:
        if self.closed:
            raise UserError("The server is shutting down.")
        for player in players:
            if not player.free:
                raise UserError(f"{player.name} is not free to play.")

    def _seat(
        self,
        record: GameRecord,
        position: GamePosition,
        players: dict[chess.Color, Player],
        *,
        resumed: bool,
    ) -> Game:
        for player in players.values():
            self._clear_the_way(player)
        number = self.tables.lowest_free()
        game = Game(number, record, position, players, self.play, self.time, self.call_flag)
        self.tables.add(game)
        self.live[record.id] = game
        for player in players.values():
            player.games.append(game)
            self.presence.announce_availability(player)
        for player in players.values():
            self.introduce(game, player, resumed=resumed)
        others = self.events.audience[Topic.GAME_STARTS].difference(players.values())
        self.events.broadcast(others, GameStarted(game.number, record, resumed))
        self.observers.bring_followers(game)
        for listener in self.on_start:
            listener(game)
        log.info("%s %s", record.title, "resumes" if resumed else "starts")
        return game

    def _clear_the_way(self, player: Player) -> None:
        """Ends whatever cannot go on during a game."""
        if player.house:
            return
        player.set_timer(None)
        player.ready = True
        self.offers.drop_all(player, f"{player.name} has started another game")
        self.seeks.remove(player.seeks)
        self.examinations.leave(player)
        if player.account.preferences.unobserve in (1, 2):
            self.observers.stop_all(player)

    def introduce(self, game: Game, player: Player, *, resumed: bool) -> None:
        """Tells a player of a game that is theirs."""
        color = game.color_of(player)
        board = BoardShown(game.view(), PLAYING[color], turn_begins=color == game.turn)
        sealed = bool(game.players[chess.WHITE].timeseal), bool(game.players[chess.BLACK].timeseal)
        self.events.send(player, GameStarted(game.number, game.record, resumed, board, sealed))

    def move(self, game: Game, move: chess.Move, claimed: int | None = None) -> None:
        """Plays a legal move for the side to move."""
        mover = game.players[game.turn]
        if game.record.sides[game.turn].engine and not mover.engine:
            self.mark_by_hand(game, mover)
        if not game.play(move, claimed):
            self.end(game, game.outcome_on_time())
        elif outcome := game.position.outcome():
            self.end(game, outcome, show_board=True)
        else:
            if game.requests:
                self.offers.lapse_after_move(game, mover)
            self.ledger.log_move(game.record)
            self._show(game, turn_begins=True)

    def mark_by_hand(self, game: Game, player: Player) -> None:
        side = game.record.sides[game.color_of(player)]
        if side.engine and not (side.by_hand or game.settling):
            side.by_hand = True
            self.ledger.revise(game.record)
            self.tell_table(game, f"{player.name} has taken over from the engine, by hand.")

    def changed(self, game: Game, *, turn_begins: bool = True) -> None:
        """After a takeback, a switch of sides, a pause or a gift of time."""
        self.ledger.revise(game.record)
        self._show(game, turn_begins=turn_begins)

    def _show(self, game: Game, *, turn_begins: bool) -> None:
        view, turn = game.view(), game.turn
        for color in (turn, not turn):
            if (player := game.players[color]).ready:
                begins = turn_begins and color == turn
                self.events.send(player, BoardShown(view, PLAYING[color], begins))
        if game.observers or game.spectators:
            self._to_the_watchers(game, BoardShown(view, Role.OBSERVER))

    def _to_the_watchers(self, game: Game, event: Event) -> None:
        # Apart, since the spectators may hold a player's own page, and the observers be thousands.
        self.events.broadcast(game.spectators, event)
        self.events.broadcast(game.observers, event)

    def tell_table(self, game: Game, text: str, *, of_a_connection: bool = False) -> None:
        notice = TableNotice(game.number, text, of_a_connection)
        self.events.broadcast(game.players.values(), notice)
        self._to_the_watchers(game, notice)

    def call_flag(self, game: Game) -> None:
        if game.overdue():
            self.end(game, game.outcome_on_time())
        elif game.paused_until is not None and self.time.now() >= game.paused_until:
            self.set_paused(game, paused=False)
        else:
            game.watch_the_clock()

    def set_paused(self, game: Game, *, paused: bool) -> None:
        self.offers.lapse_all(game)
        game.set_paused(paused=paused)
        self.tell_table(game, f"Game clock {'paused' if paused else 'resumed'}.")
        self.changed(game, turn_begins=not paused)

    def abandon(self, game: Game, player: Player) -> None:
        """Ends a game that `player` has left for good."""
        counts = game.both_have_moved or game.terms.binding
        ending = Ending.DISCONNECTION if counts else Ending.DISCONNECTION_ABORT
        if player.hosted:  # an engine has no way to end its client
            ending = Ending.FAULT_ABORT
        self.end(game, Outcome(ending, game.color_of(player)))

    def close(self) -> None:
        """Interrupts every game, and lets no other start."""
        self.closed = True
        for game in list(self.live.values()):
            self.end(game, interruption(game.record))

    def end(
        self,
        game: Game,
        outcome: Outcome,
        *,
        show_board: bool = False,
        then: Callable[[], None] = lambda: None,
    ) -> None:
        """Stops the game. Nobody is told, and its players stay busy, until that is committed."""

        def close() -> None:
            self._close(game, outcome, show_board)
            then()

        if game.settling:
            return
        if outcome.ending in ON_TIME and (late := game.players[game.turn]).hosted:
            silent = self.time.now() - late.active_at > HOST_SILENCE_MS
            outcome = Outcome(Ending.FAULT_ABORT) if silent else outcome
        game.stop(charge_turn=outcome.ending is not Ending.INTERRUPTION)
        self.offers.lapse_all(game)
        accounts = {color: player.account for color, player in game.players.items()}
        self.results.settle(game.record, outcome, accounts, close)

    def _close(self, game: Game, outcome: Outcome, show_board: bool) -> None:
        record = game.record
        if show_board:
            self._show(game, turn_begins=False)
        for color, player in game.players.items():
            self.events.send(player, GameEnded(game.number, record, outcome, color))
            player.games.remove(game)
            player.last_game = record
        ended = GameEnded(game.number, record, outcome)
        hearers = (self.events.audience[Topic.GAME_ENDS] | game.observers).difference(
            game.players.values()
        )
        self.events.broadcast(game.spectators, ended)
        self.events.broadcast(hearers, ended)
        game.spectators.clear()
        self.observers.dismiss(game)
        self.tables.remove(game)
        del self.live[record.id]
        if outcome.status in (Status.ADJOURNED, Status.INTERRUPTED):
            self.adjournments.add(record, game.position)
        for listener in self.on_end:
            listener(game)


def interruption(record: GameRecord) -> Outcome:
    """What becomes of a live game when the server stops. A guest cannot come back to one.

    The seats of the JSON API are guests, but they are stored. A hosted game is played afresh.
    """
    lost = record.hosted or (record.has_guest and record.terms.origin is not Origin.API)
    return Outcome(Ending.SHUTDOWN_ABORT if lost else Ending.INTERRUPTION)


def _side(player: Player, terms: Terms) -> Side:
    rating = player.account.ratings.get(terms.category)
    value = rating.value if rating else None
    return Side(player.name, player.account.id, value, None, player.engine or None, player.hosted)
