"""A game as its page is sent it."""

from collections.abc import Iterator

from ics.core.game import Game
from ics.core.record import GameRecord, Ply
from ics.runtime.workload import paced
from ics.web import views
from ics.web.sender import encode
from ics.web.views import Json


class Steps:
    """Each position of a game as JSON, with the move that led to it. The start is number 0."""

    def __init__(self, record: GameRecord) -> None:
        self.record, self.position = record, record.terms.start()
        # A step has the clock of the side that is not to move.
        self.shown = [self._step(record.terms.clock_of(not self.position.board.turn).initial_ms)]
        self.unchanged = 0
        """The last position that is as it was when the pages were last told."""
        self._plies: list[Ply] = []

    def catching_up(self) -> Iterator[None]:
        """Takes one step at a time, so that a long game can be gone through with pauses."""
        while True:
            plies = self.record.plies
            kept = min(len(self._plies), len(plies))
            while kept and self._plies[kept - 1] is not plies[kept - 1]:
                kept -= 1
            if kept < len(self._plies):
                self.position.take_back(len(self._plies) - kept)
                del self._plies[kept:], self.shown[kept + 1 :]
                self.unchanged = min(self.unchanged, kept)
            if kept == len(plies):
                return
            self.position.push(plies[kept].move)
            self._plies.append(plies[kept])
            self.shown.append(self._step(plies[kept].clock))
            yield

    async def catch_up(self) -> None:
        async for _ in paced(self.catching_up()):
            pass

    def _step(self, clock: int) -> str:
        board, diagram = self.position.board, self.position.diagram
        step = {
            "fen": board.fen(),
            "san": diagram.san,
            "uci": diagram.last_move and diagram.last_move.uci(),
            "check": board.is_check(),
            "material": diagram.material[0] - diagram.material[1],
            "clock": clock,
        }
        return encode(step)


def game_message(steps: Steps, game: Game | None, now: int, first: int = 0) -> str:
    """The state of a game, with its positions from number `first` on."""
    record, position = steps.record, steps.position
    playable = game is not None and not game.settling
    moves = list(position.board.legal_moves) if playable else []
    losing = record.terms.variant.losing
    state = encode(
        {
            "type": "game",
            **views.summary(record),
            "caption": views.caption(record.terms),
            "binding": record.terms.binding,
            "origin": record.terms.origin.value,
            **(_countdowns(game) if game and playable else {}),
            "first": first,
            "legalMoves": [move.uci() for move in moves],
            "losing": losing,
            "sameDirection": record.terms.variant.same_direction,
            "mustCapture": losing and any(map(position.board.is_capture, moves)),
            "clocks": views.running_clocks(record, game),
            "initialClocks": views.initial_clocks(record.terms),
            "now": now,
        }
    )
    # The steps are JSON already: to encode those of a long game at once would hold the loop.
    return f'{state[:-1]},"steps":[{",".join(steps.shown[first:])}]}}'


def _countdowns(game: Game) -> Json:
    """When each wait ends that is not on a clock, in the server's time."""
    waits_for_a_first_move = game.terms.timed and not (game.clock.running or game.paused_until)
    return {
        "firstMoveBy": game.deadline() if waits_for_a_first_move else None,
        "pausedUntil": game.paused_until,
        "awayUntil": {
            views.color_name(color): player.awaited_until
            for color, player in game.players.items()
            if player.awaited_until is not None
        },
    }
