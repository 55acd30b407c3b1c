"""How a game comes to an end."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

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
    VARIANT_LOSS = "variant_loss"  # by a rule of the variant's own, which has the words for it
    # An engine's forfeits.
    CRASH = "crash"
    HANG = "hang"
    ILLEGAL_MOVE = "illegal_move"

    AGREED_DRAW = "agreed_draw"
    REPETITION = "repetition"
    HUNDRED_PLIES = "hundred_plies"
    STALEMATE = "stalemate"
    STALEMATE_WITH_EQUAL_PIECES = "stalemate_with_equal_pieces"
    OPPOSITE_BISHOPS = "opposite_bishops"
    NO_MATERIAL = "no_material"
    TIME_AGAINST_NO_MATERIAL = "time_against_no_material"
    ADJUDICATED_DRAW = "adjudicated_draw"
    VARIANT_DRAW = "variant_draw"

    AGREED_ABORT = "agreed_abort"
    EARLY_ABORT = "early_abort"
    NO_SHOW_ABORT = "no_show_abort"
    DISCONNECTION_ABORT = "disconnection_abort"
    ADJUDICATED_ABORT = "adjudicated_abort"
    SHUTDOWN_ABORT = "shutdown_abort"
    FAULT_ABORT = "fault_abort"  # what runs a hosted engine or a house bot has failed

    AGREED_ADJOURNMENT = "agreed_adjournment"
    INTERRUPTION = "interruption"


class Wording(NamedTuple):
    """{side} is the player whom it befell. FICS clients match on the server's words."""

    code: str
    """In `history`."""
    on_the_server: str
    offline: str = ""
    """Where the two differ."""


ENGINE_FAILURES = (Ending.CRASH, Ending.HANG, Ending.ILLEGAL_MOVE)
WINS_ON_THE_BOARD = (
    Ending.CHECKMATE,
    Ending.ALL_GIVEN_AWAY,
    Ending.STALEMATE_WITH_FEWER_PIECES,
    Ending.WINNING_STALEMATE,
    Ending.VARIANT_LOSS,
)
LOSSES = {
    Ending.CHECKMATE: Wording("Mat", "{side} checkmated", "{side} is checkmated"),
    Ending.RESIGNATION: Wording("Res", "{side} resigns"),
    Ending.TIME: Wording("Fla", "{side} forfeits on time"),
    Ending.NO_SHOW: Wording("Fla", "{side} forfeits on time"),
    Ending.DISCONNECTION: Wording("Dis", "{side} forfeits by disconnection"),
    Ending.ADJUDICATED_LOSS: Wording("Adj", "{other} wins by adjudication"),
    Ending.ALL_GIVEN_AWAY: Wording(
        "WNM", "{other} wins by losing all material", "{other} wins by losing every piece"
    ),
    Ending.STALEMATE_WITH_FEWER_PIECES: Wording(
        "WLM",
        "{other} wins by having less material (stalemate)",
        "{other} wins a stalemate with fewer pieces",
    ),
    Ending.WINNING_STALEMATE: Wording(
        "Sta", "{other} wins by stalemate", "{other} wins by being stalemated"
    ),
    Ending.VARIANT_LOSS: Wording("Var", "{other} wins by {victory}"),
    Ending.CRASH: Wording("Dis", "{side} forfeits by crash"),
    Ending.HANG: Wording("Dis", "{side} forfeits by hang"),
    Ending.ILLEGAL_MOVE: Wording("Dis", "{side} forfeits by illegal move"),
}
WORDINGS = LOSSES | {
    Ending.STALEMATE_WITH_EQUAL_PIECES: Wording(
        "Sta",
        "Game drawn by stalemate (equal material)",
        "Draw by stalemate with equally many pieces",
    ),
    Ending.OPPOSITE_BISHOPS: Wording(
        "Sta",
        "Game drawn by stalemate (opposite color bishops)",
        "Draw by bishops of opposite colours",
    ),
    Ending.AGREED_DRAW: Wording("Agr", "Game drawn by mutual agreement"),
    Ending.REPETITION: Wording("Rep", "Game drawn by repetition", "Draw by repetition"),
    Ending.HUNDRED_PLIES: Wording(
        "50", "Game drawn by the 50 move rule", "Draw by the fifty-move rule"
    ),
    Ending.STALEMATE: Wording("Sta", "Game drawn by stalemate", "Draw by stalemate"),
    Ending.NO_MATERIAL: Wording(
        "NM", "Neither player has mating material", "Draw by insufficient material"
    ),
    Ending.TIME_AGAINST_NO_MATERIAL: Wording(
        "TM",
        "{side} ran out of time and {other} has no material to mate",
        "Draw: out of time, but the other side cannot win",
    ),
    Ending.ADJUDICATED_DRAW: Wording("Adj", "Game drawn by adjudication", "Draw by adjudication"),
    Ending.VARIANT_DRAW: Wording("Var", "Game drawn by the rules of the variant"),
    Ending.AGREED_ABORT: Wording("---", "Game aborted by mutual agreement"),
    Ending.EARLY_ABORT: Wording("---", "Game aborted on move 1"),
    Ending.NO_SHOW_ABORT: Wording("---", "Game aborted on move 1"),
    Ending.DISCONNECTION_ABORT: Wording(
        "---", "{side} lost connection and too few moves; game aborted"
    ),
    Ending.ADJUDICATED_ABORT: Wording("---", "Game aborted by adjudication"),
    Ending.SHUTDOWN_ABORT: Wording("---", "Game aborted by server shutdown"),
    Ending.FAULT_ABORT: Wording("---", "Game aborted by server fault"),
    Ending.AGREED_ADJOURNMENT: Wording("---", "Game adjourned by mutual agreement"),
    Ending.INTERRUPTION: Wording("---", "Game adjourned by server shutdown"),
}
WITHOUT_RESULT = {
    Ending.AGREED_ABORT: Status.ABORTED,
    Ending.EARLY_ABORT: Status.ABORTED,
    Ending.NO_SHOW_ABORT: Status.ABORTED,
    Ending.DISCONNECTION_ABORT: Status.ABORTED,
    Ending.ADJUDICATED_ABORT: Status.ABORTED,
    Ending.SHUTDOWN_ABORT: Status.ABORTED,
    Ending.FAULT_ABORT: Status.ABORTED,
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
