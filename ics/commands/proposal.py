"""Reads the terms of a game as `match` and `seek` take them."""

import re

import chess

from ics.app.proposal import Proposal
from ics.commands.registry import BadArguments, number_from, split_word
from ics.core.terms import TimeControl
from ics.errors import UserError, suggestion
from ics.rules.house_rules import HOUSE_WORDS, split_house_rules
from ics.rules.variants import START_NUMBERS, VARIANTS, begins_with_variant, split_variant
from ics.text.typed import whole_number

RATED = {"r": True, "rated": True, "u": False, "unrated": False}
COLORS = {"w": chess.WHITE, "white": chess.WHITE, "b": chess.BLACK, "black": chess.BLACK}
MANUAL = {"m": True, "manual": True, "a": False, "auto": False}
LEVELS = range(1, 21)


def read_proposal(line: str, *, seeking: bool) -> Proposal:
    proposal, numbers = Proposal(), []
    while line:
        typed, line = split_word(line)
        word = typed.lower()
        if (number := whole_number(word)) is not None:
            numbers.append(number)
        elif found := re.fullmatch(r"([0-9]{1,9})[+|]([0-9]{1,9})", word):
            numbers += [int(found[1]), int(found[2])]
        elif word == "untimed":
            numbers += [0, 0]
        elif word in RATED:
            proposal.rated = RATED[word]
        elif word in COLORS:
            proposal.color = COLORS[word]
        elif begins_with_variant(f"{word} {line}"):
            proposal.variant, line = split_variant(f"{word} {line}")
        elif word in HOUSE_WORDS:
            rules, line = split_house_rules(f"{word} {line}")
            proposal.house_rules = proposal.house_rules.and_also(rules)
        elif seeking and word in MANUAL:
            proposal.manual |= MANUAL[word]
        elif seeking and word in ("f", "formula"):
            proposal.formula = True
        elif seeking and (found := re.fullmatch(r"([0-9]{1,4})-([0-9]{1,4})", word)):
            proposal.ratings = int(found[1]), int(found[2])
            if proposal.ratings[0] > proposal.ratings[1]:
                raise BadArguments("A range of ratings has the lower one first.")
        elif not seeking and word == "level":
            proposal.level, line = _number_within(LEVELS, "A level", line)
        elif not seeking and word == "start":
            proposal.start, line = _number_within(START_NUMBERS, "A start position", line)
        elif not seeking and word == "fen":
            proposal.fen, line = line, ""
        elif word == "bughouse":
            raise UserError('Bughouse is not played here. See "help variants".')
        else:
            known = ["rated", "unrated", "white", "black", "untimed", *VARIANTS, *HOUSE_WORDS]
            known += ["manual", "formula"] if seeking else ["level", "start", "fen"]
            raise BadArguments(f'"{typed}" is not a term of a game.{suggestion(word, known)}')
    if len(numbers) == 4:
        proposal.odds = TimeControl(*numbers[2:])
    elif len(numbers) > 2:
        raise BadArguments("A clock is two numbers: the minutes, and the seconds added each move.")
    proposal.minutes, proposal.increment = [*numbers, None, None][:2]
    return proposal


def _number_within(allowed: range, what: str, line: str) -> tuple[int, str]:
    word, rest = split_word(line)
    if (number := number_from(word, what)) not in allowed:
        raise BadArguments(f"{what} is from {allowed[0]} to {allowed[-1]}.")
    return number, rest
