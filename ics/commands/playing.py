"""What a player can do during a game, besides move."""

import asyncio
import re

import chess

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.past_games import once_stored
from ics.commands.registry import BadArguments, command
from ics.commands.replies import Reply
from ics.core.events import BoardShown
from ics.core.offer import OfferKind
from ics.core.record import Thought
from ics.errors import UserError
from ics.rules.notation import IllegalMove, spelling_of
from ics.rules.outcome import ENGINE_FAILURES, Ending, Outcome
from ics.rules.scores import read_score
from ics.text.handles import complete

PROMOTIONS = {
    name: piece
    for piece in (chess.QUEEN, chess.ROOK, chess.BISHOP, chess.KNIGHT, chess.KING)
    for name in (chess.piece_name(piece), chess.piece_symbol(piece))
}


@command(code=103, in_full=True)
async def resign(caller: Caller, name: str | None = None) -> Reply:
    """Give up your game; or, with a name, your stored game with that player."""
    me = caller.player
    if name is None:
        caller.resign()
        return None
    stored = caller.hall.adjournments
    opponent = complete(name, [record.opponent_of(me.name).name for record in stored.of(me.name)])
    record = stored.between(me.name, opponent or "")
    if record is None:
        raise UserError(f'You have no stored game with "{name}". To resign, type only "resign".')
    outcome, committed = Outcome(Ending.RESIGNATION, record.color_of(me.name)), asyncio.Event()
    await caller.decide_stored(record, outcome, committed.set)
    return await once_stored(caller, committed, "You have resigned the game.")


@command(in_full=True, usage="|".join(ENGINE_FAILURES))
def forfeit(caller: Caller, cause: str) -> None:
    """Resign for an engine that has failed, so that the game's record says how."""
    if cause.lower() not in ENGINE_FAILURES:
        raise BadArguments(f'"{cause}" is not a way for an engine to fail.')
    caller.resign(Ending(cause.lower()))


@command(in_full=True)
def thought(caller: Caller, score: str, depth: int = 0, nodes: str = "0") -> None:
    """Keep your engine's opinion with the move that you are about to make.

    SCORE is for your side: in pawns, or moves to mate. Nobody sees it until the
    game is over; then its review has it. "connect" sends it for you.

        thought +0.35 7 120000
        thought -M3
    """
    if (value := read_score(score)) is None or not re.fullmatch("[0-9]{1,15}", nodes):
        raise BadArguments("SCORE is like +0.35 or -M3, and NODES is a whole number.")
    caller.note_thought(Thought(value, depth, int(nodes)))


@command(code=34)
def draw(caller: Caller, move: str | None = None) -> None:
    """Offer a draw, or accept your opponent's offer.

    There is nothing to claim: a third repetition, 100 half moves without a pawn
    move, a capture or castling, and a lack of mating material draw at once.
    With a move, as XBoard claims, you play that and offer a draw if it was none.
    """
    game = caller.playing()
    offered = any(r.kind is OfferKind.DRAW and r.recipient is caller.player for r in game.requests)
    if move and not offered:  # the move would decline it
        if not (spelling := spelling_of(move)):
            raise IllegalMove(move[:10])
        caller.move_as_typed(spelling)
        if game.settling:
            return
    caller.ask(OfferKind.DRAW)


@command(code=10)
def abort(caller: Caller) -> None:
    """End the game without a result.

    Until both sides have moved, that needs no consent, except in the pool and
    in tournaments. Otherwise your opponent must agree.
    """
    caller.ask(OfferKind.ABORT)


@command(code=13)
def adjourn(caller: Caller) -> None:
    """Ask to store the game, to go on later with "resume".

    Both players must be registered.
    """
    caller.ask(OfferKind.ADJOURN)


@command(code=86)
def pause(caller: Caller) -> None:
    """Ask to stop both clocks, or agree to that.

    They start again when you agree to "unpause", or after 10 minutes. Moves can
    be made meanwhile. A game of the pool or of a tournament cannot be paused.
    """
    caller.ask(OfferKind.PAUSE)


@command(code=139)
def unpause(caller: Caller) -> None:
    """Ask to start the clocks again, or agree to that."""
    caller.ask(OfferKind.UNPAUSE)


@command(code=131, aliases=["ta", "tak", "take"])
def takeback(caller: Caller, half_moves: int | None = None) -> None:
    """Ask to take back moves, and the time that they took.

    Without a number, it accepts your opponent's request, or else asks for one
    half move; against a house bot, for your own last move. A house bot agrees
    only in an unrated game.
    """
    game = caller.playing()
    if half_moves is None:
        asked = (r.plies for r in game.requests if r.kind is OfferKind.TAKEBACK)
        answered = (
            game.opponent_of(caller.player).house and game.players[game.turn] is caller.player
        )
        half_moves = next(asked, 2 if answered else 1)
    caller.ask(OfferKind.TAKEBACK, half_moves)


@command(code=130)
def switch(caller: Caller) -> None:
    """Ask to change sides with your opponent, in an unrated game."""
    caller.ask(OfferKind.SWITCH)


@command(code=38)
def flag(caller: Caller) -> Reply:
    """Claim a win on time. There is no need: the server calls flags itself."""
    game = caller.playing()
    if not game.overdue():
        return "Opponent is not out of time."
    caller.hall.games.call_flag(game)
    return None


@command(code=76)
def moretime(caller: Caller, seconds: int) -> None:
    """Add time to your opponent's clock."""
    caller.hall.requests.give_time(caller.playing(), caller.player, seconds)


@command(code=92, usage="q|r|b|n|k")
def promote(caller: Caller, piece: str) -> Reply:
    """Choose what a pawn becomes when your move does not say.

    At login it is a queen. A king holds only in losing chess.
    """
    if piece.lower() not in PROMOTIONS:
        raise BadArguments(f'A pawn cannot become "{piece}".')
    caller.variables.promote = PROMOTIONS[piece.lower()]
    return f"Promotion piece set to {chess.piece_name(caller.variables.promote).upper()}."


@command(code=101, aliases=["re", "ref"], usage="[NUMBER | NAME]")
def refresh(caller: Caller, which: str | None = None) -> Reply:
    """Show the board again; or, once, the board of any game."""
    table = caller.table(which)
    if table in caller.player.games and not caller.player.ready:
        caller.hall.arrivals.make_ready(caller.player)  # which brings the board
        return None
    return BoardShown(table.view(), table.role_of(caller.player))


@command(code=39)
def flip(caller: Caller) -> Reply:
    """Turn your boards round, until you flip them again."""
    caller.variables.flip ^= 1
    player = caller.player
    if player.games or player.examining or player.observing:
        return refresh(caller)
    return f"Boards will be shown {'turned round' if caller.variables.flip else 'as usual'}."


@command(code=133, usage="[NUMBER | NAME]")
def time(caller: Caller, which: str | None = None) -> Reply:
    """Show both clocks of your game, or of another."""
    view = caller.table(which).view()
    if not view.terms.timed:
        return f"Game {view.number} is untimed."
    return [
        f"White ({view.white}) : {wording.clock(view.white_ms, exact=True)}",
        f"Black ({view.black}) : {wording.clock(view.black_ms, exact=True)}",
    ]
