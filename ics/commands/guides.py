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

VARIANTS = """\
Name a variant in "match", "seek" or "examine":

    chess960      also "wild fr". The back rank is shuffled. To castle, type O-O
                  or O-O-O, or move the king onto its rook.
    suicide       losing chess. Captures are compulsory, there is no check or
                  castling, a pawn may become a king, and whoever loses every
                  piece wins. In stalemate, the side with fewer pieces wins.
    antichess     also "giveaway". The same, but a side that is stalemated wins.
    antichess960  antichess, with the back rank shuffled.

A shuffled start is drawn at random. "start N" picks one by its number, 0 to 959,
and makes the game unrated. Chess960 is rated as wild, and all losing chess as
suicide, which is also what lists and clients call it."""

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
    "variants": lambda _: VARIANTS,
    "bots": _bots,
    "settings": lambda _: variables_help(),
    "channel_list": lambda _: CHANNEL_LIST,
}
