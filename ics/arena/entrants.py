"""Who plays, and under what limits, as given on the command line."""

import asyncio
import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ics.drivers.driver import Driver
from ics.drivers.failures import Hung
from ics.drivers.program import Program, read_directory
from ics.drivers.protocol import Limits, TimeLeft
from ics.errors import UserError

SECONDS = r"\d{1,6}(?:\.\d*)?|\.\d+"
CLOCK = re.compile(rf"(?:([1-9]\d{{0,3}})/)?(?:(\d{{1,4}}):)?({SECONDS})(?:\+({SECONDS}))?")
SETTING = re.compile(r"(option\.[^=]+|[\w-]+)=(.*)", re.DOTALL)
DEFAULT_LIMITS = Limits(TimeLeft(10, 10, 0.1, base=10))


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    program: Program
    limits: Limits
    elo: float | None = None  # a known rating, from which the others' are reckoned


def parse_clock(text: str) -> TimeLeft:
    """Read [MOVES/][MINUTES:]SECONDS[+INCREMENT]."""
    if found := CLOCK.fullmatch(text.replace(" ", "") if "+" in text else text):
        period, minutes, seconds, increment = found.groups()
        base, gain = 60 * int(minutes or 0) + float(seconds), float(increment or 0)
        if start := base or gain:  # under 0+5, the first move has its five seconds too
            return TimeLeft(start, start, gain, base, int(period) if period else None)
    raise UserError(f"a clock is in seconds, like 5+0.05, 3:00+2 or 40/1, not {text!r}")


def parse_count(text: str) -> int:
    digits = re.sub(r"[_,](?=\d{3}\b|\d{3}_)", "", text)
    if not (digits.isdecimal() and len(digits) < 16 and int(digits) > 0):
        raise UserError(f"expected a whole number above 0, not {text!r}")
    return int(digits)


def parse_number(text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise UserError(f"expected a number, not {text!r}")


def parse_seconds(text: str) -> float:
    if not 0 < (seconds := parse_number(text)) < 1e6:
        raise UserError(f"expected a number of seconds above 0, not {text!r}")
    return seconds


def parse_limits(settings: dict[str, str]) -> Limits | None:
    """Take the limits out of the settings, if there are any."""

    def take(key: str, parse: Callable[[str], float]) -> float | None:
        try:
            return parse(settings.pop(key)) if key in settings else None
        except UserError as error:
            raise UserError(f"{key}: {error}") from None

    nodes, depth = take("nodes", parse_count), take("depth", parse_count)
    limits = Limits(
        clock=parse_clock(settings.pop("clock")) if "clock" in settings else None,
        move_time=take("move-time", parse_seconds),
        nodes=int(nodes) if nodes else None,
        depth=int(depth) if depth else None,
    )
    if limits.clock and limits.move_time:
        raise UserError("give a clock or a move time, not both")
    return limits if limits != Limits() else None


def parse_entrants(words: Sequence[str], limits: Limits, options: list[str]) -> list[Entrant]:
    """Each player is a word, and the KEY=VALUE words after it are its settings."""
    groups: list[tuple[str, dict[str, str]]] = []
    for word in words:
        if not (setting := SETTING.fullmatch(word)):
            groups.append((word, {}))
        elif not groups:
            raise UserError(f"the setting {word!r} must follow the player that it is for")
        else:
            groups[-1][1][setting[1]] = setting[2]
    if len(groups) < 2:
        raise UserError("name at least two players")
    typed = [None if "name" in settings else player for player, settings in groups]
    entrants = [make_entrant(player, settings, limits, options) for player, settings in groups]
    if sum(entrant.elo is not None for entrant in entrants) > 1:
        raise UserError("only one player can be given an elo")
    return with_distinct_names(with_own_names(entrants, typed))


def make_entrant(
    player: str, settings: dict[str, str], common: Limits, options: list[str]
) -> Entrant:
    own_options = [
        f"{key.removeprefix('option.')}={settings.pop(key)}"
        for key in list(settings)
        if key.startswith("option.")
    ]
    directory = read_directory(settings.pop("dir")) if "dir" in settings else None
    program = Program.parse(player, directory).with_options(options + own_options)
    entrant = Entrant(
        name=settings.pop("name", "") or program.label,
        program=program,
        limits=parse_limits(settings) or common,
        elo=parse_number(settings.pop("elo")) if "elo" in settings else None,
    )
    if settings:
        raise UserError(
            f"unknown setting {next(iter(settings))!r};"
            " there are name, dir, clock, move-time, nodes, depth, elo and option.NAME"
        )
    if program.is_python_file and (entrant.limits.nodes or entrant.limits.depth):
        raise UserError(
            f"compute_move takes only times: put clock=... or move-time=... after {player}"
        )
    return entrant


def with_own_names(entrants: list[Entrant], typed: list[str | None]) -> list[Entrant]:
    """Where the program's name does not tell commands apart, their engines are asked for theirs.

    `typed` has each player as it was given, unless it was also given a name.
    """
    commands = {e: text for e, text in zip(entrants, typed, strict=True) if text}
    commands = {e: text for e, text in commands.items() if e.program.is_command}
    spellings = Counter(name for name, _ in {(e.name, text) for e, text in commands.items()})
    vague = [e for e in commands if e.program.has_launcher or spellings[e.name] > 1]
    own = {entrant: asyncio.run(ask_name(entrant)) for entrant in vague}
    uses = Counter(own.get(entrant, entrant.name) for entrant in entrants)

    def name_of(entrant: Entrant) -> str:
        if entrant in own and uses[own[entrant]] == 1:
            return own[entrant]
        return commands[entrant] if entrant in own and spellings[entrant.name] > 1 else entrant.name

    return [replace(entrant, name=name_of(entrant)) for entrant in entrants]


async def ask_name(entrant: Entrant) -> str:
    async with Driver(entrant.program) as driver:
        try:
            await driver.start()
        except Hung as failure:  # not worth waiting for twice
            raise UserError(failure.explain(entrant.name)) from None
        except UserError:  # the venue will say so, unless it runs there
            return entrant.name
        return driver.name


def with_distinct_names(entrants: list[Entrant]) -> list[Entrant]:
    """Tell namesakes apart by their places on the command line."""
    uses = Counter(entrant.name for entrant in entrants)
    return [
        replace(entrant, name=f"{entrant.name}#{place}") if uses[entrant.name] > 1 else entrant
        for place, entrant in enumerate(entrants, 1)
    ]
