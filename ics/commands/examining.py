"""Stepping through a game, trying moves, and asking the engine about them."""

from dataclasses import replace

import chess

from engine import Answer
from ics.bots.analysis import UNFINISHED, advise, check_not_in_play, check_not_stored, request_for
from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.past_games import find_game
from ics.commands.proposal import read_proposal
from ics.commands.registry import BadArguments, Rest, command
from ics.commands.replies import Reply
from ics.core.events import BoardShown, Role
from ics.core.examination import Examination
from ics.core.player import Player
from ics.core.record import GameRecord, Side
from ics.core.terms import Terms
from ics.errors import Busy, UserError
from ics.rules.outcome import Status
from ics.rules.variants import CHESS, begins_with_variant
from ics.runtime.workload import paced
from ics.text.typed import counted

LONGEST_ANALYSIS = 10  # seconds


@command(
    code=36, aliases=["ex", "e"], usage="[NAME] [NUMBER | %SLOT | OPPONENT] | [VARIANT] [fen FEN]"
)
async def examine(caller: Caller, game: Rest = Rest("")) -> Reply:
    """Open a past game, named as for "smoves"; by itself, a scratch board.

    Enter or "forward" steps on, and "backward" back. Type a move for either
    side to try a variation; "revert" returns to the game. "hint" and "analyze"
    ask the engine, and "unexamine" closes the board. Others may observe you.
    Where a player has a variant's name, "/horde" is the variant.

        examine Ann 12
        examine -1
        examine chess960 start 7
        examine fen 8/8/8/4k3/8/8/4P3/4K3 w - - 0 1
    """
    examinations, scratch = caller.hall.examinations, await _is_scratch(caller, game)
    if scratch:
        record = scratch_game(caller, game.removeprefix("/"))
    else:
        record = await find_game(caller, game)
    if record.status is Status.LIVE and not scratch:
        raise UserError("That game has just been resumed.")
    if caller.player.examining:
        examinations.leave(caller.player)
        caller.hall.events.deliver()  # a client must hear of the old board's end first
    examination = examinations.start(caller.player, record)
    board = BoardShown(examination.view(), Role.EXAMINER)
    if scratch:
        return ["Starting a game in examine (scratch) mode.", "", board]
    rules = wording.house_rules(record.terms)
    if caller.variables.style == 1:
        return [*rules, board, "", 'Press Enter to step forward. "unexamine" closes the board.']
    return [*rules, board]


async def _is_scratch(caller: Caller, line: str) -> bool:
    words = line.lower().split(maxsplit=2)
    if begins_with_variant(line.removeprefix("/")):
        return len(words) > 2 or not await caller.is_a_handle(words[0])
    return words[:1] in ([], ["fen"])


def scratch_game(caller: Caller, words: str = "") -> GameRecord:
    proposal = read_proposal(words, seeking=False)
    variant = (proposal.variant or CHESS).with_rules(proposal.house_rules)
    terms = Terms(0, 0, variant=variant, fen=proposal.start_position(variant))
    sides = {color: Side(caller.player.name, caller.account.id) for color in chess.COLORS}
    clocks = dict.fromkeys(chess.COLORS, 0)
    return GameRecord(0, terms.dealt(caller.hall.rng), sides, caller.hall.wall(), clocks)


@command(code=42, aliases=["fo", "for"])
async def forward(caller: Caller, half_moves: int = 1) -> Reply:
    """Step forward in the game that you are examining. Enter does it too."""
    examination, stepped = caller.examining(), 0
    try:
        async for _ in paced(range(half_moves - 1)):
            if caller.player.examining is not examination or examination.plies_ahead <= 1:
                break
            stepped += examination.forward()
    except Busy:
        caller.hall.examinations.show(examination)
        raise
    return step_forward(caller, stepped) if half_moves else None


def step_forward(caller: Caller, stepped: int = 0) -> Reply:
    """Takes one step, after any that have been taken and not yet shown."""
    examination = caller.examining()
    if examination.at_the_end:
        line = "variation" if examination.in_variation else "game"
        return f"You're at the end of the {line}."
    stepped += examination.forward()
    show_change(caller, examination, f"goes forward {counted(stepped, 'move')}.")
    if examination.at_the_end and not examination.in_variation and (end := examination.outcome):
        reason = examination.source.reason(end)
        caller.hall.examinations.tell_table(examination, f"{reason} {end.result}")
    return None


@command(code=16, aliases=["ba", "back"])
def backward(caller: Caller, half_moves: int = 1) -> Reply:
    """Step back in the game that you are examining."""
    examination = caller.examining()
    if not examination.position.plies:
        return "You're at the beginning of the game."
    stepped = examination.backward(half_moves)
    show_change(caller, examination, f"backs up {counted(stepped, 'move')}.")
    return None


@command(code=105, aliases=["rev"])
def revert(caller: Caller) -> None:
    """Leave a variation, for the position in the game at which it began."""
    examination = caller.examining()
    examination.revert()
    show_change(caller, examination, "reverts to the main line.")


@command()
def commit(caller: Caller) -> None:
    """Make the variation, as far as the board shows it, the main line."""
    examination = caller.examining()
    examination.commit()
    _tell(caller, examination, "commits the subvariation.")


@command()
def truncate(caller: Caller) -> None:
    """Drop the moves that come after the position that you are examining."""
    examination = caller.examining()
    examination.commit()
    _tell(caller, examination, f"truncates the game at halfmove {examination.position.plies}.")


def try_move(caller: Caller, move: chess.Move) -> None:
    examination = caller.examining()
    examination.play(move)
    show_change(caller, examination, f"moves: {examination.position.diagram.san}")


def show_change(caller: Caller, examination: Examination, action: str) -> None:
    caller.hall.examinations.show(examination)
    _tell(caller, examination, action)


def _tell(caller: Caller, examination: Examination, action: str) -> None:
    caller.hall.examinations.tell_table(examination, f"{caller.player.name} {action}")


@command(code=75)
def mexamine(caller: Caller, name: Player) -> Reply:
    """Let someone who is observing your examination move the pieces too."""
    examination = caller.examining()
    caller.hall.examinations.invite(examination, caller.player, name)
    return f"{name.name} is now an examiner of game {examination.number}."


@command(code=137)
def unexamine(caller: Caller) -> None:
    """Close the board that you are examining."""
    caller.examining()
    caller.hall.examinations.leave(caller.player)


@command()
async def hint(caller: Caller) -> Reply:
    """Ask the engine for a move in the position that you are examining.

    It will not help while you play, with a stored game, or with a position past
    the opening that is on the board in anyone's game.
    """
    board, answer = await _consult(caller, 1)
    return f"Hint: {board.san(chess.Move.from_uci(answer.pv[0]))} ({_verdict(board, answer)})"


@command(aliases=["analyse"])
async def analyze(caller: Caller, seconds: int = 3) -> Reply:
    """Ask the engine for its score and best line, as for "hint".

    It thinks for up to 10 seconds. A score is in pawns, from White's side.
    """
    if not 1 <= seconds <= LONGEST_ANALYSIS:
        raise BadArguments(f"The engine thinks for 1 to {LONGEST_ANALYSIS} seconds.")
    board, answer = await _consult(caller, seconds)
    line = board.variation_san(map(chess.Move.from_uci, answer.pv[:16]))
    return f"Analysis at depth {answer.depth} ({_verdict(board, answer)}): {line}"


async def _consult(caller: Caller, seconds: int) -> tuple[chess.Board, Answer]:
    position = (await _position_to_analyze(caller)).position
    board, request = position.board.copy(), replace(request_for(position), seconds=float(seconds))
    answer = await advise(caller.hall, caller.services.scheduler, request)
    if (await _position_to_analyze(caller)).position.board != board:  # or a game has begun
        raise UserError("The position changed while the engine was thinking.")
    if answer is None or not answer.pv:
        raise UserError("The engine found no move.")
    return board, answer


async def _position_to_analyze(caller: Caller) -> Examination:
    if examined := caller.player.examining:
        await check_not_stored(caller.hall, caller.player.name, examined.position)
    if caller.player.games:
        raise UserError("The engine does not help during a game.")
    examination, hall = caller.examining(), caller.hall
    examination.check_set_up()
    position = examination.position
    if not any(position.board.legal_moves):
        raise UserError("There is no legal move in this position.")
    if examination.source.status in (Status.ADJOURNED, Status.INTERRUPTED):
        raise UserError(UNFINISHED)
    check_not_in_play(hall, position)
    return examination


def _verdict(board: chess.Board, answer: Answer) -> str:
    sign = 1 if board.turn == chess.WHITE else -1
    if answer.mate:
        return f"{'White' if answer.mate * sign > 0 else 'Black'} mates in {abs(answer.mate)}"
    return f"{answer.score * sign / 100:+.2f}"
