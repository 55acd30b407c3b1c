"""Setting up the position, the names and the clocks of an examined game."""

import re
import unicodedata
from dataclasses import replace

import chess

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.examining import scratch_game, show_change
from ics.commands.registry import BadArguments, Rest, command
from ics.commands.replies import Reply
from ics.core.chat import check_not_muted
from ics.core.examination import Draft
from ics.core.requests import FULLEST_CLOCK_MS
from ics.core.terms import Terms
from ics.errors import UserError
from ics.rules.variants import CHESS, begins_with_variant, find_variant

PLACEMENT = re.compile(r"(?:([wb])?([pnbrqk])|x)[@*]([a-h][1-8])", re.IGNORECASE | re.ASCII)
CLOCK = re.compile(r"(?:([0-9]{1,2}):)?([0-9]{1,3}):([0-5][0-9])")
CLOCK_CODES = WCLOCK, BCLOCK = 144, 17
COLORS = {"white": chess.WHITE, "w": chess.WHITE, "black": chess.BLACK, "b": chess.BLACK}
RIGHTS = {"none": "", "kside": "k", "qside": "q", "both": "kq"}
FICS_TYPES = {"standard": "chess", "fischer": "chess960"}
LONGEST_NAME = 17


@command(code=21, usage="[CHANGE | done]")
def bsetup(caller: Caller, change: Rest = Rest("")) -> Reply:
    """Set up a position to examine, from the one on your board or an empty one.

    The moves are dropped. "bsetup done" checks the position, and lets you move.
    "examine fen FEN" does it all in one line. The changes are:

        clear, start      an empty board; the usual position
        fen PIECES        the first field of a FEN
        P@e4, p@e5, x@e4  a white pawn, a black one, none; "bsetup" may be left out
        tomove COLOR      white or black
        wcastle RIGHTS    none, kside, qside or both; "bcastle" for Black
        eppos FILE        that of a pawn which can be taken en passant
        VARIANT           the rules, such as suicide or fr
    """
    examination, done = caller.player.examining, change.lower() == "done"
    earlier = examination.draft if examination else None
    if done and not earlier:
        raise UserError('You are not setting up a board. See "help bsetup".')
    shown = examination and Draft.of(examination.terms.variant, examination.position.board)
    draft = earlier or shown or Draft(CHESS)
    draft, said = (draft, None) if done or not change else changed(draft, change)
    present = [*examination.examiners, *examination.observers] if examination else [caller.player]
    terms = Terms(variant=draft.variant)
    if not (terms.known_to_fics_clients or all(p.can_follow(terms) for p in present)):
        raise UserError(f"A client at this board cannot follow {draft.variant.name}.")
    examinations = caller.hall.examinations
    examination = examination or examinations.start(caller.player, scratch_game(caller))
    examination.set_up(draft, done=done)
    if earlier and not done:
        examinations.show(examination)
        return said
    action = "has validated the position. Entering examine mode." if done else "enters setup mode."
    show_change(caller, examination, action)
    mode = "Game is validated - entering examine mode." if done else "Entering setup mode."
    return [mode, said] if said else mode


def changed(draft: Draft, change: str) -> tuple[Draft, str | None]:
    """The new draft, and the words for it if a board does not show it. Clients match on those."""
    if placed := PLACEMENT.fullmatch(change):
        side, letter, square = placed.groups()
        piece, board = letter and chess.Piece.from_symbol(letter), chess.BaseBoard(draft.pieces)
        if piece and side:
            piece = chess.Piece(piece.piece_type, COLORS[side.lower()])
        board.set_piece_at(chess.parse_square(square.lower()), piece or None)
        return replace(draft, pieces=board.board_fen()), None
    match change.lower().split():
        case ["clear"]:
            return Draft(draft.variant), None
        case ["start"]:
            return Draft.of(draft.variant, draft.variant.board(None)), None
        case ["fen", _]:
            try:
                pieces = chess.BaseBoard(change.split()[1]).board_fen()
            except ValueError:
                raise UserError("Those are not the eight ranks of a FEN.") from None
            # The rights that the pieces allow, since a client need not name them again.
            board = draft.variant.board(replace(draft, pieces=pieces, passed="").fen)
            return Draft.of(draft.variant, board), None
        case ["tomove", word] if word in COLORS:
            side = chess.COLOR_NAMES[COLORS[word]]
            return replace(draft, turn=COLORS[word]), f"It is now {side}'s turn to move."
        case ["wcastle" | "bcastle" as which, word] if word in RIGHTS:
            color = COLORS[which[0]]
            others = "".join(right for right in draft.castling if right.isupper() != color)
            castling = RIGHTS[word].upper() + others if color else others + RIGHTS[word]
            said = f"Castling rights for {chess.COLOR_NAMES[color]} set to {word}."
            return replace(draft, castling=castling), said
        case ["eppos", word] if word in chess.FILE_NAMES:
            return replace(draft, passed=word), None
        case [word, *_] if word in FICS_TYPES or begins_with_variant(change):
            variant = find_variant(FICS_TYPES.get(change.lower(), change))
            return replace(draft, variant=variant), f"The game type is now {variant.name}."
    raise BadArguments(f'"{change[:40]}" is not a change to a board. See "help bsetup".')


@command(code=134, usage="white|black")
def tomove(caller: Caller, color: str) -> Reply:
    """Choose the side to move, as "bsetup tomove" does."""
    caller.examining()
    return bsetup(caller, Rest(f"tomove {color}"))


@command(code=148)
def wname(caller: Caller, name: Rest) -> None:
    """Name White in the game that you are examining. Only the letters are kept."""
    _rename(caller, chess.WHITE, name)


@command(code=19)
def bname(caller: Caller, name: Rest) -> None:
    """Name Black, likewise."""
    _rename(caller, chess.BLACK, name)


def _rename(caller: Caller, color: chess.Color, typed: str) -> None:
    examination = caller.examining()
    check_not_muted(caller.account)
    # Clients fail on a board with any other character in a name.
    name = re.sub("[^A-Za-z]", "", unicodedata.normalize("NFKD", typed))[:LONGEST_NAME]
    if not name:
        raise BadArguments("A name needs a letter from A to Z.")
    examination.rename(color, name)
    show_change(caller, examination, f"sets {chess.COLOR_NAMES[color]}'s name to {name}.")


@command(code=WCLOCK, usage="[H:]MM:SS")
def wclock(caller: Caller, time: str) -> None:
    """Set White's clock, at this point of the game that you are examining."""
    _set_clock(caller, chess.WHITE, time)


@command(code=BCLOCK, usage="[H:]MM:SS")
def bclock(caller: Caller, time: str) -> None:
    """Set Black's clock, likewise."""
    _set_clock(caller, chess.BLACK, time)


def _set_clock(caller: Caller, color: chess.Color, typed: str) -> None:
    examination = caller.examining()
    if not (found := CLOCK.fullmatch(typed)):
        raise BadArguments(f'"{typed[:20]}" is not a time such as 5:00 or 1:30:00.')
    hours, minutes, seconds = (int(part or 0) for part in found.groups())
    ms = min(((hours * 60 + minutes) * 60 + seconds) * 1000, FULLEST_CLOCK_MS)
    examination.set_clock(color, ms)
    side = chess.COLOR_NAMES[color]
    show_change(caller, examination, f"sets {side}'s clock to {wording.clock(ms)}.")
