"""What the engine is asked, and what it answers. All are plain values that pickle."""

from dataclasses import dataclass

START_FEN = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
MATE_SCORE = 32000  # less one for each ply to the mate


@dataclass(frozen=True)
class Clock:
    """The mover's clock, in seconds."""

    remaining: float
    increment: float = 0
    moves_to_go: int | None = None


@dataclass(frozen=True)
class Request:
    """A position to think about. The search ends at the first limit that it reaches."""

    fen: str = START_FEN
    moves: tuple[str, ...] = ()
    """The moves played since `fen`, in UCI. They tell the engine what would be a repetition."""
    level: int = 20
    """1 to 19 are set in nodes, so a busy machine does not weaken them. 20 is full strength."""
    clock: Clock | None = None
    seconds: float | None = None
    nodes: int | None = None
    depth: int | None = None
    seed: int | None = None
    """Varies the opening, and a weak level's errors. None at level 20 is plain best play."""
    mate: int | None = None
    """Stop on finding a mate in this many moves or fewer."""
    analysis: bool = False
    """Whether to search even where the book or the tablebases have a move."""
    lines: int = 1
    """How many of the best moves to give a line for (MultiPV)."""
    only_moves: tuple[str, ...] = ()
    """If given, the moves to choose among."""
    chess960: bool = False
    """Whether to read castling rights as Chess960's, and write castling as king takes rook."""
    variant: str = "chess"
    """A name in `engine.variants`. House rules follow it, as in `suicide superqueen`."""
    prove: bool = False
    """Whether to spend part of the time on the solver, and fill in `Answer.proof`."""
    same_value: bool = False
    """In losing chess, whether to judge a position only by the number of pieces."""


@dataclass(frozen=True)
class Answer:
    move: str | None
    """In UCI. None only if there is no legal move."""
    score: int
    """In centipawns, for the side to move. Beyond 31,000 either way if `mate` is set."""
    mate: int | None
    """Moves until mate: negative if the mover is being mated, and 0 if it already is.

    In a variant, moves until a forced win or loss; at 0 the sign of `score` tells which.
    """
    depth: int
    nodes: int
    pv: tuple[str, ...]
    seconds: float
    alternatives: tuple["Answer", ...] = ()
    """The next best moves in order, if the request asked for several lines."""
    source: str = "search"
    """Where the move came from: `search`, `book`, `tablebase` or `solver`."""
    proof: str | None = None
    """`win`, `draw` or `loss` for the side to move, if the request asked and it was proved."""


@dataclass(frozen=True)
class Solution:
    proof: str | None
    """`win`, `draw` or `loss` for the side to move. None if nothing was proved."""
    line: tuple[str, ...] = ()
    """In UCI. Its first move wins, holds the draw or resists. Empty if the game is over."""
    plies: int | None = None
    """The most plies that a win or loss can take, where that is known."""
    shortest: bool = False
    """Whether it is proved that the winner has nothing quicker."""
    method: str = ""
    """How it was proved, in words."""
    no_win_within: int = 0
    """It is proved that the side to move cannot force a win in this many plies."""
    nodes: int = 0
    seconds: float = 0
