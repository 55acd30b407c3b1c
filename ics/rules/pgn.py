"""Writes PGN."""

from collections.abc import Mapping
from pathlib import Path

from ics.errors import UserError
from ics.rules.outcome import Ending, Outcome, Status
from ics.rules.position import Diagram
from ics.rules.variants import Variant
from ics.text.reports import printable

WIDTH = 79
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
        self._lines = [""]

    def add_move(self, after: Diagram, comment: str = "") -> None:
        if not after.turn:
            self._write(f"{after.move_number}.")
        elif self._lines[-1][-1:] in ("", "}"):
            self._write(f"{after.move_number - 1}...")
        self._write(after.san or "")
        self._comment(comment)

    def finish(self, result: str, reason: str = "") -> str:
        self._comment(reason)
        self._write(result)
        tags = self._tags | {"Result": result}
        lines = [f'[{name} "{_quoted(value)}"]' for name, value in tags.items()]
        return "\n".join([*lines, "", *self._lines])

    def _comment(self, text: str) -> None:
        # It stays on one line, since a line that began with its % would be skipped.
        if text:
            self._write("{" + printable(text).replace("{", "(").replace("}", ")") + "}")

    def _write(self, token: str) -> None:
        if self._lines[-1] and len(self._lines[-1]) + len(token) >= WIDTH:
            self._lines.append(token)
        else:
            self._lines[-1] = f"{self._lines[-1]} {token}".lstrip()


def termination(outcome: Outcome | None) -> str:
    finished = outcome and outcome.status is Status.FINISHED
    return TERMINATIONS.get(outcome.ending, "normal") if outcome and finished else "unterminated"


def time_comment(command: str, ms: int) -> str:
    """Such as [%clk 0:02:59.25]."""
    minutes, rest = divmod(max(0, ms), 60_000)
    seconds = f"{rest / 1000:06.3f}".rstrip("0").rstrip(".")
    return f"[%{command} {minutes // 60}:{minutes % 60:02}:{seconds}]"


def _quoted(tag: str) -> str:
    return printable(tag).replace("\\", "\\\\").replace('"', '\\"')


def append_pgn(path: Path, game: str) -> None:
    """Adds to the file, which is closed between games so that it can be read or moved."""
    try:
        with path.open("a", encoding="utf-8", errors="replace") as file:
            file.write(game and f"{game}\n\n")
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
