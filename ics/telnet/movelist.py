"""A game's moves as a table. PyChess counts its lines, so the blank ones matter."""

import chess

from ics.commands import wording
from ics.commands.replies import MoveList
from ics.core.events import Role, View
from ics.core.outcome import Outcome, Status
from ics.telnet.boards import moves_left_out, style_12
from ics.telnet.dialect import Dialect


def move_list(listing: MoveList, dialect: Dialect) -> str:
    record, ms = listing.record, "ms" in dialect.ivars
    terms, white, black = record.terms, record.white, record.black
    start, *diagrams = record.diagrams()
    lines = [] if listing.number is None else [f"Movelist for game {listing.number}:", ""]
    lines += [
        f"{white.name} ({white.points or 'UNR'}) vs. {black.name} ({black.points or 'UNR'}) "
        f"--- {wording.date(record.started_at)}",
        f"{wording.rated(terms).capitalize()} {terms.wire_name} match, "
        f"initial time: {terms.minutes} minutes, increment: {terms.increment} seconds.",
        "",
    ]
    if terms.fen and "startpos" in dialect.ivars:
        full = terms.initial_ms
        view = View(listing.number or 0, white.name, black.name, terms, start, full, full, 0, False)
        lines += [style_12(view, Role.READER, False, dialect), ""]
    elif terms.fen:
        lines += [f"From the position {terms.fen}", ""]
    lines += [f"Move  {white.name:<23} {black.name}", f"----  {'-' * 21}   {'-' * 21}"]
    half_moves = [(d.san, ply.spent) for d, ply in zip(diagrams, record.plies, strict=True)]
    if half_moves and start.turn == chess.BLACK:
        half_moves.insert(0, ("...", 0))
    cells = [f"{san:<7} ({wording.clock(spent, exact=ms)})" for san, spent in half_moves]
    first_number = start.move_number - moves_left_out(terms, dialect)
    for number, first in enumerate(range(0, len(cells), 2), first_number):
        pair = " ".join(cell.ljust(23) for cell in cells[first : first + 2])
        lines.append(f"{number:3}.  {pair}".rstrip())
    outcome = record.outcome if listing.number is None else None
    return "\n".join([*lines, f"      {_last_line(outcome)}"])


def _last_line(outcome: Outcome | None) -> str:
    if outcome is None:
        return "{Still in progress} *"
    reason = wording.reason(outcome, "White", "Black")
    if outcome.status is Status.ABORTED:  # PyChess reads on until a word that it knows
        reason += "; neither side wins"
    return f"{{{reason}}} {outcome.result}"
