"""Variables, notes and aliases."""

import re
from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

from ics.app.account_actions import MOST_NOTES
from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import BadArguments, Text, command
from ics.commands.replies import Label, Part, Quote, Reply
from ics.core.account import Account
from ics.core.events import AvailabilityChanged, BoardShown, SeekPosted, Topic
from ics.core.player import Player
from ics.core.terms import MOST_INCREMENT, MOST_MINUTES
from ics.errors import UserError, suggestion
from ics.rules.notation import spelling_of
from ics.text.formula import PARTS, tidy
from ics.text.handles import complete
from ics.text.typed import whole_number

SWITCH = (0, 1)
SWITCH_WORDS = {"on": 1, "yes": 1, "true": 1, "off": 0, "no": 0, "false": 0}
LONGEST_LABEL, LONGEST_COMMENT = 80, 60


class Variable(NamedTuple):
    meaning: str
    values: Collection[int] = SWITCH


KEPT = {
    "open": Variable("others may challenge you"),
    "rated": Variable("your challenges and seeks are rated, unless they say otherwise"),
    "time": Variable("their minutes, unless they say otherwise", range(MOST_MINUTES + 1)),
    "inc": Variable("their increment, likewise", range(MOST_INCREMENT + 1)),
    "tell": Variable("you hear tells from guests"),
    "shout": Variable("you hear shouts"),
    "cshout": Variable("you hear chess shouts"),
    "kibitz": Variable("you hear kibitzes while you play"),
    "chanoff": Variable("you hear no channel"),
    "silence": Variable("you hear no shout or channel while you play"),
    "echo": Variable("you hear your own shouts, kibitzes and talk in channels"),
    "seek": Variable("you are told of new seeks that you could take"),
    "bell": Variable("the terminal's bell rings when it is your move"),
    "unobserve": Variable("1 or 2: starting a game ends your observing; 0 or 3: not", range(4)),
}
FOR_THIS_LOGIN = {
    "style": Variable("1 draws the board for people, 12 writes it for programs", (1, 12)),
    "flip": Variable("boards are turned round"),
    "gin": Variable("you are told of every game's start and end"),
    "pin": Variable("you are told of every arrival and departure"),
    "availinfo": Variable("you are told who becomes available for a game"),
}
LABELS = {
    "interface": "the name of your client",
    "engine": "the name and version of your engine, which is stored with your games",
    "busy": "what you are busy with",
}
# Clients set these unasked. Nothing here wraps, pages, highlights or translates, or needs a claim.
WITHOUT_EFFECT = (
    *("autoflag", "width", "height", "lang", "highlight", "ptime", "automail", "pgn"),
    *("prompt", "tzone"),
)
INTERFACE_VARIABLES = (
    *("ms", "startpos", "block", "pendinfo", "seekinfo", "seekremove", "showownseek"),
    *("movecase", "nowrap", "defprompt", "nohighlight", "lock", "premove", "pin"),
    *("allresults", "gameinfo", "allvariants"),
)


def variables_help() -> str:
    def rows(meanings: dict[str, str]) -> list[str]:
        return [f"    {name:<10} {meaning}" for name, meaning in meanings.items()]

    return "\n".join(
        [
            "These are kept with a registered player's account:",
            "",
            *rows({name: variable.meaning for name, variable in KEPT.items()}),
            *rows({"formula": 'which games you can be offered, with f1 to f9: see "help formula"'}),
            "",
            "These last until you log out:",
            "",
            *rows({name: v.meaning for name, v in FOR_THIS_LOGIN.items()} | LABELS),
            *rows({"variants": "the only ones whose tournament games your engine is given"}),
        ]
    )


@command(code=109, usage="VARIABLE [VALUE] | NUMBER [TEXT]")
def set_(caller: Caller, variable: str, value: Text = Text("")) -> Reply:
    """Change a variable, or one of the ten notes that "finger" shows.

    A switch takes 0 or 1, and without a value changes over. "set 1 TEXT" writes
    your first note, "set 1" deletes it, and "set 0 TEXT" inserts one at the top.
    "help settings" lists the variables.
    """
    if (number := whole_number(variable)) is not None:
        return _set_note(caller, number, value)
    if variable.lower() in PARTS:
        return _set_formula(caller, variable.lower(), value)
    if variable.lower() in WITHOUT_EFFECT:
        return f"{variable.lower()} is accepted, and changes nothing here."
    names = [*KEPT, *FOR_THIS_LOGIN, *LABELS, "formula", "variants"]
    name = complete(variable, names)
    if name is None:
        hint = suggestion(variable, names) or ' See "help settings".'
        raise UserError(f'There is no variable "{variable}".{hint}')
    if name == "formula":
        return _set_formula(caller, name, value)
    if name == "variants":  # a newer client may name some that are not here
        caller.variables.variants = frozenset(value.lower().split())
        return f"variants {'set' if value else 'cleared'}."
    if name in LABELS:
        if len(value) > LONGEST_LABEL:
            raise UserError(f"That is {len(value)} characters, and the limit is {LONGEST_LABEL}.")
        if name == "engine" and value and caller.player.console:
            caller.take_over(by_hand=False)  # this is an engine too, and the later one plays
            join_audiences(caller)
        setattr(caller.player, name, value)
        return f"{name} {'set' if value else 'cleared'}."
    owner = caller.account.preferences if name in KEPT else caller.variables
    new = _read_value(name, value, (KEPT | FOR_THIS_LOGIN)[name].values, getattr(owner, name))
    if name in KEPT:
        caller.own.set_preferences({name: new})
    else:
        setattr(owner, name, new)
    if name == "style" and new == 12:
        caller.hall.arrivals.make_ready(caller.player)
    join_audiences(caller)
    if name == "availinfo" and new:  # PyChess fills its list of players from nothing else
        free = (p.account for p in list(caller.hall.presence) if p.free and p is not caller.player)
        available = (AvailabilityChanged(each, True) for each in free if each.preferences.open)
        return chain(["availinfo set to 1."], available)
    return f"Style {new} set." if name == "style" else f"{name} set to {new}."


def _read_value(name: str, typed: str, allowed: Collection[int], present: int) -> int:
    if not typed and allowed == SWITCH:
        return 1 - present
    value = SWITCH_WORDS.get(typed.lower(), whole_number(typed))
    if value is None or value not in allowed:
        joint = " or " if len(allowed) == 2 else " to "
        raise UserError(f'{name} can be {min(allowed)}{joint}{max(allowed)}, not "{typed}".')
    return value


def _set_formula(caller: Caller, name: str, text: str) -> Reply:
    caller.own.set_formula(name, text)
    title = _title(name)
    return f'{title} set to "{tidy(text)}".' if tidy(text) else f"{title} unset."


def _title(name: str) -> str:
    return name if name in PARTS else name.capitalize()


def _formulas(account: Account) -> list[Part]:
    lines: list[Part] = []
    for name, text in sorted(account.preferences.formulas.items()):
        line, comment = f"{_title(name)}: {tidy(text)}", text.partition("#")[2].strip()
        shown = comment[:LONGEST_COMMENT] * (not account.muted)
        lines.append(Label(f"{line} # ", shown) if shown else line)
    return lines


@command()
def formula(caller: Caller, expression: Text = Text("")) -> Reply:
    """Show your formula, or set it. "set formula" by itself removes it.

    A challenge that makes it 0 is declined, and such a seek is not announced to
    you or listed by "sought". "seek ... f" also holds whoever answers to it. The
    pool, tournaments and stored games take no notice of it.

        set formula blitz && rating > 1400 && !computer
        set f1 time + inc * 2 / 3    # f1 to f9 are parts to use by name
        set formula f1 >= 5 || unrated

    Numbers:
        time, inc                 your clock, in minutes and seconds
        mymaxtime(N), maxtime(N)  the seconds that N moves can take you; both sides
        rating, myrating          the opponent's and yours; 1500 if new, 0 for a guest
        ratingdiff                the opponent's less yours
        assesswin, assessdraw, assessloss     the change to your rating

    1 if true, and 0 if not:
        rated, unrated, nonstandard (time odds)
        lightning, blitz, standard, untimed, wild, or a variant's name
        registered, computer, timeseal        of the opponent
        white, black, nocolor                 the colour that the opponent is to have

    Operators, the tightest first: ! (not); * /; + -; < <= > >=; = !=; && (and);
    || (or). There are brackets, and "5 minutes" is 300. A formula has at most 120
    names, numbers and operators, with those of its parts.
    """
    if expression:
        return _set_formula(caller, "formula", expression)
    return _formulas(caller.account) or 'You have no formula. See "help formula".'


def _set_note(caller: Caller, number: int, text: str) -> str:
    notes = caller.account.notes.copy()
    if number > MOST_NOTES:
        raise UserError(f"The notes are numbered 1 to {MOST_NOTES}.")
    if not text:
        if not 1 <= number <= len(notes):
            raise UserError(f"You have no note {number}.")
        del notes[number - 1]
    elif number == 0:
        if len(notes) == MOST_NOTES:
            raise UserError(f"You have all {MOST_NOTES} notes. Delete one first.")
        notes.insert(0, text)
    else:
        number = min(number, len(notes) + 1)
        notes[number - 1 : number] = [text]
    caller.own.set_notes(notes)
    return f"Note {number or 1} {'set' if text else 'deleted'}."


def join_audiences(caller: Caller) -> None:
    variables, ivars = caller.variables, caller.ivars
    for topic, wanted in {
        Topic.GAME_STARTS: variables.gin,
        Topic.GAME_ENDS: variables.gin or "allresults" in ivars,
        Topic.PRESENCE: variables.pin or "pin" in ivars,
        Topic.AVAILABILITY: variables.availinfo,
    }.items():
        audience = caller.hall.events.audience[topic]
        (audience.add if wanted else audience.discard)(caller.player)


@command(code=128, usage="1|12")
def style(caller: Caller, number: str) -> Reply:
    """Choose how boards are shown: 1 for people, 12 for programs."""
    return set_(caller, "style", Text(number))


@command(code=56, usage="VARIABLE 0|1")
def iset(caller: Caller, variable: str, value: str) -> Reply:
    """Set an interface variable, for this connection. Clients do that themselves.

    "variables" shows those that are on. An unknown name is accepted, and does
    nothing. After "iset lock 1", none can be changed.
    """
    name, ivars = variable.lower(), caller.ivars
    on = bool(_read_value("An interface variable", value, SWITCH, 0))
    if not re.fullmatch(r"[a-z0-9_]{1,20}", name):
        raise BadArguments("The name of an interface variable is one word.")
    if "lock" in ivars and on != (name in ivars):
        raise UserError("The interface variables are locked.")
    if name == "ms" and on and name not in ivars:
        _show_the_board_again(caller)
    if name in INTERFACE_VARIABLES:
        (ivars.add if on else ivars.discard)(name)
    join_audiences(caller)
    reply = f"{name} {'set' if on else 'unset'}."
    if name == "seekinfo" and on:
        hidden = None if "showownseek" in ivars else caller.player
        shown = (SeekPosted(seek) for seek in list(caller.hall.seeks) if seek.seeker is not hidden)
        return chain([reply, "<sc>"], shown)
    return reply


def _show_the_board_again(caller: Caller) -> None:
    """Free Chess Club sets `ms` after style 12, and discards the board that came in between."""
    player, game = caller.player, caller.player.game
    if game and player.ready and not game.settling:
        caller.hall.send(player, BoardShown(game.view(), game.role_of(player)))


@command(code=143, aliases=["v", "vars", "ivariables"])
def variables(caller: Caller, name: Player | None = None) -> Reply:
    """Show your variables, or another player's. "help settings" explains them."""
    player = name or caller.player
    cells = [f"{key}={getattr(player.account.preferences, key)}" for key in KEPT]
    if player is caller.player:
        cells += [f"{key}={getattr(caller.variables, key)}" for key in FOR_THIS_LOGIN]
    lines: list[Part] = [f"Variable settings of {player.name}:", "", *wording.columns(cells)]
    if not player.account.muted:
        lines += [
            Label(f"{k.capitalize()}: ", text) for k in LABELS if (text := getattr(player, k))
        ]
    lines += _formulas(player.account)
    if player is caller.player and caller.ivars:
        lines.append(f"Interface variables that are on: {' '.join(sorted(caller.ivars))}")
    return lines


@command(code=159)
def alias(caller: Caller, name: str | None = None, text: Text | None = None) -> Reply:
    """Make a word of your own stand for a command; or list your aliases.

    In the text, @ is all that you type after the alias, $1 to $9 its words, $m
    your name and $o your opponent's. A line that starts with $ is never taken
    for an alias.

        alias gg say Good game, $o!
        alias bc match BachChoy @
    """
    aliases, limit = caller.account.aliases, caller.hall.settings.limits.aliases
    key = name.lower() if name else None
    if key == "$":  # XBoard's way of making sure of what already holds here
        return None
    if key is None or text is None:
        shown = [Quote(f"{k} -> ", v) for k, v in sorted(aliases.items()) if key in (None, k)]
        return shown or ("You have no such alias." if key else "You have no aliases.")
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,19}", key) or spelling_of(key):
        raise UserError("An alias is a word of up to 20 letters and digits, and not a move.")
    if key in ("alias", "unalias", "quit"):
        raise UserError(f'"{key}" cannot be an alias.')
    if key not in aliases and len(aliases) >= limit:
        raise UserError(f"You can have {limit} aliases.")
    aliases[key] = text
    caller.remember("aliases")
    return f"Alias {key} set."


@command(code=136)
def unalias(caller: Caller, name: str) -> Reply:
    """Delete one of your aliases."""
    if caller.account.aliases.pop(name.lower(), None) is None:
        raise UserError(f'You have no alias "{name}".')
    caller.remember("aliases")
    return f"Alias {name.lower()} removed."
