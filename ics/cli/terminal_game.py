"""A game between a person at the terminal and an engine."""

import asyncio
import inspect
from collections.abc import Callable

import chess

from ics.drivers.driver import Driver
from ics.drivers.failures import EngineFailure
from ics.drivers.protocol import Limits, Reply
from ics.rules.notation import AmbiguousMove, CaptureDue, IllegalMove, parse_move
from ics.rules.outcome import Ending, Outcome
from ics.rules.scores import describe_score
from ics.rules.scoresheet import Scoresheet
from ics.text.reports import printable

PATIENCE = 30  # seconds beyond the move time


def diagram(board: chess.Board, bottom: chess.Color) -> str:
    ranks, files = (range(7, -1, -1), range(8)) if bottom else (range(8), range(7, -1, -1))
    rows = [
        f"{rank + 1} | {' '.join(str(board.piece_at(chess.square(f, rank)) or '.') for f in files)}"
        for rank in ranks
    ]
    letters = " ".join(chess.FILE_NAMES[file] for file in files)
    return "\n".join(["", *rows, "  +" + "-" * 16, f"    {letters}", ""])


class OfflineGame:
    """Each `do_` method is a command, and its docstring is its help."""

    def __init__(
        self,
        runner: asyncio.Runner,
        opponent: Driver,
        adviser: Driver,
        record: Scoresheet,
        color: chess.Color,
        seconds: float,
    ) -> None:
        self.runner, self.opponent, self.adviser = runner, opponent, adviser
        self.record, self.board = record, record.board
        self.color, self.seconds = color, seconds
        self.resignation: Outcome | None = None
        self.leaving = False
        self.commands: dict[str, Callable[[], None]] = {
            name.removeprefix("do_"): method
            for name, method in inspect.getmembers(self, inspect.ismethod)
            if name.startswith("do_")
        }

    @property
    def outcome(self) -> Outcome | None:
        return self.resignation or self.record.position.outcome()

    @property
    def ending(self) -> tuple[str, str]:
        """The result, and the reason."""
        if outcome := self.outcome:
            return outcome.result, self.record.variant.reason(outcome)
        return "*", "Unfinished"

    def play(self) -> None:
        """Take commands until `quit` or the end of the input."""
        self._carry_on()
        while not self.leaving:
            dots = "." if self.board.turn == chess.WHITE else "..."
            try:
                line = input("> " if self.outcome else f"{self.board.fullmove_number}{dots} ")
            except (EOFError, KeyboardInterrupt):
                print()
                return
            line = line.removeprefix("\ufeff").strip()
            if command := self.commands.get(line.lower()):
                command()
            elif line:
                self._move(line)

    def _move(self, text: str) -> None:
        if self._is_over():
            return
        try:
            move = parse_move(self.board, text)
        except AmbiguousMove:
            print(f"More than one piece can play {text}: say which, as in Nbd2 or b1d2.")
        except IllegalMove as error:
            print(f"{printable(text[:40])} is no legal move or command. Try moves, or help.")
            if isinstance(error, CaptureDue):
                print(error.advice)
        else:
            self.color = self.board.turn
            self.record.push(move)
            self._carry_on()

    def _carry_on(self) -> None:
        if self.board.turn != self.color and not self.outcome:
            self._engine_moves()
        self.do_board()

    def _engine_moves(self) -> None:
        if not (reply := self._think(self.opponent)):
            return
        if reply.move is None:
            self.resignation = Outcome(Ending.RESIGNATION, self.board.turn)
        else:
            print(f"{self.opponent.program.label} plays {self.record.push(reply.move)}.")

    def _think(self, driver: Driver) -> Reply | None:
        limits = Limits(move_time=self.seconds)
        try:
            return self.runner.run(driver.think(self.board, limits, self.seconds + PATIENCE))
        except EngineFailure as failure:
            print(failure.explain(driver.program.label, self.board.fen()))
        except KeyboardInterrupt:
            print("\nInterrupted.")
        print("Type go to let it try again, or undo.")
        return None

    def _is_over(self) -> bool:
        if self.outcome:
            print("The game is over. Type undo, or quit.")
        return bool(self.outcome)

    def do_board(self) -> None:
        """Show the position. White's pieces are capitals."""
        print(diagram(self.board, self.color or self.record.variant.same_direction))
        for line in self.record.position.diagram.tallies():
            print(line)
        if outcome := self.outcome:
            print(f"{outcome.result} {{{self.record.variant.reason(outcome)}}}")
        elif self.board.is_check():
            print("Check.")

    def do_moves(self) -> None:
        """List the legal moves."""
        if not self._is_over():
            print(" ".join(sorted(map(self.board.san, self.board.legal_moves))))

    def do_go(self) -> None:
        """Let the engine play the side to move, and take the other side."""
        if not self._is_over():
            self.color = not self.board.turn
            self._carry_on()

    def do_undo(self) -> None:
        """Take back your last move, and the reply to it."""
        plies = 2 if self.board.turn == self.color else 1
        if self.resignation and self.board.turn == self.color:
            plies = 0
        if plies > len(self.board.move_stack):
            print("You have no move to take back.")
            return
        self.resignation = None
        for _ in range(plies):
            self.record.pop()
        self.do_board()

    def do_hint(self) -> None:
        """Suggest a move."""
        if not self._is_over() and (reply := self._think(self.adviser)):
            score = "" if reply.score is None else f" ({describe_score(reply.score)})"
            print(f"Hint: {self.board.san(reply.move) if reply.move else 'resign'}{score}")

    def do_fen(self) -> None:
        """Print the position as FEN."""
        print(self.board.fen())

    def do_resign(self) -> None:
        """Give the game up."""
        if not self._is_over():
            self.resignation = Outcome(Ending.RESIGNATION, self.color)
            self.do_board()

    def do_quit(self) -> None:
        """Leave."""
        self.leaving = True

    def do_help(self) -> None:
        """List the commands."""
        print("Type a move, such as e4, Nf3, g1f3 or O-O, or a command:")
        for name, command in self.commands.items():
            print(f"  {name:8}{command.__doc__}")
