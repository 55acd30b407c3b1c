"""A command is declared once: its parsing, usage line, help and reference all come from that.

The handler's first parameter is the caller. Each further one takes its value from the line by
its annotation, and is optional if it has a default:

    str      one word              Text   the rest of the line, as text for others to read
    int      a whole number        Rest   the rest of the line, as typed
    Player   someone logged in
"""

import inspect
import types
import typing
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NewType, TypeVar

from ics.commands.caller import Caller
from ics.commands.replies import Reply
from ics.core.account import Account
from ics.core.player import Player
from ics.errors import UserError
from ics.text.typed import user_text, whole_number

Text = NewType("Text", str)
Rest = NewType("Rest", str)
Handler = Callable[..., Reply | Awaitable[Reply]]
H = TypeVar("H", bound=Handler)

NO_FICS_CODE = 2  # the block code of a command that FICS does not have


class Rank(Enum):
    ANYONE = auto()
    REGISTERED = auto()
    ORGANISER = auto()
    STAFF = auto()
    ADMIN = auto()

    def is_shown_to(self, account: Account) -> bool:
        """A guest is shown what registering would allow."""
        if self is Rank.ORGANISER:
            return account.may_organise
        return account.admin or (
            self is not Rank.ADMIN and (account.staff or self is not Rank.STAFF)
        )


class BadArguments(UserError):
    """The dispatcher adds the usage line."""


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    kind: object
    required: bool

    def __str__(self) -> str:
        return self.name.upper() if self.required else f"[{self.name.upper()}]"


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    topic: str
    handler: Handler
    parameters: Sequence[Parameter]
    usage: str
    help: str
    code: int
    aliases: Sequence[str]
    rank: Rank
    in_full: bool
    open_ended: bool

    @property
    def summary(self) -> str:
        return self.help.partition("\n")[0]

    def arguments(self, caller: Caller, line: str) -> list[object]:
        values: list[object] = []
        for parameter in self.parameters:
            if parameter.kind is Text:
                word, line = user_text(line), ""
            elif parameter.kind is Rest:
                word, line = line, ""
            else:
                word, line = split_word(line)
            if word:
                values.append(_convert(caller, parameter, word))
            elif parameter.required:
                named = str(parameter) in self.usage.split()
                raise BadArguments(f"{parameter if named else 'Something'} is missing.")
        if line:
            raise BadArguments(f'"{line}" is more than {self.name} takes.')
        return values


COMMANDS: dict[str, Command] = {}
ALIASES: dict[str, Command] = {}


def command(
    *,
    name: str | None = None,
    code: int = NO_FICS_CODE,
    aliases: Sequence[str] = (),
    usage: str | None = None,
    rank: Rank = Rank.ANYONE,
    in_full: bool = False,
    open_ended: bool = False,
) -> Callable[[H], H]:
    """Declares a command. One that is `in_full` cannot be abbreviated, and so hit by accident."""

    def register(handler: H) -> H:
        own_name = name or handler.__name__.rstrip("_")
        _caller, *others = inspect.signature(handler).parameters.values()
        parameters = [
            Parameter(p.name, _without_none(p.annotation), p.default is p.empty) for p in others
        ]
        declared = COMMANDS[own_name] = Command(
            own_name,
            handler.__module__,
            handler,
            parameters,
            f"{own_name} {usage or ' '.join(map(str, parameters))}".strip(),
            inspect.getdoc(handler) or "",
            code,
            aliases,
            rank,
            in_full or rank in (Rank.STAFF, Rank.ADMIN),
            open_ended,
        )
        ALIASES.update(dict.fromkeys(aliases, declared))
        return handler

    return register


def split_word(line: str) -> tuple[str, str]:
    word, *rest = line.split(maxsplit=1) or [""]
    return word, "".join(rest)


def number_from(word: str, what: str) -> int:
    number = whole_number(word)
    if number is None:
        raise BadArguments(f'{what} is a whole number of up to nine digits, not "{word}".')
    return number


def _convert(caller: Caller, parameter: Parameter, word: str) -> object:
    if parameter.kind is Player:
        return caller.online(word)
    return number_from(word, parameter.name.upper()) if parameter.kind is int else word


def _without_none(annotation: Any) -> object:
    if typing.get_origin(annotation) in (typing.Union, types.UnionType):
        return next(kind for kind in typing.get_args(annotation) if kind is not types.NoneType)
    return annotation
