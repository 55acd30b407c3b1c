"""How a game comes to an end."""

from dataclasses import dataclass
from enum import StrEnum

import chess


class Status(StrEnum):
    LIVE = "live"
    FINISHED = "finished"
    ABORTED = "aborted"
    ADJOURNED = "adjourned"  # waits for `resume`
    INTERRUPTED = "interrupted"  # resumes by itself


class Ending(StrEnum):
    """The values are stored in the database."""

    CHECKMATE = "checkmate"
    RESIGNATION = "resignation"
    TIME = "time"
    NO_SHOW = "no_show"
    DISCONNECTION = "disconnection"
    ADJUDICATED_LOSS = "adjudicated_loss"
    # In losing chess, the loser is the one who is left with pieces or moves.
    ALL_GIVEN_AWAY = "all_given_away"
    STALEMATE_WITH_FEWER_PIECES = "stalemate_with_fewer_pieces"
    WINNING_STALEMATE = "winning_stalemate"

    AGREED_DRAW = "agreed_draw"
    REPETITION = "repetition"
    HUNDRED_PLIES = "hundred_plies"
    STALEMATE = "stalemate"
    STALEMATE_WITH_EQUAL_PIECES = "stalemate_with_equal_pieces"
    OPPOSITE_BISHOPS = "opposite_bishops"
    NO_MATERIAL = "no_material"
    TIME_AGAINST_NO_MATERIAL = "time_against_no_material"
    ADJUDICATED_DRAW = "adjudicated_draw"

    AGREED_ABORT = "agreed_abort"
    EARLY_ABORT = "early_abort"
    NO_SHOW_ABORT = "no_show_abort"
    DISCONNECTION_ABORT = "disconnection_abort"
    ADJUDICATED_ABORT = "adjudicated_abort"
    SHUTDOWN_ABORT = "shutdown_abort"

    AGREED_ADJOURNMENT = "agreed_adjournment"
    INTERRUPTION = "interruption"


LOSSES = {
    Ending.CHECKMATE,
    Ending.RESIGNATION,
    Ending.TIME,
    Ending.NO_SHOW,
    Ending.DISCONNECTION,
    Ending.ADJUDICATED_LOSS,
    Ending.ALL_GIVEN_AWAY,
    Ending.STALEMATE_WITH_FEWER_PIECES,
    Ending.WINNING_STALEMATE,
}
WITHOUT_RESULT = {
    Ending.AGREED_ABORT: Status.ABORTED,
    Ending.EARLY_ABORT: Status.ABORTED,
    Ending.NO_SHOW_ABORT: Status.ABORTED,
    Ending.DISCONNECTION_ABORT: Status.ABORTED,
    Ending.ADJUDICATED_ABORT: Status.ABORTED,
    Ending.SHUTDOWN_ABORT: Status.ABORTED,
    Ending.AGREED_ADJOURNMENT: Status.ADJOURNED,
    Ending.INTERRUPTION: Status.INTERRUPTED,
}


@dataclass(frozen=True, slots=True)
class Outcome:
    ending: Ending
    side: chess.Color | None = None
    """Whom it befell: the loser, or the one who ran out of time or left."""

    @property
    def status(self) -> Status:
        return WITHOUT_RESULT.get(self.ending, Status.FINISHED)

    @property
    def result(self) -> str:
        if self.ending in LOSSES:
            return "0-1" if self.side == chess.WHITE else "1-0"
        return "*" if self.ending in WITHOUT_RESULT else "1/2-1/2"

    def score(self, color: chess.Color) -> float:
        """What a finished game earned `color`."""
        return float(color != self.side) if self.ending in LOSSES else 0.5
