"""The life of a game: its start, its moves, its end and the settling of its result."""

from __future__ import annotations

import itertools
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

import chess

from ics.core.account import color_due
from ics.core.events import PLAYING, BoardShown, Event, GameEnded, GameStarted, Notice, Role
from ics.core.game import Game
from ics.core.outcome import Ending, Outcome, Status
from ics.core.player import Player
from ics.core.position import Position
from ics.core.record import GameRecord, Side
from ics.core.terms import Origin, Terms
from ics.core.topics import Topic
from ics.errors import UserError

if TYPE_CHECKING:
    from ics.core.hall import Hall

log = logging.getLogger(__name__)


class Games:
    def __init__(self, hall: Hall, next_id: int) -> None:
        self.hall = hall
        self._ids = itertools.count(next_id)
        self.live: dict[int, Game] = {}
        """By permanent id."""

    def reserve_id(self) -> int:
        return next(self._ids)

    def start(self, white: Player, black: Player, terms: Terms, game_id: int | None = None) -> Game:
        hall, players = self.hall, {chess.WHITE: white, chess.BLACK: black}
        self._check_free(white, black)
        terms = terms.dealt(hall.rng)
        sides = {color: _side(player, terms) for color, player in players.items()}
        clocks = dict.fromkeys(chess.COLORS, terms.initial_ms)
        record = GameRecord(game_id or self.reserve_id(), terms, sides, hall.wall(), clocks)
        hall.ledger.open(record)
        return self._seat(record, Position(terms), players, resumed=False)

    def start_between(
        self, player: Player, opponent: Player, terms: Terms, color: chess.Color | None = None
    ) -> Game:
        """Gives `player` that colour, or else the one that is due."""
        if color is None:
            color = color_due(player.account, opponent.account, terms)
        if color is None:
            color = self.hall.rng.choice(chess.COLORS)
        white, black = (player, opponent) if color == chess.WHITE else (opponent, player)
        return self.start(white, black, terms)

    def resume(self, record: GameRecord, player: Player, opponent: Player) -> Game:
        self._check_free(player, opponent)
        position = self.hall.adjournments.position_of(record)
        self.hall.adjournments.remove(record)
        record.outcome = record.ended_at = None
        self.hall.ledger.revise(record)
        color = record.color_of(player.name)
        return self._seat(record, position, {color: player, not color: opponent}, resumed=True)

    def check_room(self, terms: Terms, *players: Player) -> None:
        """Refuses a game that the server cannot take on just now."""
        hall, most = self.hall, self.hall.settings.limits.games_per_bot
        if terms.rated and hall.ledger_failing:
            raise UserError("No rated game can start until the server's database works again.")
        for player in players:
            if len(player.games) >= most and player.house:
                raise UserError(f"{player.name} is in {most} games, its limit. Try again soon.")

    def _check_free(self, *players: Player) -> None:
        if self.hall.closed:
            raise UserError("The server is shutting down.")
        for player in players:
            if not player.free:
                raise UserError(f"{player.name} is not free to play.")

    def _seat(
        self,
        record: GameRecord,
        position: Position,
        players: dict[chess.Color, Player],
        *,
        resumed: bool,
    ) -> Game:
        hall = self.hall
        for player in players.values():
            self._clear_the_way(player)
        number, rules = hall.tables.lowest_free(), hall.settings.play
        game = Game(number, record, position, players, rules, hall, self.call_flag)
        hall.tables.add(game)
        self.live[record.id] = game
        for player in players.values():
            player.games.append(game)
            hall.presence.announce_availability(player)
        for player in players.values():
            self.introduce(game, player, resumed=resumed)
        others = hall.audience[Topic.GAME_STARTS].difference(players.values())
        hall.broadcast(others, GameStarted(game.number, record, resumed))
        hall.observers.bring_followers(game)
        hall.pool.game_started(game)
        log.info("%s %s", record.title, "resumes" if resumed else "starts")
        return game

    def _clear_the_way(self, player: Player) -> None:
        """Ends whatever cannot go on during a game."""
        if player.house:
            return
        hall = self.hall
        hall.presence.cut_setup_short(player)
        hall.offers.drop_all(player, f"{player.name} has started another game")
        hall.seeks.remove(player.seeks)
        hall.examinations.leave(player)
        if player.account.preferences.unobserve in (1, 2):
            hall.observers.stop_all(player)

    def introduce(self, game: Game, player: Player, *, resumed: bool) -> None:
        """Tells a player of a game that is theirs."""
        color = game.color_of(player)
        board = BoardShown(game.view(), PLAYING[color], turn_begins=color == game.turn)
        sealed = bool(game.players[chess.WHITE].timeseal), bool(game.players[chess.BLACK].timeseal)
        self.hall.send(player, GameStarted(game.number, game.record, resumed, board, sealed))

    def move(self, game: Game, move: chess.Move, claimed: int | None = None) -> None:
        """Plays a legal move for the side to move."""
        mover = game.players[game.turn]
        if not game.play(move, claimed):
            self.end(game, game.outcome_on_time())
        elif outcome := game.position.outcome():
            self.end(game, outcome, show_board=True)
        else:
            if game.requests:
                self.hall.requests.lapse_after_move(game, mover)
            self.hall.ledger.log_move(game.record)
            self._show(game, turn_begins=True)

    def changed(self, game: Game, *, turn_begins: bool = True) -> None:
        """After a takeback, a switch of sides or a gift of time."""
        self.hall.ledger.revise(game.record)
        self._show(game, turn_begins=turn_begins)

    def _show(self, game: Game, *, turn_begins: bool) -> None:
        hall, view, turn = self.hall, game.view(), game.turn
        for color in (turn, not turn):
            if (player := game.players[color]).ready:
                begins = turn_begins and color == turn
                hall.send(player, BoardShown(view, PLAYING[color], begins))
        if game.observers or game.gallery:
            self._to_the_watchers(game, BoardShown(view, Role.OBSERVER))

    def _to_the_watchers(self, game: Game, event: Event) -> None:
        # Apart, since the gallery may hold a player's own page, and the observers be thousands.
        self.hall.broadcast(game.gallery, event)
        self.hall.broadcast(game.observers, event)

    def tell_table(self, game: Game, text: str) -> None:
        notice = Notice(f"Game {game.number}: {text}")
        self.hall.broadcast(game.players.values(), notice)
        self._to_the_watchers(game, notice)

    def call_flag(self, game: Game) -> None:
        if game.overdue():
            self.end(game, game.outcome_on_time())
        else:
            game.watch_the_clock()

    def abandon(self, game: Game, player: Player) -> None:
        """Ends a game that `player` has left for good."""
        counts = game.both_have_moved or game.terms.binding
        ending = Ending.DISCONNECTION if counts else Ending.DISCONNECTION_ABORT
        self.end(game, Outcome(ending, game.color_of(player)))

    def interrupt_all(self) -> None:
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
        game.stop(charge_turn=outcome.ending is not Ending.INTERRUPTION)
        self.hall.requests.lapse_all(game)
        accounts = {color: player.account for color, player in game.players.items()}
        self.hall.results.settle(game.record, outcome, accounts, close)

    def _close(self, game: Game, outcome: Outcome, show_board: bool) -> None:
        hall, record = self.hall, game.record
        if show_board:
            self._show(game, turn_begins=False)
        for color, player in game.players.items():
            hall.send(player, GameEnded(game.number, record, outcome, color))
            player.games.remove(game)
            player.last_game = record
        ended = GameEnded(game.number, record, outcome)
        hearers = (hall.audience[Topic.GAME_ENDS] | game.observers).difference(
            game.players.values()
        )
        hall.broadcast(game.gallery, ended)
        hall.broadcast(hearers, ended)
        game.gallery.clear()
        hall.observers.dismiss(game)
        hall.tables.remove(game)
        del self.live[record.id]
        if outcome.status in (Status.ADJOURNED, Status.INTERRUPTED):
            hall.adjournments.add(record, game.position)
        hall.pool.game_ended(game)
        for player in game.players.values():
            hall.presence.freed(player)


def interruption(record: GameRecord) -> Outcome:
    """What becomes of a live game when the server stops. A guest cannot come back to one.

    The seats of the JSON API are guests, but they are stored.
    """
    lost = record.has_guest and record.terms.origin is not Origin.API
    return Outcome(Ending.SHUTDOWN_ABORT if lost else Ending.INTERRUPTION)


def _side(player: Player, terms: Terms) -> Side:
    rating = player.account.ratings.get(terms.category)
    value = rating.value if rating else None
    return Side(player.name, player.account.id, value, engine=player.engine or None)
