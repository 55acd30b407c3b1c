"""The pages of help that are not about one command."""

from collections.abc import Callable

from ics.commands.variables import variables_help
from ics.settings import Settings

NOTATION = """\
To move, type the move by itself, in any of these spellings:

    e4  Nf3  exd5  Rad1      algebraic; x, + and # may be left out
    e2e4  e2-e4  g1f3        from square and to square
    O-O  o-o  0-0  oo  e1g1  castling short; O-O-O or e1c1 castles long
    e8=N  e8N  e7e8n         promotion; without a piece, see "help promote"

Letter case matters only where "bc3" could be the b-pawn and "Bc3" a bishop."""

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
    ladder = sorted(settings.house_bots.items(), key=lambda bot: -bot[1].level)
    return "\n".join(
        [
            "The house bots accept every challenge, and play many games at once:",
            "",
            *(f"    {name:<17} level {bot.level:2}" for name, bot in ladder),
            "",
            '"who" shows their ratings, and "match NAME" starts a game. In a rated game they',
            "decline aborts, adjournments, takebacks and added time. They accept a draw when",
            "they are clearly losing, or from move 40 when they are no better.",
        ]
    )


GUIDES: dict[str, Callable[[Settings], str]] = {
    "notation": lambda _: NOTATION,
    "bots": _bots,
    "settings": lambda _: variables_help(),
    "channel_list": lambda _: CHANNEL_LIST,
}
