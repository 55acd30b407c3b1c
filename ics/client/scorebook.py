"""The running score and the PGN file, including games that ended while we were away."""

import io
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import chess
import chess.pgn

from ics.client.connection import BUSY, ServerConnection
from ics.client.wire import Ended, read_history
from ics.errors import UserError
from ics.rules.pgn import append_pgn

VERBS = {1: "Won", 0.5: "Drew", 0: "Lost"}


class Scorebook:
    def __init__(self, path: Path, say: Callable[[str], None]) -> None:
        self.path, self.say = path, say
        self.points: Counter[float] = Counter()
        self._last_known: int | None = None  # in our history on the server

    @property
    def games(self) -> int:
        return self.points.total()

    def __str__(self) -> str:
        wins, draws, losses = (self.points[points] for points in VERBS)
        return f"+{wins} ={draws} -{losses}, {wins + draws / 2:g}/{self.games}"

    def add(self, end: Ended, color: chess.Color, pgn: str) -> float:
        """Count a game that has a result, and return our points."""
        points = 0.5 if end.result == "1/2-1/2" else float((end.result == "1-0") == color)
        self.points[points] += 1
        if self._last_known is not None:
            self._last_known += 1
        opponent = end.black if color == chess.WHITE else end.white
        self.say(
            f"{VERBS[points]} against {opponent}: {{{end.reason}}} {end.result}. Score: {self}"
        )
        try:
            append_pgn(self.path, pgn)
        except UserError as error:  # no reason to stop playing: the server has the game too
            self.say(f"The game was not saved: {error}")
        return points

    async def catch_up(self, link: ServerConnection) -> None:
        """Count the games in our history that we did not see end."""
        if link.is_guest:
            return
        if BUSY.search(history := await link.ask("history")):
            return
        numbers = read_history(history)
        known = max(numbers, default=0) if self._last_known is None else self._last_known
        self._last_known = known
        for number in (number for number in numbers if number > known):
            text = await link.ask(f"pgn {link.handle} {number}")
            if BUSY.search(text):  # the next catching up goes on from here
                return
            if game := chess.pgn.read_game(io.StringIO(text)):
                self._add_missed(game, link.handle)
            self._last_known = number

    def _add_missed(self, game: chess.pgn.Game, handle: str) -> None:
        white, black, result = (game.headers[tag] for tag in ("White", "Black", "Result"))
        if result == "*":
            return
        how = game.headers.get("Termination", "normal").replace("normal", "ended")
        end = Ended(0, white, black, f"{how} while we were not connected", result)
        if self.add(end, white == handle, str(game)) < 1:
            self.say(f"The last position:\n  FEN: {game.end().board().fen()}")
