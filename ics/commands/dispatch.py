"""Runs one typed line: a move, an alias or a command."""

import inspect
import logging
import re
from collections.abc import Awaitable

from ics.app.actions import NotPlaying
from ics.commands import catalog
from ics.commands.board_setup import PLACEMENT
from ics.commands.caller import Caller
from ics.commands.examining import step_forward, try_move
from ics.commands.registry import BadArguments, Command, Rank, split_word
from ics.commands.replies import Quote, Reply, Response
from ics.core.formula import OutsideFormula
from ics.errors import UserError
from ics.rules.notation import CaptureDue, Spelling, read_move, spelling_of
from ics.text.typed import LONGEST_LINE, clean

log = logging.getLogger(__name__)
catalog.load()

NO_COMMAND, MOVE = 0, 1
MOVED = Response(MOVE, None)
"""The answer to a legal move in a game."""
SIGNS = ".,+-=!:*#"  # commands that need no space after them
PLACEHOLDER = re.compile(r"\$?@|\$[1-9mo]")


class NotAllowed(UserError):
    pass


ERROR_CODES: dict[type[Exception], int] = {
    catalog.UnknownCommand: 512,
    BadArguments: 513,
    catalog.AmbiguousCommand: 514,
    NotAllowed: 515,
    NotPlaying: 518,
}


def dispatch(
    caller: Caller, line: str, claimed: int | None = None
) -> Response | Awaitable[Response]:
    """Never raises. `claimed` is how long a timeseal client says that it has thought."""
    command: Command | None = None
    code = NO_COMMAND
    try:
        line = clean(line)
        if line.startswith("$"):
            line = line.lstrip("$ ")
        elif caller.account.aliases:
            line = _expand_alias(caller, line)
        if not line:
            return Response(code, step_forward(caller) if caller.player.examining else None)
        if (table := caller.player.examining) and table.draft and PLACEMENT.fullmatch(line):
            line = f"bsetup {line}"
        elif spelling := spelling_of(line):
            code = MOVE
            return _move(caller, spelling, claimed)
        word, rest = (line[0], line[1:].lstrip()) if line[0] in SIGNS else split_word(line)
        command = catalog.find(word, caller.account)
        code = command.code
        _check_rank(caller, command)
        reply = command.handler(caller, *command.arguments(caller, rest))
    except Exception as error:
        return _refusal(caller, code, command, error)
    if inspect.isawaitable(reply):
        return _await(caller, command, reply)
    return Response(code, reply, command.open_ended)


async def _await(caller: Caller, command: Command, reply: Awaitable[Reply]) -> Response:
    try:
        return Response(command.code, await reply, command.open_ended)
    except Exception as error:
        return _refusal(caller, command.code, command, error)


def _move(caller: Caller, spelling: Spelling, claimed: int | None) -> Response:
    if caller.player.games or (caller.player.console and not caller.player.examining):
        caller.move_as_typed(spelling, claimed)
        return MOVED
    if caller.player.examining is None:
        raise NotPlaying("You are not playing or examining a game.")
    promote_to, strict = caller.variables.promote, "movecase" in caller.ivars
    caller.player.examining.check_set_up()
    board = caller.player.examining.position.board
    try_move(caller, read_move(board, spelling, promote_to=promote_to, strict_case=strict))
    return Response(MOVE, None)


def _check_rank(caller: Caller, command: Command) -> None:
    if not command.rank.is_shown_to(caller.account):
        log.warning("%s was refused the command %s", caller.player.name, command.name)
        others = {Rank.STAFF: " or an assistant", Rank.ORGANISER: ", an assistant or an organiser"}
        who = f"an administrator{others.get(command.rank, '')}"
        raise NotAllowed(f'Only {who} can use "{command.name}".')
    if command.rank is Rank.REGISTERED and caller.account.guest:
        raise NotAllowed(f'Only a registered player can use "{command.name}". See "help register".')


def _expand_alias(caller: Caller, line: str) -> str:
    """Expands once, so that no alias can loop."""
    word, rest = split_word(line)
    template = caller.account.aliases.get(word.lower())
    if template is None:
        return line
    player = caller.player
    record = player.game.record if player.game else player.last_game
    values = {f"${n}": each for n, each in enumerate(rest.split()[:9], 1)}
    values |= {"@": rest, "$@": rest, "$m": player.name}
    values["$o"] = record.opponent_of(player.name).name if record else ""
    expanded = PLACEHOLDER.sub(lambda found: values.get(found[0], ""), template)
    if not re.search(r"@|\$[1-9]", template):
        expanded += f" {rest}"
    if len(expanded) > LONGEST_LINE:
        raise UserError(f"That alias makes a line of over {LONGEST_LINE} characters.")
    return expanded.strip().lstrip("$ ")


def _refusal(caller: Caller, code: int, command: Command | None, error: Exception) -> Response:
    if not isinstance(error, UserError):
        # The name only: the arguments may hold a password.
        what = command.name if command else "a line"
        log.error("%s failed for %s", what, caller.player.name, exc_info=error)
        return Response(code, "That failed, through a fault in the server. It has been logged.")
    # It may repeat what was typed.
    reply: list[Quote | str] = [Quote("", str(error))]
    if command and isinstance(error, BadArguments):
        reply.append(f"Usage: {command.usage}")
    elif isinstance(error, CaptureDue):
        reply.append(error.advice)
    elif isinstance(error, OutsideFormula):  # in the two lines that PyChess knows
        heading = f"Match request does not fit formula for {error.name}:"
        reply = [heading, f"{error.name}'s formula: {error.formula}"]
    return Response(ERROR_CODES.get(type(error), code), reply)
