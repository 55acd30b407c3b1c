"""One game on the server: keeps its moves, and gets the engine's."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import chess

from ics.client.book import OpeningBook
from ics.client.connection import ServerConnection
from ics.client.wire import BoardLine, Started, read_move_list
from ics.drivers.driver import Driver
from ics.drivers.failures import EngineFailure
from ics.drivers.protocol import Limits, Reply, TimeLeft
from ics.errors import UserError
from ics.rules.pgn import time_comment
from ics.rules.scores import describe_score
from ics.rules.scoresheet import Scoresheet

TRIES = 3  # at one position, before resigning
MOST_COMMANDS, LONGEST_COMMAND = 5, 400  # with one move
SMALL_TALK = ("kibitz ", "whisper ", "say ", "tell ")

# In seconds.
FIRST_MOVE_LIMIT = 30
UNTIMED_MOVE = 3
SHORTEST_LAG = 0.05
MOVES_OF_LAG = 20  # to keep in hand, when the increment does not pay for it


@dataclass(frozen=True)
class SearchOptions:
    book: OpeningBook | None = None
    limits: Limits = Limits()  # noqa: RUF009 (it is frozen)
    """On nodes and depth, besides the clock."""


def budget(
    view: BoardLine, elapsed: float, lag: float, *, pondering: bool = False
) -> tuple[Limits, float]:
    """What to tell the engine of its clock, and how long to wait for it.

    The wait leaves time to start a hung engine again and still finish the game.
    """
    if not (view.minutes or view.increment):
        return Limits(move_time=UNTIMED_MOVE), 10 * UNTIMED_MOVE
    turn, increment = view.board.turn != pondering, float(view.increment)
    if view.ticking:
        lag = max(lag, SHORTEST_LAG)
        left = max(view.clocks[turn] - elapsed, 0.01)
        mine = max(left - 2 * lag - MOVES_OF_LAG * max(0, lag - increment), left / 4)
        patience = min(left / 3 + increment, left * 2 / 3)
    else:  # the first move costs no clock time, but has a limit of its own
        patience = max(1, 0.4 * (FIRST_MOVE_LIMIT - elapsed))
        mine, increment = min(view.clocks[turn], 15 * patience), min(increment, 2)
    clock = TimeLeft(mine, view.clocks[not turn], increment, base=60 * view.minutes or 10)
    return Limits(clock), patience


def as_shown(board: chess.Board) -> tuple[object, ...]:
    """What style 12 tells of a position: in Chess960, not which rook has the right to castle."""
    sides = (board.has_kingside_castling_rights, board.has_queenside_castling_rights)
    rights = [may_castle(color) for may_castle in sides for color in chess.COLORS]
    passed = board.has_legal_en_passant() and board.ep_square
    return board.ply(), board.board_fen(promoted=False), rights, passed


def same_position(one: chess.Board, other: chess.Board) -> bool:
    return as_shown(one) == as_shown(other)


class OnlineGame:
    def __init__(
        self,
        start: Started,
        link: ServerConnection,
        driver: Driver,
        search: SearchOptions,
        say: Callable[[str], None],
    ) -> None:
        self.search = search
        self.start, self.link, self.driver, self.say = start, link, driver, say
        self.id = ""  # on the server, whose table numbers are used again
        self.color = start.white == link.handle
        self.record = Scoresheet(start.variant.board(None))
        self.view: BoardLine | None = None
        self.failures: list[str] = []
        self.gave_up = False
        self._turn: asyncio.Task[None] | None = None
        self._turn_began = 0.0
        self._answered_after: float | None = None

    async def show(self, view: BoardLine) -> None:
        """Take in a board from the server, and start thinking if it is our move."""
        if self.view and same_position(view.board, self.record.board):
            self.view = view
            return
        self._turn_began, self._answered_after = self.link.heard_at, None
        await self.stop_thinking()
        variant = self.start.variant
        shown_in_full = not (variant.pockets(view.board) or variant.checks(view.board))
        if shown_in_full and not (self.view or self.start.resumed):
            self.record = Scoresheet(view.board)
        elif not self._follow(view):
            await self._fetch_moves(view)
        self.view = view
        if view.board.turn == self.color and any(self.record.board.legal_moves):
            self._turn = asyncio.create_task(self._take_turn(view))
        elif view.board.turn != self.color:
            self.driver.ponder(self.record.board, self._budget(view, 0)[0])

    def _budget(self, view: BoardLine, elapsed: float) -> tuple[Limits, float]:
        times, patience = budget(
            view, elapsed, self.link.lag, pondering=view.board.turn != self.color
        )
        return replace(self.search.limits, clock=times.clock, move_time=times.move_time), patience

    async def stop_thinking(self) -> None:
        """Once this returns, no move will be sent for an earlier position."""
        turn, self._turn = self._turn, None
        if turn:
            turn.cancel()
            await asyncio.wait([turn])
            if not turn.cancelled():
                turn.result()

    def _follow(self, view: BoardLine) -> bool:
        try:
            move = self.record.board.parse_san(view.last_move)
        except ValueError:
            return False
        self.record.push(move, time_comment("clk", round(view.clocks[not view.board.turn] * 1000)))
        if not (follows := same_position(self.record.board, view.board)):
            self.record.pop()
        return follows

    async def _fetch_moves(self, view: BoardLine) -> None:
        """The engine needs the whole game to see repetitions coming."""
        listing = await self.link.ask(f"moves {view.number}")
        board, moves = read_move_list(listing, self.start.variant)
        with contextlib.suppress(ValueError):
            for san in moves[: view.board.ply() - board.ply()]:  # the game may have gone further
                board.push_san(san)
        self.record.go_to(board if same_position(board, view.board) else view.board)

    async def _take_turn(self, view: BoardLine) -> None:
        board = self.record.board.copy()
        if self.search.book and (move := self.search.book.move(board)):
            self.driver.stop_pondering()
            self._send(board, Reply(move))
            return
        for tries_left in reversed(range(TRIES)):
            limits, patience = self._budget(view, time.monotonic() - self._turn_began)
            try:
                self._send(board, await self.driver.think(board, limits, patience))
                return
            except UserError as error:
                failure = error if isinstance(error, EngineFailure) else EngineFailure(f"{error}")
                self.failures.append(f"at move {board.fullmove_number} it {failure}")
                self.say(failure.explain("The engine", board.fen()))
                self.say("Starting it again." if tries_left else "Resigning.")
        self.gave_up = True
        if await self.link.send(f"forfeit {failure.ending}"):  # an older server does not know it
            self.link.send("resign")

    def _send(self, board: chess.Board, reply: Reply) -> None:
        self._answered_after = time.monotonic() - self._turn_began
        commands = [command[:LONGEST_COMMAND] for command in reply.commands[:MOST_COMMANDS]]
        for command in commands:
            if command.startswith(SMALL_TALK):  # first, as the move may end the game
                self.link.send(command)
        if reply.move and reply.score is not None:
            self.link.send(
                f"thought {describe_score(reply.score)} {reply.depth or 0} {reply.nodes or 0}"
            )
        # As in XBoard, Chess960 castling is O-O or O-O-O, and any other move is two squares.
        self.link.send_move(board.xboard(reply.move) if reply.move else "resign")
        for command in commands:
            if not command.startswith(SMALL_TALK):
                self.link.send(command).add_done_callback(self._show_answer)

    def _show_answer(self, answer: asyncio.Future[str | None]) -> None:
        if text := answer.result():
            self.say(text)

    def tags(self) -> dict[str, str]:
        start, view = self.start, self.view
        timed = view and (view.minutes or view.increment)
        return {
            "Event": f"{'Rated' if start.rated else 'Unrated'} {start.title} game",
            "White": start.white,
            "Black": start.black,
            "TimeControl": f"{60 * view.minutes}+{view.increment}" if view and timed else "-",
        } | ({"GameId": self.id} if self.id else {})

    def post_mortem(self, reason: str) -> str | None:
        """What went wrong, if we have lost other than over the board."""
        if self.gave_up:
            lines = [f"Resigned because the engine failed {TRIES} times in one position."]
        elif self.view and (" on time" in reason or " out of time" in reason):
            lines = [f"Out of time. {self._last_turn(self.view)}"]
        else:
            return None
        lines += [f"  Engine: {failure}" for failure in self.failures]
        return "\n".join([*lines, f"  FEN: {self.record.board.fen()}"])

    def _last_turn(self, view: BoardLine) -> str:
        had = view.clocks[self.color] if view.ticking else FIRST_MOVE_LIMIT
        moved = self._answered_after
        ending = "had not answered" if moved is None else f"answered after {moved:.1f} s"
        return (
            f"The engine had {had:.1f} s for move {view.board.fullmove_number}, and {ending}."
            f" The lag was up to {self.link.lag * 1000:.0f} ms."
        )
