"""What is known of a player."""

from datetime import UTC, datetime

import chess

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import BadArguments, Rest, command
from ics.commands.replies import Label, Part, Quote, Reply
from ics.core.account import Account
from ics.core.player import Player
from ics.errors import UserError
from ics.rules.variants import Category
from ics.text.typed import counted

MOST_HANDLES, LATEST_VERSIONS = 200, 8
RATINGS_HEADING = "          rating     RD      win    loss    draw   total   best"

FICS_CATEGORIES = set(wording.CATEGORY_LETTERS.values()) - {Category.POOL}


@command(code=37, aliases=["f"], open_ended=True, usage="[NAME]")
async def finger(caller: Caller, name: str | None = None, _options: Rest = Rest("")) -> Reply:
    """Show a player's ratings, record and notes, by default your own.

    RD is how far the rating may be off; it shrinks with play. "set 1 TEXT"
    writes your first note. An engine's latest versions are listed too.
    """
    account = await caller.known(name)
    player, now = caller.hall.presence.get(account.name), caller.hall.wall()
    shown = account.categories_shown(caller.hall.settings)
    rows = {category: _rating_row(account, category, now) for category in shown}
    # PyChess stops reading at the first line that it does not know, so those come last for it.
    last: list[Part] = []
    if "block" in caller.ivars:
        last += [rows.pop(category) for category in shown if category not in FICS_CATEGORIES]
    lines: list[Part] = [
        f"Finger of {account.titled_name}:",
        "",
        *_whereabouts(caller, account),
        "",
    ]
    if account.ratings:
        lines += [RATINGS_HEADING, *rows.values(), ""]
    else:
        lines += [f"{account.name} has not played any rated games.", ""]
    if player and not player.house:
        lines += [f"Timeseal {player.timeseal or 1} : {'On' if player.timeseal else 'Off'}", ""]
    lines += [Quote(f"{number:2}: ", note) for number, note in enumerate(account.notes, 1)]
    if caller.account.admin:
        states = [flag for flag in ("banned", "muted") if getattr(account, flag)]
        facts = ", ".join([account.address or "unknown", *states])
        last.append(f"Address (shown to administrators): {facts}")
    if player and not account.muted:
        labels = {
            "Interface": player.interface,
            "Hosted engine" if player.hosted else "Engine": player.engine,
            "Busy": player.busy,
        }
        last += [Label(f"{label}: ", text) for label, text in labels.items() if text]
    if not account.muted and (
        versions := await caller.store.careers.versions(account, Category.POOL, LATEST_VERSIONS)
    ):
        last += ["", "Games  Score  Performance  Engine, in rated games"]
        last += [
            Label(f"{v.games:5} {v.score:6g} {v.performance:12}  ", v.engine) for v in versions
        ]
    return lines + last if lines[-1] or last else lines[:-1]


def _whereabouts(caller: Caller, account: Account) -> list[str]:
    player, now = caller.hall.presence.get(account.name), caller.hall.now()
    if player is None:
        if account.last_seen is None:
            return [f"{account.name} has never connected."]
        return [f"Last disconnected: {wording.date(account.last_seen)}"]
    online = wording.duration((now - player.arrived_at) / 1000)
    idle = wording.duration(0 if player.house else (now - player.active_at) / 1000)
    return [f"On for: {online}   Idle: {idle}"] + [
        f"(playing game {game.number}: {game.record.white.name} vs. {game.record.black.name})"
        for game in player.games
    ]


def _rating_row(account: Account, category: Category, now: float) -> str:
    r = account.ratings[category]
    named = f"{category.capitalize():<10}{r.points:5}"
    row = f"{named}{r.rd_at(now):{24 - len(named)}.1f}{r.wins:8}{r.losses:8}{r.draws:8}{r.games:8}"
    if r.best is None or r.best_at is None:
        return row
    return f"{row}   {r.best} ({datetime.fromtimestamp(r.best_at, UTC):%d-%b-%Y})"


@command(code=66)
async def logons(caller: Caller, name: str | None = None) -> Reply:
    """List a player's last ten logins and logouts, by default your own."""
    account = await caller.known(name)
    rows = [
        f"{wording.date(when)}: {account.name:<17} {'login' if arrived else 'logout'}"
        for when, arrived in account.logons
    ]
    return rows or f"No login of {account.name} is on record."


@command()
def ping(caller: Caller, name: Player | None = None) -> Reply:
    """Show the lag of a player's connection, by default your own.

    It is measured at each of their moves, if their client uses timeseal.
    """
    player = name or caller.player
    if player.lag_ms is None:
        why = "it is measured during a game" if player.timeseal else "that takes timeseal"
        return f"Ping time for {player.name} is not available: {why}."
    return f"Average ping time for {player.name} is {round(player.lag_ms)}ms."


@command(code=48)
async def handles(caller: Caller, prefix: str) -> Reply:
    """List the registered handles that start with some letters."""
    names = await caller.store.accounts.handles(prefix, MOST_HANDLES + 1)
    if not names:
        raise UserError(f'No registered handle starts with "{prefix}".')
    if len(names) > MOST_HANDLES:
        return [f"-- The first {MOST_HANDLES} matches --", *wording.columns(names[:-1])]
    return [f"-- Matches: {counted(len(names), 'player')} --", *wording.columns(names)]


@command(code=93, aliases=["oldpstat"], usage="[NAME] OPPONENT")
async def pstat(caller: Caller, name: str, opponent: str | None = None) -> Reply:
    """Show one registered player's record against another, by default yours."""
    own, other = await _two(caller, name, opponent)
    if own.guest or other.guest:
        raise UserError("Records are kept only between registered players.")
    tally = await caller.store.archive.head_to_head(own, other)
    lines = [f"Record for {own.name} vs. {other.name}:", f"{'':10}  wins  losses   draws"]
    rows = {"as White": [chess.WHITE], "as Black": [chess.BLACK], "Total": chess.COLORS}
    for label, colors in rows.items():
        wins, losses, draws = (sum(tally[c, score] for c in colors) for score in (1.0, 0.0, 0.5))
        lines.append(f"{label:>10}{wins:6}{losses:8}{draws:8}")
    return lines


@command(code=15, usage="[[NAME] OPPONENT] [/l | /b | /s | /S | /w | /2]")
async def assess(caller: Caller, words: Rest = Rest("")) -> Reply:
    """Show what a win, a draw and a loss would do to two players' ratings.

    Without names, it is for your present game. A letter picks the category, as
    in "who"; the default is blitz.
    """
    names = [word for word in words.split() if not word.startswith("/")]
    letters = [word[1:] for word in words.split() if word.startswith("/")]
    if len(names) > 2 or not set(letters) <= set(wording.CATEGORY_LETTERS):
        raise BadArguments("Give one or two names, and one of the letters.")
    category = Category.BLITZ
    if names:
        own, other = await _two(caller, names[0], names[1] if names[1:] else None)
    else:
        game = caller.playing()
        own, other = caller.account, game.opponent_of(caller.player).account
        category = game.terms.category
    category = wording.CATEGORY_LETTERS[letters[0]] if letters else category
    now, a, b = caller.hall.wall(), own.rating(category), other.rating(category)

    def row(label: str, left: str, right: str) -> str:
        return f"{label:>7} {left:^18} {right:^18}".rstrip()

    lines = [
        f"{category.capitalize():^52}".rstrip(),
        row("", own.name, other.name),
        row("", *(f"({r.points}, {r.rd_at(now):.1f})" for r in (a, b))),
    ]
    for label, score in (("Win:", 1.0), ("Draw:", 0.5), ("Loss:", 0.0)):
        new_a, new_b = a.after(score, b, now), b.after(score, a, now)
        lines.append(row(label, f"{new_a.points - a.points:+}", f"{new_b.points - b.points:+}"))
    return [*lines, row("New RD:", f"{new_a.rd:.1f}", f"{new_b.rd:.1f}")]


async def _two(caller: Caller, first: str, second: str | None) -> tuple[Account, Account]:
    """The two players named, or the caller and the one named."""
    if second is None:
        return caller.account, await caller.known(first)
    return await caller.known(first), await caller.known(second)
