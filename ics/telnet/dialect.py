"""Everything about a connection that changes how an event reads on it."""

from typing import NamedTuple

from ics.commands.caller import Caller


class Dialect(NamedTuple):
    style: int = 1
    flip: bool = False
    bell: bool = False
    seven_bit: bool = False
    timeseal: int = 0
    ivars: frozenset[str] = frozenset()

    @classmethod
    def of(cls, caller: Caller) -> "Dialect":
        player = caller.player
        return cls(
            caller.variables.style,
            bool(caller.variables.flip),
            bool(player.account.preferences.bell),
            bool(player.interface or player.timeseal),
            player.timeseal,
            frozenset(caller.ivars),
        )
