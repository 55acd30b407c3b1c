"""The engine's options, which both protocols offer."""

from dataclasses import dataclass

from engine.levels import FULL_STRENGTH
from engine.player import MAX_HASH_MB, MAX_THREADS, MOVE_OVERHEAD
from engine.variants import ALIASES, VARIANTS

Value = int | bool | str


@dataclass(frozen=True)
class Option:
    name: str
    default: Value
    least: int = 0
    most: int = 0
    choices: tuple[str, ...] = ()

    def read(self, text: str) -> Value:
        if isinstance(self.default, bool):
            if text.lower() not in ("true", "false", "1", "0"):
                raise ValueError(f"{self.name} must be true or false, not {text!r}")
            return text.lower() in ("true", "1")
        if self.choices:
            if text.lower() not in self.choices:
                raise ValueError(f"{self.name} must be {' or '.join(self.choices)}, not {text!r}")
            return text.lower()
        if isinstance(self.default, str):
            return "" if text == "<empty>" else text.strip('"')
        if not (text.isdecimal() and len(text) < 10 and self.least <= int(text) <= self.most):
            raise ValueError(f"{self.name} must be from {self.least} to {self.most}, not {text!r}")
        return int(text)


HASH = Option("Hash", 16, 1, MAX_HASH_MB)
THREADS = Option("Threads", 1, 1, MAX_THREADS)
PONDER = Option("Ponder", False)
MULTI_PV = Option("MultiPV", 1, 1, 256)
SKILL_LEVEL = Option("Skill Level", FULL_STRENGTH, 1, FULL_STRENGTH)
OVERHEAD = Option("Move Overhead", round(1000 * MOVE_OVERHEAD), 0, 10_000)
OWN_BOOK = Option("OwnBook", True)
BOOK_FILE = Option("Book File", "")
GAVIOTA_PATH = Option("GaviotaTbPath", "")
SYZYGY_PATH = Option("SyzygyPath", "")
EVAL_FILE = Option("EvalFile", "")
CHESS960 = Option("UCI_Chess960", False)
VARIANT = Option("UCI_Variant", "chess", choices=(*VARIANTS, *ALIASES))
SAME_VALUE = Option("Same Value", False)
HOUSE_RULES = {
    "superqueen": Option("Superqueen", False),
    "noenpassant": Option("No En Passant", False),
    "queenonly": Option("Queen Only", False),
}

OPTIONS = (
    HASH,
    THREADS,
    PONDER,
    MULTI_PV,
    SKILL_LEVEL,
    OVERHEAD,
    OWN_BOOK,
    BOOK_FILE,
    GAVIOTA_PATH,
    SYZYGY_PATH,
    EVAL_FILE,
    CHESS960,
    VARIANT,
    SAME_VALUE,
    *HOUSE_RULES.values(),
)


def find(name: str) -> Option:
    for option in OPTIONS:
        if option.name.lower().replace(" ", "") == name.lower().replace(" ", ""):
            return option
    raise ValueError(f"there is no option {name!r}")
