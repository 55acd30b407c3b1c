"""Bach, the chess engine. Importing it is quick: Numba loads with the first `Engine`."""

from engine import levels
from engine.cache import is_compiled, warm_up
from engine.player import Engine
from engine.request import Answer, Clock, Request, Solution
from engine.solver import Solver

__all__ = [
    "VERSION",
    "Answer",
    "Clock",
    "Engine",
    "Request",
    "Solution",
    "Solver",
    "is_compiled",
    "levels",
    "warm_up",
]

VERSION = "1.0"
