"""Writes PGN."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path

from ics.errors import UserError
from ics.rules.outcome import Ending, Outcome, Status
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
        if variant.house_rules:
            self._tags["HouseRules"] = str(variant.house_rules)
        if fen:
            self._tags |= {"SetUp": "1", "FEN": fen}
        self._words: list[str] = []
        self._ply = variant.board(fen).ply() if fen else 0
        self._numbering = True  # Black's move has a number only at the start and after a comment

    def add_move(self, san: str, comment: str = "") -> None:
        words, ply = self._words, self._ply
        if not ply & 1:
            words.append(f"{ply // 2 + 1}.")
        elif self._numbering:
            words.append(f"{ply // 2 + 1}...")
        words.append(san)
        if comment:
            words.append(_braced(comment))
        self._ply, self._numbering = ply + 1, bool(comment)

    def add_variation(self, line: Sequence[str]) -> None:
        """Another way to play, in place of the last move."""
        words: list[str] = []
        for ply, san in enumerate(line, self._ply - 1):
            numbered = not (ply & 1 and words)
            words += [f"{ply // 2 + 1}{'...' if ply & 1 else '.'}"] * numbered + [san]
        self._words += ["(", *words, ")"]
        self._numbering = True

    def finish(self, result: str, reason: str = "") -> str:
        tags = self._tags | {"Result": result}
        lines = [*(f'[{name} "{_quoted(value)}"]' for name, value in tags.items()), ""]
        line, *words = [*self._words, *[_braced(reason)] * bool(reason), result]
        for word in words:
            if len(line) + len(word) < WIDTH:
                line = f"{line} {word}"
            else:
                lines.append(line)
                line = word
        return "\n".join([*lines, line])


def termination(outcome: Outcome | None) -> str:
    finished = outcome and outcome.status is Status.FINISHED
    return TERMINATIONS.get(outcome.ending, "normal") if outcome and finished else "unterminated"


def time_comment(command: str, ms: int) -> str:
    """Such as [%clk 0:02:59.25]."""
    ms = ms if ms > 0 else 0
    return f"[%{command} {_whole_seconds(ms // 1000)}{FRACTIONS[ms % 1000]}]"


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
