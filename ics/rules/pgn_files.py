"""Reads the games of a PGN file, however loosely it was written, and passes over nothing.

`chess.pgn.read_game` cannot be given users' files. It skips whatever it does not know, so that
`Sf3` becomes the pawn move f3, and it ends a game at any blank line and at nothing else.
"""

import re
from collections.abc import Iterator, Mapping

import chess
import chess.pgn

from ics.errors import UserError
from ics.rules.notation import FIGURINES
from ics.rules.scoresheet import set_up
from ics.rules.variants import CHESS, Variant, find_variant, variant_of

DASH = "[-\u2010-\u2015\u2212]"
RESULT = rf"(?:\*|(?:1{DASH}0|0{DASH}1|(?:1/2|½)(?:{DASH}(?:1/2|½))?)(?![\w/-]))"
# Every character but white space is in some token. A line's moves are one, to be quick on a book.
TOKEN = re.compile(
    rf"""(?P<space>\s*+) (?:
        (?P<tag> \[ [ \t]* (?P<name>\w[\w+\#=:-]*+) [ \t]*+
            " (?P<value> (?: [^"\\\n]++ | \\"(?!\]$) | \\\\? | "(?![ \t]*+(?:\]|$)) )*+ ) "
            [ \t]*+ (?:\]|$) )
      | (?P<bad_tag> \[ [ \t]* \w .* )
      | (?P<comment> \{{ [^{{}}]*+ \}} | (?: ; | ^[%\#] ) .* )
      | (?P<open> \( )
      | (?P<close> \) )
      | (?P<result> {RESULT} )
      | (?P<moves> (?: (?!{RESULT}) [^\s{{;()\[*]++ [ \t]*+ )++ | \S )
      | (?P<end> \Z )
    )""",
    re.VERBOSE | re.MULTILINE,
)
MARKS = r"!?+\#=/±∓⩲⩱∞□⊙→↑⇆∆†‡"
WORD = re.compile(
    rf"""(?P<number> [1-9][0-9]{{0,5}} (?![\w-]) )
      | (?P<mark> \$[0-9]* | \.+ | e\.?p\b | T?N(?![\w@-]) | -?[{MARKS}][-{MARKS}]*+ )
      | (?P<move> (?: (?!e\.p) [^\s,${MARKS}] | [=/]\w )++ )""",
    re.VERBOSE,
)
TYPOGRAPHY = FIGURINES | str.maketrans("\u2010\u2011\u2012\u2013\u2014\u2212\u00d7…", "------x.")
PGN_START = re.compile(r'^[ \t]*+(?:\[\w+\s+"|1\.[ \t]*[^\s.\d])', re.MULTILINE)
# Misspelt, one of these would change the game.
TAG_NAMES = {
    n.lower(): n for n in ("FEN", "SetUp", "Variant", "HouseRules", "White", "Black", "Result")
}

Entry = tuple[int, str]  # text, and the number of the line on which it starts


def numbered_lines(text: str) -> list[Entry]:
    """Without blank lines and those that are comments."""
    lines = enumerate(map(str.strip, text.split("\n")), 1)
    return [(number, line) for number, line in lines if line and line[0] not in "#%;"]


def find_games(text: str) -> Iterator[Entry]:
    """Games, whether or not they have tags, results, or blank lines in them or between them."""
    start: int | None = None
    line, counted, depth, names, has_moves, over = 1, 0, 0, set[str](), False, False
    for token in TOKEN.finditer(text):
        kind, place = token.lastgroup, token.end("space")
        if kind == "comment":
            continue
        if kind in ("tag", "bad_tag"):
            is_next = (
                has_moves or over or (token["name"] in names and token["space"].count("\n") > 1)
            )
        elif kind == "moves":
            is_next = over or (has_moves and not depth and _is_first_move(token))
        else:
            is_next = kind == "end"
        if start is not None and is_next:
            line, counted = line + text.count("\n", counted, start), start
            yield line, text[start:place].rstrip()
            start, depth, names, has_moves, over = None, 0, set(), False, False
        if kind == "end":
            return
        start = place if start is None else start
        if kind == "tag":
            names.add(token["name"])
        has_moves = has_moves or kind == "moves"
        depth = max(0, depth + (kind == "open") - (kind == "close"))
        over = over or (kind == "result" and not depth)


def _is_first_move(token: re.Match[str]) -> bool:
    return "\n" in token["space"] and PGN_START.match(token["moves"]) is not None


def read_tags(text: str) -> dict[str, str]:
    """Those of one game. Raises ValueError."""
    tags: dict[str, str] = {}
    for token in TOKEN.finditer(text):
        if token.lastgroup == "bad_tag":
            raise ValueError(f'a tag is written [Name "value"], not {token["bad_tag"]!r}')
        if token.lastgroup == "tag":
            name = TAG_NAMES.get(token["name"].lower(), token["name"])
            value = re.sub(r'\\(["\\])', r"\1", token["value"]).strip()
            if name.lower() in TAG_NAMES and tags.get(name, value) != value:
                raise ValueError(f"there are two {name} tags")
            tags[name] = value
        elif token.lastgroup != "comment":
            break
    return tags


def read_result(text: str, tags: Mapping[str, str]) -> str:
    """One game's, from its tag or the end of its moves. Raises ValueError if those disagree."""
    tagged, depth = tags.get("Result", "").replace(" ", "").strip("?") or "*", 0
    if not re.fullmatch(RESULT, tagged):
        raise ValueError(f"{tagged!r} is not a result")
    found = {_result(tagged)}
    for token in TOKEN.finditer(text):
        depth += (token.lastgroup == "open") - (token.lastgroup == "close")
        if token.lastgroup == "result" and depth <= 0:
            found.add(_result(token["result"]))
    if len(results := sorted(found - {"*"})) > 1:
        raise ValueError(f"its result is given as both {' and '.join(results)}")
    return results[0] if results else "*"


def _result(word: str) -> str:
    return "1/2-1/2" if word.startswith(("1/2", "½")) else word.translate(TYPOGRAPHY)


def variant_named(name: str) -> Variant:
    """The one that a Variant tag means. Raises ValueError unless it is one of ours."""
    try:
        return find_variant(name)
    except UserError:
        return variant_of(chess.pgn.Headers(Variant=name).board())


def variant_in(tags: Mapping[str, str], otherwise: Variant = CHESS) -> Variant:
    """That which a game's tags name, with its house rules. Raises ValueError."""
    variant = variant_named(tags["Variant"]) if tags.get("Variant") else otherwise
    if not (rules := tags.get("HouseRules")):
        return variant
    try:
        return find_variant(f"{variant.name} {rules}")
    except UserError:
        raise ValueError(f"{rules[:60]!r} are no house rules of {variant.name}") from None


class Tags(chess.pgn.Headers):
    """python-chess's own can set up only the variants that it has."""

    def board(self) -> chess.Board:
        return variant_in(self).board(self.get("FEN"))


def read_game(text: str, variant: Variant = CHESS) -> chess.pgn.Game:
    """One game of `find_games`. If it names no variant, it is of that one. Raises ValueError."""
    tags = read_tags(text)
    variant = variant_in(tags, variant)
    if not (fen := tags.pop("FEN", None)) and tags.get("SetUp") == "1":
        raise ValueError("there is a SetUp tag, but no FEN")
    board = set_up(fen, variant) if fen else variant.board(None)
    game = chess.pgn.Game()
    game.headers = Tags()
    game.headers.update(tags, Variant=variant.pgn_name)
    if variant.house_rules:
        game.headers["HouseRules"] = str(variant.house_rules)
    if fen:
        game.headers["FEN"] = board.fen()
    _read_movetext(text, game, board)
    if not (game.variations or tags or fen):
        raise ValueError("expected a FEN, an EPD position or PGN moves")
    return game


def _read_movetext(text: str, game: chess.pgn.Game, board: chess.Board) -> None:
    node: chess.pgn.GameNode = game
    outer_lines: list[tuple[chess.pgn.GameNode, chess.Board]] = []
    number = None
    for token in TOKEN.finditer(text):
        match token.lastgroup:
            case "comment" if token["comment"].startswith("{"):
                node.comments.append(token["comment"][1:-1].strip())
            case "open":
                if not (node.parent and board.move_stack):
                    raise ValueError("a variation follows no move")
                outer_lines.append((node, board))
                node, board = node.parent, board.copy(stack=1)
                board.pop()
            case "close":
                if not outer_lines:
                    raise ValueError(f"at move {board.fullmove_number}, a ) closes nothing")
                node, board = outer_lines.pop()
            case "result" if not outer_lines and game.headers["Result"] == "*":
                game.headers["Result"] = _result(token["result"])
            case "moves":
                for word in WORD.finditer(token["moves"].translate(TYPOGRAPHY)):
                    number = word["number"] or number
                    if word["move"]:
                        # After a FEN, people number the moves as they please.
                        move = _move(board, word["move"], None if "FEN" in game.headers else number)
                        node, number = node.add_variation(move), None
                        board.push(move)
    if outer_lines:
        raise ValueError(f"at move {outer_lines[0][1].fullmove_number}, a ( is not closed")


def _move(board: chess.Board, san: str, number: str | None) -> chess.Move:
    due = board.fullmove_number
    if san == "{":
        raise ValueError(f"at move {due}, a {{ is not closed")
    if number and int(number) != due:
        raise ValueError(f"move {due} is numbered {number}: {san!r}")
    try:
        return board.parse_san(san.upper() if san in ("o-o", "o-o-o") else san)
    except chess.InvalidMoveError:
        raise ValueError(f"at move {due}, {san!r} is not a move in English notation") from None


def start_of(game: chess.pgn.Game) -> tuple[Variant, str | None]:
    """The variant, and any FEN. Raises ValueError unless a game could start there."""
    board, variant = game.board(), variant_in(game.headers)
    try:
        return variant, variant.check_fen(board.fen()) if "FEN" in game.headers else None
    except UserError as error:
        raise ValueError(str(error)) from None
