"""The pages of help that are not about one command."""

import textwrap
from collections.abc import Callable, Mapping

from ics.commands.variables import variables_help
from ics.rules.house_rules import HOUSE_WORDS, SWITCHES
from ics.rules.starts import SCRAMBLES
from ics.rules.variants import VARIANTS as ALL_VARIANTS
from ics.rules.variants import begins_with_variant, find_variant, list_variants
from ics.settings import BotSettings, Settings

INTRO = """\
Play        "match NAME" challenges a player or a house bot ("help bots"), and
            "accept" takes a challenge. "seek 5 0" asks anyone, "sought" lists
            those who ask, and "play NUMBER" takes one. "211" enters the pool.
In a game   Type a move: e4, Nf3, O-O. "draw", "abort", "takeback" and "resign"
            do as they say. If your line drops, log in again and play on.
Watch       "games" lists them, "observe NUMBER" watches one, "unobserve" stops.
Afterwards  "history" lists your games, "examine -1" opens the last one, and
            "review" shows its mistakes.
People      "who" is here, "finger NAME" tells of one, "tell NAME TEXT" talks to
            them, and "best" shows the rankings.
Yourself    A guest plays unrated games, and "register" makes an account.
            "variables" shows your settings, and "formula" screens challenges.

Clocks are minutes, and then seconds added for each move. "help" lists every
command, "help COMMAND" explains one, and "quit" logs out."""

NOTATION = """\
To move, type the move by itself, in any of these spellings:

    e4  Nf3  exd5  Rad1      algebraic; x, + and # may be left out
    e2e4  e2-e4  g1f3        from square and to square
    O-O  o-o  0-0  oo  e1g1  castling short; O-O-O or e1c1 castles long
    e8=N  e8N  e7e8n         promotion; without a piece, see "help promote"
    N@f3  P@e4  @e4          a drop, in crazyhouse

Letter case matters only where "bc3" could be the b-pawn and "Bc3" a bishop."""


def _row(name: str, text: str, width: int = 14) -> str:
    first, others = f"    {name:{width}}", " " * (4 + width)
    return textwrap.fill(text, 80, initial_indent=first, subsequent_indent=others)


def _rows(texts: Mapping[str, str]) -> str:
    return "\n".join(_row(name, text) for name, text in texts.items())


_DESCRIPTIONS = {
    name.replace("/", " "): each.description
    for name, each in ALL_VARIANTS.items()
    if not each.usual
}
VARIANTS = f"""\
Name a variant in "match", "seek", "examine" or "starttournament":

{_rows(_DESCRIPTIONS)}

A shuffled start is drawn at random. In chess960 and antichess960, "start N" picks
one by its number, 0 to 959, and makes the game unrated. Chess960 is rated as wild,
and antichess as suicide, which is also what lists and clients call it. See also
"help house_rules"."""

HOUSE_RULES = f"""\
These can follow suicide or antichess, alone or together. The game is unrated.

{_rows(SWITCHES | {f"scrambled {number}": text for number, (text, _) in SCRAMBLES.items()})}

A pawn that the scramble puts on the first or last rank starts as a queen. A client
made for FICS cannot follow the first three rules. AntiBach plays them all:

    match AntiBach antichess superqueen scrambled 3 level 5"""
VARIANT_PAGES = {
    word: _rows({name: text for name, text in _DESCRIPTIONS.items() if name.split()[0] == word})
    for word in (name.split()[0] for name in _DESCRIPTIONS)
} | dict.fromkeys(HOUSE_WORDS, HOUSE_RULES)
"""For `help crazyhouse` and the like, which no list of the guides names."""


def variant_page(subject: str) -> str | None:
    """By any way of typing its name."""
    if subject in VARIANT_PAGES or not begins_with_variant(subject):
        return VARIANT_PAGES.get(subject)
    variant = find_variant(subject)
    page = _row(variant.plain.name.replace("/", " "), variant.description)
    return f"{page}\n\n{HOUSE_RULES}" if variant.house_rules else page


# PyChess reads its list of channels from between the second line and the last.
CHANNEL_LIST = """\
Anyone may join any channel from 0 to 255, with "+channel NUMBER". Please use these
channels only for their designated topics.

  1  Help with the server
  7  Writing engines
 50  Chat
211  The 211 pool

SPECIAL NOTE: all other channels are free for any use."""


def _bots(settings: Settings) -> str:
    def row(name: str, bot: BotSettings) -> str:
        plays = list_variants(bot.plays)
        proves = "; says what it has proved" if bot.proves else ""
        level = f"level {bot.level:2}" if bot.level else "no level"
        return _row(f"{name:<17} {level}", plays + proves, 29)

    return "\n".join(
        [
            "The house bots accept any challenge in their variants, and play many games at once:",
            "",
            *(row(name, bot) for name, bot in settings.house_bots.items()),
            "",
            '"match NAME" starts a game, and "match NAME level 5" one at a level from 1 to 20.',
            "In a rated game they decline aborts, adjournments, takebacks, pauses and added time.",
            "They accept a draw when they are clearly losing, or from move 40 when no better.",
        ]
    )


def _rules(settings: Settings) -> str:
    first, back = settings.play.first_move_seconds, settings.play.reconnect_seconds
    return f"""\
Clocks      Each side's first move is free, but must come within {first:g} seconds.
            The server calls flags itself. A flag against a side that could
            never mate is a draw.
Draws       A third repetition draws at once. So do 100 half moves with no pawn
            move, capture or castling, and a lack of mating material.
Aborting    Either side may abort until both have moved. In the pool and in
            tournaments it takes both, and making no first move loses.
Dropping    Your clock runs on. Log in again within {back:g} seconds, or you lose.
            A guest loses at once.
Restarts    A game that the server interrupts resumes by itself, with no time
            lost, when both players are back. One with a guest is aborted."""


RATINGS = """\
Ratings are Glicko-2. You start at 1500, and your first games move you far. RD is
how far the rating may be off: it shrinks with play, and grows each idle week.
A game is rated if both players are registered, unless it is untimed or its start
position, level or house rules were chosen. See also "help best", "help finger" and
"help assess"."""

GUIDES: dict[str, Callable[[Settings], str]] = {
    "intro": lambda _: INTRO,
    "notation": lambda _: NOTATION,
    "rules": _rules,
    "ratings": lambda _: RATINGS,
    "variants": lambda _: VARIANTS,
    "house_rules": lambda _: HOUSE_RULES,
    "bots": _bots,
    "settings": lambda _: variables_help(),
    "channel_list": lambda _: CHANNEL_LIST,
}
