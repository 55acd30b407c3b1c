"""A game's moves as a table. PyChess counts its lines, so the blank ones matter."""

from collections.abc import Iterator

import chess

from ics.commands import wording
from ics.commands.replies import MoveListing
from ics.core.events import Role, View
from ics.rules.outcome import Outcome, Status
from ics.rules.position import Diagram
from ics.rules.variants import Variant
from ics.telnet.boards import long_form, moves_left_out, style_12
from ics.telnet.dialect import Dialect


def lines(listing: MoveListing, dialect: Dialect) -> Iterator[str]:
    record, ms = listing.record.copy(), "ms" in dialect.ivars  # the game may go on meanwhile
    terms, white, black = record.terms, record.white, record.black
    position = terms.start()
    start = position.diagram
    if listing.number is not None:
        yield from [f"Movelist for game {listing.number}:", ""]
    yield from [
        f"{white.name} ({white.points or 'UNR'}) vs. {black.name} ({black.points or 'UNR'}) "
        f"--- {wording.date(record.started_at)}",
        f"{wording.rated(terms).capitalize()} {terms.wire_name} match, "
        f"initial time: {terms.minutes} minutes, increment: {terms.increment} seconds.",
        *wording.house_rules(terms),
        "",
    ]
    # PyChess needs the start of every game that it counts as wild.
    as_a_board = (terms.fen or terms.type_letter == "w") and "startpos" in dialect.ivars
    if as_a_board:
        full, number = terms.initial_clocks(), listing.number or 0
        clocks = full[chess.WHITE], full[chess.BLACK]
        view = View(number, white.name, black.name, terms, start, *clocks, 0, False)
        yield from [style_12(view, Role.READER, False, dialect), ""]
    if terms.fen and (not as_a_board or terms.variant.hides(terms.fen)):
        yield from [f"From the position {terms.fen}", ""]
    yield from [f"Move  {white.name:<23} {black.name}", f"----  {'-' * 21}   {'-' * 21}"]

    def cell(san: str | None, spent: int) -> str:
        return f"{san:<7} ({wording.clock(spent, exact=ms)})".ljust(23)

    number = start.move_number - moves_left_out(terms, dialect)
    cells = [cell("...", 0)] if start.turn == chess.BLACK else []
    for ply in record.plies:
        position.push(ply.move)
        diagram = position.diagram
        cells.append(cell(_squares(diagram) if listing.long else diagram.san, ply.spent))
        if len(cells) == 2 or position.plies == len(record.plies):
            yield f"{number:3}.  {' '.join(cells)}".rstrip()
            number, cells = number + 1, []
    yield f"      {_last_line(terms.variant, record.outcome if listing.number is None else None)}"


def _squares(diagram: Diagram) -> str:
    """Such as e2e4, e7e8=Q, o-o or N@f3."""
    piece, _, path = long_form(diagram).partition("/")
    return f"{piece}@{path[3:]}" if "@" in path else path.replace("-", "") or piece


def _last_line(variant: Variant, outcome: Outcome | None) -> str:
    if outcome is None:
        return "{Still in progress} *"
    reason = variant.reason(outcome, ("White", "Black"))
    if outcome.status is Status.ABORTED:  # PyChess reads on until a word that it knows
        reason += "; neither side wins"
    return f"{{{reason}}} {outcome.result}"
