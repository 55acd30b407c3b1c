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
    fics_client: bool = False

    @classmethod
    def of(cls, caller: Caller) -> "Dialect":
        player, ivars = caller.player, frozenset(caller.ivars)
        a_program = bool(player.interface or player.timeseal)
        return cls(
            caller.variables.style,
            bool(caller.variables.flip),
            bool(player.account.preferences.bell),
            a_program,
            player.timeseal,
            ivars,
            (a_program or "block" in ivars) and "allvariants" not in ivars,
        )
