"""The numbers that shape the search. Scores are in centipawns, and reductions in 1024ths of a ply.

The defaults may never change, since levels 1 to 19 play by them. A 0 turns a refinement off.
`bench/engine_margins.py` measures what a change is worth.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Margins:
    # Settling a position without trying its moves.
    ahead_per_ply: int = 70  # reverse futility
    behind_per_ply: int = 260  # razoring
    pass_lead: int = 80  # a null move needs this much above beta, less 20 a ply
    pass_per_ply: int = 12  # in 48ths, the depth that a null move loses for each ply
    keeps_evaluation: int = 0  # whether the table remembers the evaluation of such a position

    # Skipping moves.
    late_moves: int = 16  # in 16ths, how many to try for the square of the depth
    futile: int = 90
    futile_per_ply: int = 90
    futile_history: int = 0  # what 1024 of a move's history adds to its hopes
    capture_loss: int = 100  # the most that a capture may lose, for each ply

    # Reducing.
    reduction: int = 800
    reduction_growth: int = 28  # with the depth and the move's number
    reduction_history: int = 16  # in 128ths of a move's history
    reduction_fail_high: int = 1024
    reduction_pv: int = 1024  # by which it is less
    reduction_worsening: int = 512
    reduction_refuted: int = 0  # once several of a move's siblings have been refuted
    reduces_any_unknown: int = 0  # a node with no table move, even one that should fail low
    adjusts_second_look: int = 0

    # Extending.
    singular_depth: int = 7
    singular_per_ply: int = 24  # in 16ths, by how much the other moves must fall short
    doubly_singular: int = 25
    not_singular: int = 1  # the plies that a table move loses if others are as good
    extends_surprises: int = 0  # a shallow table move that beat a poor evaluation
    extends_checks: int = 1

    # Ordering, and learning.
    maps_threats: int = 0
    bonus_per_ply: int = 150
    most_bonus: int = 1300
    malus: int = 16  # in 16ths of the bonus, for the moves tried in vain
    fail_low_bonus: int = 0  # in 16ths, for a move to which no answer was found
    surprise_bonus: int = 0  # in plies, for a refutation that the evaluation did not expect
    learns_from_evaluation: int = 0
    likenesses: int = 3  # how many of the tables correct the evaluation
    correction_rate: int = 4

    # Quiescence.
    hope: int = 140  # delta pruning
    late_captures: int = 0  # after this many, only recaptures and checks are tried
    lazy: int = 0  # how far below alpha a guess may stand for the evaluation
    tempers: int = 0  # a score above beta

    # The root.
    window: int = 14
    window_shortens: int = 0  # the most plies by which a search is shortened after failing high
    pace: int = 100  # in hundredths of the usual time


PLAIN = Margins()
TUNED = Margins(
    ahead_per_ply=62,
    behind_per_ply=160,
    pass_lead=35,
    pass_per_ply=14,
    keeps_evaluation=1,
    late_moves=21,
    futile=80,
    futile_per_ply=75,
    futile_history=10,
    capture_loss=85,
    reduction=950,
    reduction_growth=35,
    reduction_history=14,
    reduction_fail_high=1450,
    reduction_pv=1500,
    reduction_worsening=750,
    reduction_refuted=800,
    reduces_any_unknown=1,
    adjusts_second_look=1,
    singular_depth=6,
    singular_per_ply=17,
    doubly_singular=18,
    not_singular=2,
    extends_surprises=1,
    extends_checks=0,
    maps_threats=1,
    bonus_per_ply=260,
    most_bonus=1500,
    malus=20,
    fail_low_bonus=22,
    surprise_bonus=1,
    learns_from_evaluation=1,
    likenesses=4,
    correction_rate=14,
    hope=110,
    late_captures=2,
    lazy=100,
    tempers=1,
    window=9,
    window_shortens=2,
    pace=86,
)
