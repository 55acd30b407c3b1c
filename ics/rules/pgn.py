"""Writes PGN."""

import functools
from collections.abc import Mapping
from pathlib import Path

from ics.errors import UserError
from ics.rules.outcome import Ending, Outcome, Status
from ics.rules.position import Diagram
from ics.rules.variants import Variant
from ics.text.reports import printable

WIDTH = 79
FRACTIONS = [f".{ms:03}".rstrip("0").rstrip(".") for ms in range(1000)]
ROSTER = {"Event": "?", "Site": "?", "Date": "?", "Round": "-", "White": "?", "Black": "?"}
TERMINATIONS = {
    **dict.fromkeys((Ending.TIME, Ending.TIME_AGAINST_NO_MATERIAL), "time forfeit"),
    **dict.fromkeys((Ending.NO_SHOW, Ending.DISCONNECTION, Ending.CRASH, Ending.HANG), "abandoned"),
    **dict.fromkeys((Ending.ADJUDICATED_LOSS, Ending.ADJUDICATED_DRAW), "adjudication"),
    Ending.ILLEGAL_MOVE: "rules infraction",
}


class PgnWriter:
    """Takes a move at a time. python-chess needs half a second for the longest game, in one go."""

    def __init__(self, variant: Variant, fen: str | None, tags: Mapping[str, str]) -> None:
        self._tags = {**ROSTER, "Result": "*", **tags}
        if not variant.usual:
            self._tags["Variant"] = variant.pgn_name
        if fen:
            self._tags |= {"SetUp": "1", "FEN": fen}
        self._lines: list[str] = []
        self._line = ""

    def add_move(self, after: Diagram, comment: str = "") -> None:
        if not after.turn:
            self._write(f"{after.move_number}.")
        elif self._line[-1:] in ("", "}"):
            self._write(f"{after.move_number - 1}...")
        self._write(after.san or "")
        if comment:
            self._write(_braced(comment))

    def finish(self, result: str, reason: str = "") -> str:
        if reason:
            self._write(_braced(reason))
        self._write(result)
        tags = self._tags | {"Result": result}
        lines = [f'[{name} "{_quoted(value)}"]' for name, value in tags.items()]
        return "\n".join([*lines, "", *self._lines, self._line])

    def _write(self, token: str) -> None:
        if not (line := self._line):
            self._line = token
        elif len(line) + len(token) < WIDTH:
            self._line = f"{line} {token}"
        else:
            self._lines.append(line)
            self._line = token


def termination(outcome: Outcome | None) -> str:
    finished = outcome and outcome.status is Status.FINISHED
    return TERMINATIONS.get(outcome.ending, "normal") if outcome and finished else "unterminated"


def time_comment(command: str, ms: int) -> str:
    """Such as [%clk 0:02:59.25]."""
    seconds, rest = divmod(ms, 1000) if ms > 0 else (0, 0)
    return f"[%{command} {_whole_seconds(seconds)}{FRACTIONS[rest]}]"


@functools.lru_cache(maxsize=4096)
def _whole_seconds(seconds: int) -> str:
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def _braced(comment: str) -> str:
    """On one line, since a line that began with its % would be skipped."""
    return "{" + printable(comment).replace("{", "(").replace("}", ")") + "}"


def _quoted(tag: str) -> str:
    return printable(tag).replace("\\", "\\\\").replace('"', '\\"')


def append_pgn(path: Path, game: str) -> None:
    """Adds to the file, which is closed between games so that it can be read or moved."""
    try:
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(game and f"{game}\n\n")
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
