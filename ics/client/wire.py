"""Reads the lines of the FICS protocol that a playing engine needs.

Each pattern holds for a whole line, so that no chat can pass for one.
"""

import contextlib
import re
from dataclasses import dataclass

import chess

from ics.errors import UserError
from ics.rules.variants import CHESS, VARIANTS, Variant, find_variant

GAME = r"\{Game (\d{1,15}) \((\w+) vs\. (\w+)\) "
START = re.compile(GAME + r"(Creating|Continuing) (rated|unrated) (\S+) match\.\}")
END = re.compile(GAME + r"(.*)\} (1-0|0-1|1/2-1/2|\*)")
BOARD = re.compile(
    r"<12> (?P<ranks>(?:[-pnbrqkPNBRQK]{8} ){8})(?P<turn>[WB]) (?P<passed>-1|[0-7])"
    r" (?P<castling>(?:[01] ){4})(?P<quiet>\d{1,15}) (?P<game>\d{1,15}) \w+ \w+ -?\d"
    r" (?P<minutes>\d{1,15}) (?P<increment>\d{1,15}) \d+ \d+"
    r" (?P<white>-?\d{1,15}) (?P<black>-?\d{1,15})"
    r" (?P<number>\d{1,15}) \S+ \((?P<took>\S+)\) (?P<san>\S+) \d (?P<ticking>\d).*"
)
OFFER = re.compile(r"<p([ft])> (\d{1,15}) w=(\w+) t=(\w+) p=(.*)")
OFFER_GONE = re.compile(r"<pr> (\d{1,15})")
CHALLENGE = re.compile(
    r" (?P<rated>rated|unrated) (?P<kind>\w+)(?: (?P<minutes>\d{1,15}) (?P<increment>\d{1,15}))?"
    r"(?: Loaded from (?P<loaded>\S+))?"
)
CHALLENGER = re.compile(r"\w+ \( *(\d{1,5})")
RULES = re.compile(r"The game is ([\w/ ]{1,100}): .*")
START_FEN = re.compile(r"^\r?From the position (.*)", re.MULTILINE)
# A word that several variants share stands for the first, unless another has been announced.
KINDS = {each.wire_name(0, 0): each for each in reversed(VARIANTS.values())}
KINDS |= dict.fromkeys(("lightning", "blitz", "standard"), CHESS)
MOVE_ROW = re.compile(r"^ *\d+\. +(.*)", re.MULTILINE)
HISTORY_ROW = re.compile(r"^ *(\d{1,15}): [-+=] ", re.MULTILINE)
WORTH_SHOWING = re.compile(
    r"\w+ rating adjustment: .*|\w+ declines the match offer\.|\*\*\*\* .*|Tournament \d+\b.*"
    r"|\w+(?:\([A-Z*]+\))*(?:\[\d+\])? (?:tells you|says): .*"
    r"|\*\*ANNOUNCEMENT\*\* from .*|This game will be among your last .*"
)
NEWS_ITEM = re.compile(r"^\r?\d+ (\(\w{3}, \w{3} [ \d]\d\) [^\r\n]*)", re.MULTILINE)
MAIL = re.compile(r"You have \d+ unread message|\w+ has left you a message\. ")
MESSAGE = re.compile(r"^\d+\. (\w+ at .*)", re.MULTILINE)
LINK = re.compile(r"The game's id is (\d{1,15})\.(?: See (\S+))?")
OUSTED = re.compile(r"\*+ \w+ has arrived - you can't both be logged in\. \*+")
STYLE_1 = re.compile(r"[1-8 ]*\|[-+| *A-Z]+Black Strength : \d+")

TimeControl = tuple[int, int]  # minutes and increment


def variant_called(kind: str, announced: Variant) -> Variant | None:
    """All losing chess is called suicide, so the server announces the rules just before."""
    return announced if announced.wire_name(0, 0) == kind else KINDS.get(kind)


@dataclass(frozen=True)
class Started:
    number: int
    white: str
    black: str
    resumed: bool
    rated: bool
    kind: str
    variant: Variant = CHESS

    @property
    def players(self) -> tuple[str, str]:
        return self.white, self.black

    @property
    def title(self) -> str:
        return self.kind if self.variant.usual else self.variant.name

    def continues_as(self, later: "Started") -> bool:
        return later.resumed and (self.players, self.variant) == (later.players, later.variant)


@dataclass(frozen=True)
class Ended:
    number: int
    white: str
    black: str
    reason: str
    result: str


@dataclass(frozen=True)
class BoardLine:
    """A style 12 board. Times are in seconds."""

    number: int
    board: chess.Board
    minutes: int
    increment: int
    clocks: dict[chess.Color, float]
    ticking: bool
    last_move: str


@dataclass(frozen=True)
class OfferLine:
    number: int
    received: bool
    other: str
    kind: str
    terms: str
    variant: Variant | None = None  # that of a challenge, if we know it

    @property
    def clock(self) -> TimeControl | None:
        """Minutes and increment, if this is a challenge."""
        if self.kind == "match" and (terms := CHALLENGE.search(self.terms)):
            return int(terms["minutes"] or 0), int(terms["increment"] or 0)
        return None

    @property
    def rated(self) -> bool:
        terms = CHALLENGE.search(self.terms)
        return terms is not None and terms["rated"] == "rated"

    @property
    def rating(self) -> int | None:
        """The challenger's, in this kind of game."""
        found = CHALLENGER.match(self.terms)
        return int(found[1]) if found else None


@dataclass(frozen=True)
class OfferRemoved:
    number: int


def parse(
    line: str, playing: Variant = CHESS, announced: Variant = CHESS
) -> Started | Ended | BoardLine | OfferLine | OfferRemoved | Variant | None:
    """A board follows the rules that we are `playing`."""
    if found := BOARD.fullmatch(line):
        return read_view(found, playing)
    if found := RULES.fullmatch(line):
        with contextlib.suppress(UserError):  # a newer server may have more
            return find_variant(found[1])
    if found := START.fullmatch(line):
        number, white, black, how, rated, kind = found.groups()
        resumed, played = how == "Continuing", variant_called(kind, announced) or CHESS
        return Started(int(number), white, black, resumed, rated == "rated", kind, played)
    if found := END.fullmatch(line):
        return Ended(int(found[1]), found[2], found[3], found[4], found[5])
    if found := OFFER.fullmatch(line):
        terms = CHALLENGE.search(found[5]) if found[4] == "match" else None
        offered = variant_called(terms["loaded"] or terms["kind"], announced) if terms else None
        return OfferLine(int(found[2]), found[1] == "f", found[3], found[4], found[5], offered)
    if found := OFFER_GONE.fullmatch(line):
        return OfferRemoved(int(found[1]))
    return None


def read_view(fields: re.Match[str], variant: Variant) -> BoardLine:
    placement = re.sub("-+", lambda gap: str(len(gap[0])), "/".join(fields["ranks"].split()))
    rights = zip("KQkq", fields["castling"].split(), strict=True)
    castling = "".join(letter for letter, held in rights if held == "1") or "-"
    turn, passed = fields["turn"].lower(), int(fields["passed"])
    square = "-" if passed < 0 else chess.FILE_NAMES[passed] + ("6" if turn == "w" else "3")
    unit = 1000 if "." in fields["took"] else 1
    return BoardLine(
        number=int(fields["game"]),
        board=variant.board(
            f"{placement} {turn} {castling} {square} {fields['quiet']} {fields['number']}"
        ),
        minutes=int(fields["minutes"]),
        increment=int(fields["increment"]),
        clocks={color: int(fields[chess.COLOR_NAMES[color]]) / unit for color in chess.COLORS},
        ticking=fields["ticking"] == "1",
        last_move=fields["san"],
    )


def read_move_list(text: str, variant: Variant = CHESS) -> tuple[chess.Board, list[str]]:
    """The start position and the moves, in SAN, of the answer to `moves`."""
    start = BOARD.search(text)
    words = " ".join(MOVE_ROW.findall(text)).split()
    board = read_view(start, variant).board if start else variant.board(None)
    if whole := START_FEN.search(text):  # with what style 12 leaves out, such as pieces in hand
        with contextlib.suppress(UserError):
            number, board = board.fullmove_number, variant.board(variant.check_fen(whole[1]))
            board.fullmove_number = number
    return board, [word for word in words if word[0].isalpha()]


def read_history(text: str) -> list[int]:
    """The numbers of the games in the answer to `history`, oldest first."""
    return sorted(map(int, HISTORY_ROW.findall(text)))
