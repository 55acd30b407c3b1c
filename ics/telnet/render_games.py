"""The lines that begin and end a game."""

import chess

from ics.commands import wording
from ics.core.events import GameEnded, GameStarted, ObservationEnded, ObservationStarted, Role
from ics.core.ratings import shown_rating
from ics.core.record import GameRecord
from ics.rules.outcome import Ending, Status
from ics.telnet.boards import board
from ics.telnet.dialect import Dialect


def game_started(event: GameStarted, dialect: Dialect) -> str:
    """For a player, exactly four lines in a row: with anything between, PyChess misses the game."""
    record, terms = event.record, event.record.terms
    verb = "Continuing" if event.resumed else "Creating"
    start = (
        f"{_opening(event.number, record)} {verb} {wording.rated(terms)} {terms.wire_name} match.}}"
    )
    if event.board is None:
        return start
    pairing = wording.pairing(record, event.board.role is Role.WHITE)
    lines = [f"Creating: {pairing}", start, "", board(event.board, dialect)]
    if "gameinfo" in dialect.ivars:
        lines[3:3] = [_game_info(event), ""]
    lines[:0] = wording.odds_of(record) + wording.rules(terms)
    if dialect.style == 1:
        color = event.board.role.name.capitalize()
        lines += ["", f"You have {color}. To move, type the move: e4, Nf3, e2e4, O-O."]
    return "\n".join(lines)


def _opening(number: int, record: GameRecord) -> str:
    return f"{{Game {number} ({record.white.name} vs. {record.black.name})"


def _game_info(event: GameStarted) -> str:
    white, black, terms = event.record.white, event.record.black, event.record.terms
    clocks = map(terms.clock_of, (chess.WHITE, chess.BLACK))
    whites, blacks = (f"{clock.initial_ms // 1000},{clock.increment}" for clock in clocks)
    return (
        f"<g1> {event.number} p=0 t={terms.wire_name} r={terms.rated:d} "
        f"u={white.account_id is None:d},{black.account_id is None:d} "
        f"it={whites} i={blacks} pt=0 rt={white.points or 0},{black.points or 0} "
        f"ts={event.timeseal[0]:d},{event.timeseal[1]:d} m=2 n=0"
    )


def game_ended(event: GameEnded, _dialect: Dialect) -> str:
    record, outcome = event.record, event.outcome
    reason = record.reason(outcome)
    lines = [f"{_opening(event.number, record)} {reason}}} {outcome.result}"]
    if event.color is None:
        return lines[0]
    if outcome.ending in (Ending.NO_SHOW, Ending.NO_SHOW_ABORT) and outcome.side is not None:
        lines.append(f"{record.sides[outcome.side].name} did not make a first move in time.")
    own = record.sides[event.color]
    if own.rating_after is not None:
        change = f"{own.points} --> {shown_rating(own.rating_after)}"
        lines.append(f"{record.terms.category.capitalize()} rating adjustment: {change}")
    elif outcome.status is Status.FINISHED:
        lines.append("No ratings adjustment done.")
    return "\n".join(lines)


def observation_started(event: ObservationStarted, dialect: Dialect) -> str:
    number = event.board.view.number
    heading = f"Game {number}: {wording.pairing(event.record)}"
    return f"You are now observing game {number}.\n{heading}\n\n{board(event.board, dialect)}"


def observation_ended(event: ObservationEnded, _dialect: Dialect) -> str:
    removing = f"Removing game {event.number} from observation list."
    if event.abandoned:
        return f"Game {event.number} (which you were observing) has no examiners.\n{removing}"
    return removing
