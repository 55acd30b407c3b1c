"""Reads a FICS formula: arithmetic and logic over named numbers, of a bounded size.

The text is parsed here, and never reaches Python's own parser.
"""

import operator
import re
from collections.abc import Callable, Mapping
from typing import Generic, NamedTuple, TypeVar

from ics.errors import Remediable, Remedy, UserError, suggestion
from ics.text.typed import LONGEST_TEXT

T = TypeVar("T")

MOST_TERMS, DEEPEST = 120, 20
PARTS = tuple(f"f{number}" for number in range(1, 10))
NAMES = (*PARTS, "formula")
"""Each may use the parts before it."""
TOKEN = re.compile(r"[0-9]+(?:\.[0-9]+)?|[a-z][a-z0-9_]*|[<>=!]=|=[<>]|<>|&&|\|\||\S")
SYNONYMS = {"and": "&&", "&": "&&", "or": "||", "|": "||", "not": "!"}
SYNONYMS |= {"=": "==", "<>": "!=", "=<": "<=", "=>": ">="}
OPERATORS: dict[str, tuple[int, Callable[[float, float], float]]] = {
    "||": (1, lambda a, b: bool(a or b)),
    "&&": (2, lambda a, b: bool(a and b)),
    "==": (3, operator.eq),
    "!=": (3, operator.ne),
    "<": (4, operator.lt),
    "<=": (4, operator.le),
    ">": (4, operator.gt),
    ">=": (4, operator.ge),
    "+": (5, operator.add),
    "-": (5, operator.sub),
    "*": (6, operator.mul),
    "/": (6, lambda a, b: a / (b or 0.001)),  # as on FICS
}


class Vocabulary(NamedTuple, Generic[T]):
    variables: Mapping[str, Callable[[T], float]]
    functions: Mapping[str, Callable[[T, float], float]]


class Formula(NamedTuple, Generic[T]):
    value: Callable[[T], float]
    terms: int
    """Its names, numbers and operators, with those of each part as often as that is used."""


def tidy(text: str) -> str:
    """Without its comment, and with a space beside each operator.

    If the text is a formula, the result holds only our own words, and none of a client's markers.
    """
    spaced = " ".join(TOKEN.findall(text.partition("#")[0].lower()))
    return re.sub(r"(?<=[(!]) | (?=\))|(?<=maxtime) (?=\()", "", spaced)


def read_formulas(texts: Mapping[str, str], vocabulary: Vocabulary[T]) -> Formula[T]:
    """The one called "formula". One that is missing or empty is true."""
    read: dict[str, Formula[T]] = {}
    for name in NAMES:
        try:
            read[name] = _Parser(texts.get(name, ""), vocabulary, read).formula()
        except UserError as fault:
            reason = f"In {name}, {fault}"
            raise Remediable(reason, Remedy.READ_OF_FORMULAS, 'See "help formula".') from None
    return read["formula"]


class _Parser(Generic[T]):
    def __init__(
        self, text: str, vocabulary: Vocabulary[T], parts: Mapping[str, Formula[T]]
    ) -> None:
        if len(text) > LONGEST_TEXT or len(code := tidy(text)) > LONGEST_TEXT:
            raise UserError(f"there are over {LONGEST_TEXT} characters, with spaces between words.")
        self._ahead = [SYNONYMS.get(token, token) for token in reversed(TOKEN.findall(code))]
        self._vocabulary, self._parts = vocabulary, parts
        self._terms = self._depth = 0

    def formula(self) -> Formula[T]:
        if not self._ahead:
            return Formula(lambda _: 1, 1)
        value = self._expression(1)
        if self._ahead:
            raise UserError(f'"{self._ahead[-1][:20]}" stands where an operator should.')
        return Formula(value, self._terms)

    def _count(self, terms: int = 1) -> None:
        self._terms += terms
        if self._terms > MOST_TERMS:
            raise UserError(f"there are over {MOST_TERMS} terms, with those of the parts it uses.")

    def _takes(self, *tokens: str) -> bool:
        return bool(self._ahead and self._ahead[-1] in tokens and self._ahead.pop())

    def _expression(self, loosest: int) -> Callable[[T], float]:
        """As far as the operators bind at least that tightly."""
        left = self._operand()
        while self._ahead and (found := OPERATORS.get(self._ahead[-1])) and found[0] >= loosest:
            self._ahead.pop()
            self._count()
            left = _joined(found[1], left, self._expression(found[0] + 1))
        return left

    def _operand(self) -> Callable[[T], float]:
        if self._takes("("):
            return self._in_brackets()
        if not self._ahead:
            raise UserError("a name or a number is missing at the end.")
        token, (variables, functions) = self._ahead.pop(), self._vocabulary
        self._count(self._parts[token].terms if token in self._parts else 1)
        if token in ("!", "-"):
            operand = self._operand()
            return (lambda on: not operand(on)) if token == "!" else (lambda on: -operand(on))
        if token[0] in "0123456789":
            number = float(token) * (60 if self._takes("minutes", "minute") else 1)
            return lambda _: number
        if token in functions:
            if not self._takes("("):
                raise UserError(f"{token} needs a number in brackets.")
            function, argument = functions[token], self._in_brackets()
            return lambda on: function(on, argument(on))
        if token in self._parts:
            return self._parts[token].value
        if token in variables:
            return variables[token]
        if token in NAMES:
            raise UserError(f"{token} cannot be used: only the parts with lower numbers can.")
        if not token[0].isalpha():
            raise UserError(f'"{token}" stands where a name or a number should.')
        hint = suggestion(token, [*variables, *functions])
        raise UserError(f'"{token[:20]}" is not a variable.{hint}')

    def _in_brackets(self) -> Callable[[T], float]:
        self._depth += 1
        if self._depth > DEEPEST:
            raise UserError(f"the brackets are over {DEEPEST} deep.")
        inside = self._expression(1)
        if not self._takes(")"):
            raise UserError('a ")" is missing.')
        self._depth -= 1
        return inside


def _joined(
    by: Callable[[float, float], float], left: Callable[[T], float], right: Callable[[T], float]
) -> Callable[[T], float]:
    return lambda on: by(left(on), right(on))
