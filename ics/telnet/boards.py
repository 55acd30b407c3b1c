"""A board as style 12, for programs, and as style 1, for people."""

from itertools import product

import chess
from chess import SQUARE_NAMES

from ics.commands import wording
from ics.core.events import BoardShown, Role, View
from ics.core.terms import Terms
from ics.rules.position import Diagram
from ics.telnet.dialect import Dialect

RELATIONS = {  # with Black to move, and with White
    Role.WHITE: ("-1", "1"),
    Role.BLACK: ("1", "-1"),
    Role.OBSERVER: ("0", "0"),
    Role.EXAMINER: ("2", "2"),
    Role.EXAMINATION_OBSERVER: ("-2", "-2"),
    Role.ONLOOKER: ("-3", "-3"),
    Role.READER: ("-4", "-4"),
}
AS_BLACK = Role.BLACK  # to look a member up in its Enum is slow
BITS = "01"
CASTLING = {
    rights: " ".join(BITS[held] for held in rights) for rights in product((False, True), repeat=4)
}
EDGE = "       " + "-" * 33
RULE = "       |" + "+".join(["---"] * 8) + "|"


def board(shown: BoardShown, dialect: Dialect) -> str:
    black_below = (shown.role is AS_BLACK) != dialect.flip
    view = shown.view
    if dialect.style != 12:
        return style_1(view, black_below)
    line = style_12(view, shown.role, black_below, dialect)
    if pockets := view.diagram.pockets:
        return f"{line}\n<b1> game {view.number} white [{pockets[0]}] black [{pockets[1]}]"
    return line


def moves_left_out(terms: Terms, dialect: Dialect) -> int:
    """How far to lower move numbers, for a client that replays a list from its start board.

    XBoard counts such a list from move 1, finds a gap in any other, and exits after move 500.
    """
    if terms.fen is None or "startpos" not in dialect.ivars:
        return 0
    return int(terms.fen.rpartition(" ")[2]) - 1


def style_12(view: View, role: Role, black_below: bool, dialect: Dialect) -> str:
    if view.rendered is None or view.rendered[0] != dialect.ivars:
        view.rendered = dialect.ivars, *_around_the_relation(view, dialect)
    _, before, after = view.rendered
    relation = RELATIONS[role][view.diagram.turn]
    if role is AS_BLACK and (own := view.terms.odds):  # an engine plans by this increment
        after = f"{own.minutes} {own.increment} {after.split(' ', 2)[2]}"
    return f"{before} {relation} {after} {BITS[black_below]} {BITS[view.ticking]} 0"


def _around_the_relation(view: View, dialect: Dialect) -> tuple[str, str]:
    """The two runs of fields that are the same for both players and the observers."""
    diagram, terms, s = view.diagram, view.terms, view.diagram.squares
    ms, move_number = "ms" in dialect.ivars, diagram.move_number
    if terms.fen:
        move_number -= moves_left_out(terms, dialect)
    file = -1 if diagram.double_step_file is None else diagram.double_step_file
    unit = 1 if ms else 1000
    return (
        f"<12> {s[56:]} {s[48:56]} {s[40:48]} {s[32:40]} {s[24:32]} {s[16:24]} {s[8:16]} {s[:8]} "
        f"{'W' if diagram.turn else 'B'} {file} {CASTLING[diagram.castling]} "
        f"{diagram.quiet_plies} {view.number} {view.white} {view.black}",
        f"{terms.minutes} {terms.increment} {diagram.material[0]} {diagram.material[1]} "
        f"{view.white_ms // unit} {view.black_ms // unit} {move_number} "
        f"{long_form(diagram)} ({wording.clock(view.spent, exact=ms)}) {diagram.san or 'none'}",
    )


def long_form(diagram: Diagram) -> str:
    move, san = diagram.last_move, diagram.san
    if move is None or san is None:
        return "none"
    if san[0] == "O":
        return san.rstrip("+#").lower()
    source = "@@" if move.drop else SQUARE_NAMES[move.from_square]
    # Not read from the board, where in atomic it may be gone.
    text = f"{san[0] if san[0] < 'a' else 'P'}/{source}-{SQUARE_NAMES[move.to_square]}"
    return f"{text}={chess.piece_symbol(move.promotion).upper()}" if move.promotion else text


def style_1(view: View, black_below: bool) -> str:
    diagram = view.diagram
    to_move, moved = ("White", "Black") if diagram.turn else ("Black", "White")
    last = (
        f"{moved} Moves : '{diagram.san:<7} ({wording.clock(view.spent)})'" if diagram.san else ""
    )
    beside = (
        f"Move # : {diagram.move_number} ({to_move})",
        last,
        "",
        f"Black Clock : {wording.clock(view.black_ms)}" if view.terms.timed else "",
        f"White Clock : {wording.clock(view.white_ms)}" if view.terms.timed else "",
        f"Black Strength : {diagram.material[1]}",  # XBoard asks for style 12 when it sees this
        f"White Strength : {diagram.material[0]}",
        "",
    )
    ranks = range(8) if black_below else range(7, -1, -1)
    files = range(7, -1, -1) if black_below else range(8)
    rows = [
        f"    {rank + 1}  |"
        + "|".join(_cell(diagram.squares[chess.square(file, rank)]) for file in files)
        + f"|     {note}".rstrip()
        for rank, note in zip(ranks, beside, strict=True)
    ]
    letters = "         " + "   ".join(chess.FILE_NAMES[file] for file in files)
    tallies = [f"       {line}" for line in diagram.tallies()]
    title = f"Game {view.number} ({view.white} vs. {view.black})"
    return "\n".join([title, "", EDGE, f"\n{RULE}\n".join(rows), EDGE, letters, *tallies])


def _cell(piece: str) -> str:
    if piece == "-":
        return "   "
    return f" {piece} " if piece.isupper() else f" *{piece.upper()}"
