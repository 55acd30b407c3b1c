"""A house bot on the solver, who says what it has proved and acts on it."""

import contextlib

from engine import Answer
from ics.bots.house import HouseBot, Seat
from ics.core.events import Voice
from ics.core.game import Game
from ics.core.offer import OfferKind
from ics.errors import UserError
from ics.rules.outcome import Ending, Outcome

VERDICTS = {
    "win": "I have proved that I win.",
    "draw": "I have proved that this is a draw with best play, so I offer one.",
    "loss": "I have proved that I lose, so I resign.",
    None: "I cannot prove the result, so I play the engine's move.",
}


class ProvingBot(HouseBot):
    def _heed(self, seat: Seat, answer: Answer) -> None:
        """Speaks and acts only when the verdict changes, so that a refused draw is not pressed."""
        hall, game = self._hall, seat.game
        if seat.answer and seat.answer.proof == answer.proof:
            return
        hall.chat.comment(self.player, game, Voice.KIBITZ, VERDICTS[answer.proof])
        if answer.proof == "loss":
            hall.games.end(game, Outcome(Ending.RESIGNATION, game.color_of(self.player)))
        elif answer.proof == "draw":
            with contextlib.suppress(UserError):  # the opponent may be away
                hall.requests.ask(game, self.player, OfferKind.DRAW)

    def _wants_a_draw(self, game: Game) -> bool:
        answer = self._seats[game.number].answer
        if answer and answer.proof:
            return answer.proof != "win"
        return super()._wants_a_draw(game)
