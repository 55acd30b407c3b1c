"""The parsers behind commands at the prompt."""

import contextlib
import random

from ics.commands.board_setup import changed
from ics.commands.proposal import read_proposal
from ics.core.account import Account
from ics.core.examination import Draft, Examination
from ics.core.formula import VARIABLES, fits, set_formulas
from ics.core.player import Player
from ics.core.record import GameRecord, Side
from ics.core.terms import Terms
from ics.errors import UserError
from ics.rules.house_rules import HOUSE_WORDS
from ics.rules.variants import CHESS, SPELLINGS, find_variant
from ics.telnet.quoting import defang
from ics.text.formula import tidy

OPERANDS = [*VARIABLES, "0", "12", "9" * 320, "f1", "maxtime(40)", "(time", "inc)", "!f1", "-1"]
OPERATORS = ["+", "-", "*", "/", "<", ">", "=", "<>", "&", "||", "and", "minutes /"]
CHANGES = ["clear", "start", "tomove b", "wcastle both", "bcastle qside", "eppos d", *SPELLINGS]
CHANGES += [f"{piece}@{square}" for piece in "KkPpRrx" for square in ("e1", "e8", "a8", "d4", "d5")]


def formula(data: bytes) -> None:
    """As text, and as a choice of words, since few random texts get past their first word."""
    words = [(pool := (OPERANDS, OPERATORS)[i % 2])[b % len(pool)] for i, b in enumerate(data)]
    for text in (data.decode("latin-1"), "".join(f"{w} " for w in words[: len(words) // 4 | 1])):
        owner = Account("Ann", 1)
        with contextlib.suppress(UserError):
            set_formulas(owner, {"f1": "assesswin", "formula": text})
            verdict = fits(owner, Player(Account("Bob", 2)), Terms(rated=True), None)
            assert tidy(text).isascii() and defang(tidy(text)) == tidy(text)
            set_formulas(owner, {"f1": "assesswin", "formula": tidy(text)})
            assert fits(owner, Player(Account("Bob", 2)), Terms(rated=True), None) == verdict


def board_setup(data: bytes) -> None:
    sides = dict.fromkeys((True, False), Side("Ann", 1))
    table, draft = Examination(1, GameRecord(0, Terms(), sides, 0, {})), Draft(CHESS)
    text, rng = data.decode("latin-1"), random.Random(data)
    for change in (text, f"fen {text}", *rng.choices(CHANGES, k=12)):
        with contextlib.suppress(UserError):
            draft, _ = changed(draft, change)
            table.set_up(draft)
            assert len(table.view().diagram.squares) == 64
            table.set_up(draft, done=True)
            assert not draft.variant.faults(table.position.board)


def variant_name(data: bytes) -> None:
    rng = random.Random(data)
    words = [rng.choice(list(SPELLINGS)), *rng.choices([*HOUSE_WORDS, "wild", *"0167"], k=3)]
    for text in (
        data.decode("latin-1"),
        *(" ".join(words[i:j]) for i, j in ((0, 2), (0, 3), (1, 4))),
    ):
        with contextlib.suppress(UserError):
            read_proposal(text, seeking=False)
        with contextlib.suppress(UserError):
            assert find_variant(find_variant(text).name) is find_variant(text)


TARGETS = (formula, board_setup, variant_name)
