"""The options with which `connect` chooses its games."""

import argparse
import re
from collections.abc import Callable
from dataclasses import replace

from ics.client.filters import ChallengeFilter
from ics.client.matchmaking import USUAL_CLOCK, Challenger, Matchmaker, PoolEntry, Seeker
from ics.client.wire import TimeControl
from ics.errors import UserError
from ics.rules.variants import VARIANT_HELP, find_variant

LONGEST_CLOCK, HIGHEST_RATING = 300, 9999
NAME = re.compile(r"[^\s/\\]{1,100}")
FILTERS = ("allow", "block", "only", "rating", "minutes", "increment")


def add_choice_arguments(parser: argparse.ArgumentParser) -> None:
    games = parser.add_argument_group("which games (default: it waits for challenges)")
    mode, add = games.add_mutually_exclusive_group().add_argument, games.add_argument
    mode("--pool", action="store_true", help="play in the 211 pool")
    mode("--match", action="append", metavar="NAME", help="challenge this player; several in turn")
    mode("--seek", action="store_true", help="post a seek for each clock, and take challenges too")
    add("--variant", default="chess", metavar="NAME", help=VARIANT_HELP)
    add(
        "--clock",
        action="append",
        metavar='"MIN INC"',
        help='minutes and increment; may be repeated (default for --match and --seek: "3 2")',
    )
    rated = games.add_mutually_exclusive_group().add_argument
    rated("--rated", action="store_const", const=True, help="only rated games")
    rated("--unrated", action="store_const", const=False, dest="rated", help="only unrated games")
    add = parser.add_argument_group("which challenges it accepts").add_argument
    add("--allow", action="append", metavar="NAME", help="only this player's; may be repeated")
    add("--block", action="append", metavar="NAME", help="never this player's; may be repeated")
    add("--only", choices=["humans", "computers"], help="only theirs")
    add("--rating", metavar="LOW-HIGH", help="the challenger's; one who has none counts as 1500")
    add("--minutes", metavar="LOW-HIGH", help="on the clock at the start")
    add("--increment", metavar="LOW-HIGH", help="seconds added for each move")


def choose_matchmaker(args: argparse.Namespace, say: Callable[[str], None]) -> Matchmaker:
    wanted = ChallengeFilter(
        variant=find_variant(args.variant),
        rated=args.rated,
        clocks=tuple(dict.fromkeys(map(read_clock, args.clock or []))),
        minutes=read_range("--minutes", args.minutes, LONGEST_CLOCK),
        increment=read_range("--increment", args.increment, LONGEST_CLOCK),
        allowed=frozenset(map(str.lower, read_names("--allow", args.allow))),
        blocked=frozenset(map(str.lower, read_names("--block", args.block))),
        ratings=read_range("--rating", args.rating, HIGHEST_RATING),
        computers=args.only and args.only == "computers",
    )
    given = [name for name in FILTERS if vars(args)[name] is not None]
    if given and (args.pool or args.match):
        raise UserError(
            f"--{given[0]} filters challenges, and goes with neither --pool nor --match"
        )
    if args.match:
        wanted = replace(wanted, clocks=wanted.clocks or (USUAL_CLOCK,))
        return Challenger(say, wanted, read_names("--match", args.match))
    if args.seek:
        if not (wanted.clocks or wanted.takes(USUAL_CLOCK)):
            raise UserError('--seek needs a --clock, since "3 2" is outside those ranges')
        return Seeker(say, wanted)
    if not args.pool:
        return Matchmaker(say, wanted)
    if wanted.rated is False or wanted.variant.house_rules:
        raise UserError("pool games are always rated, and have no house rules")
    return PoolEntry(say, wanted)


def read_clock(text: str) -> TimeControl:
    if found := re.fullmatch(r"(\d{1,3})(?:[\s+|]+(\d{1,3}))?", text.strip()):
        clock = int(found[1]), int(found[2] or 0)
        if max(clock) <= LONGEST_CLOCK:
            return clock
    raise UserError(
        f'--clock is whole minutes and seconds of increment up to {LONGEST_CLOCK}, like "3 2"'
    )


def read_range(flag: str, text: str | None, highest: int) -> range | None:
    """LOW-HIGH, LOW- for no upper limit, or one number."""
    if text is None:
        return None
    if found := re.fullmatch(r"(\d{1,4})(?:\s*(-)\s*(\d{1,4})?)?", text.strip()):
        low = int(found[1])
        high = int(found[3] or highest) if found[2] else low
        if low <= high <= highest:
            return range(low, high + 1)
    raise UserError(f"{flag} is LOW-HIGH, in whole numbers from 0 to {highest}, not {text!r}")


def read_names(flag: str, lists: list[str] | None) -> list[str]:
    """Each name once. Commas may separate them."""
    names = [name.strip() for text in lists or [] for name in text.strip(", ").split(",")]
    for name in names:
        if not NAME.fullmatch(name):
            raise UserError(f"{flag} takes a player's name, or several with commas, not {name!r}")
    return list({name.lower(): name for name in names}.values())
