"""The ways in which an engine lets its owner down."""

from collections.abc import Iterable

from ics.errors import UserError
from ics.rules.outcome import Ending


class EngineFailure(UserError):
    """The message goes on from "the engine", and `output` is the last that the engine wrote."""

    ending = Ending.CRASH

    def __init__(self, message: str, output: Iterable[str] = (), hint: str = "") -> None:
        super().__init__(message)
        self.output, self.hint = list(output), hint

    def explain(self, subject: str, fen: str | None = None) -> str:
        """The whole story, on as many lines as it takes."""
        lines = [f"{subject} {self}"]
        if fen:
            lines.append(f"  FEN: {fen}")
        lines += [f"  | {line}" for line in self.output]
        return "\n".join([*lines, f"  {self.hint}"] if self.hint else lines)


class UnknownVariant(UserError):
    """The engine is sound, but does not play this game."""


class Crashed(EngineFailure):
    pass


class Hung(EngineFailure):
    ending = Ending.HANG


class BrokeTheRules(EngineFailure):
    ending = Ending.ILLEGAL_MOVE
