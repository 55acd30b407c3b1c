"""Playing fast games of Bach against itself."""

import random
from typing import Any

import numpy as np

from engine.core.endings import final_result
from engine.core.jit import Array, entry, i64, inline
from engine.core.line import is_draw
from engine.core.memory import AGES, Table
from engine.core.position import EN_PASSANT, special_of
from engine.core.root import advance_root, deepen
from engine.core.state import UNKNOWN, Search
from engine.searcher import MAX_DEPTH, Searcher
from engine.training.games import USUAL_START, Game, start_position

LONGEST = 400
_WON, _WON_PLIES = 700, 4
_DRAWN, _DRAWN_PLIES, _DRAWN_AFTER = 10, 10, 70
_LOPSIDED = 350  # an opening that leaves a side this far ahead teaches little
_CHESS960_SHARE = 0.2
_ROOT = i64(0)


@inline
def _advance(s: Search, written: Array[int], move: int) -> None:
    written[0] = move if special_of(move) < EN_PASSANT else move & 4095
    advance_root(s, written, i64(1))


@entry
def _play_out(
    s: Search, written: Array[int], opening: int, nodes: int, moves: Array[int], scores: Array[int]
) -> tuple[int, int]:
    """The game's length and its result for White. A length of 0 rejects the opening.

    The first `opening` of `moves` come in as random numbers, which choose among the legal moves.
    """
    leading = level = 0  # for how many plies White has been winning (or losing), and neither
    for ply in range(LONGEST):
        pos, sign = s.frames[_ROOT].pos, 1 - 2 * (ply & 1)
        if not s.choices.count:
            return ply * (ply > opening), sign * final_result(pos)
        if ply < opening:
            moves[ply], scores[ply] = s.choices.moves[moves[ply] % s.choices.count], UNKNOWN
            _advance(s, written, i64(moves[ply]))
            continue
        if is_draw(s, _ROOT) or (level >= _DRAWN_PLIES and ply > _DRAWN_AFTER):
            return ply, 0
        if abs(leading) >= _WON_PLIES:
            return ply, 1 if leading > 0 else -1

        s.nodes = s.stopped = s.root_count = 0
        s.age = (s.age + 1) % AGES
        for depth in range(1, MAX_DEPTH):
            deepen(s, _ROOT, depth)
            if s.stopped or s.nodes >= nodes:
                break
        move, score = s.root_moves[0].move, s.root_moves[0].score
        if ply == opening and abs(score) > _LOPSIDED:
            return 0, 0
        moves[ply], scores[ply] = move, score
        _advance(s, written, move)
        level = level + 1 if abs(score) <= _DRAWN else 0
        if abs(score) < _WON:
            leading = 0
        else:
            leading = max(leading, 0) + 1 if sign * score > 0 else min(leading, 0) - 1
    return LONGEST, 0


def play_games(searcher: Searcher, count: int, nodes: int, seed: str) -> list[Game]:
    """Each opens at random, so that the games see every kind of imbalance.

    A move's search ends with the first whole depth that has taken it past `nodes`.
    """
    dice, table = random.Random(seed), Table(1)
    written: Any = np.zeros(1, np.int64)
    games: list[Game] = []
    while len(games) < count:
        start = dice.randrange(960) if dice.random() < _CHESS960_SHARE else USUAL_START
        opening = dice.randint(5, 10) if start == USUAL_START else dice.randint(2, 6)
        moves: Any = np.zeros(LONGEST, np.int16)
        scores: Any = np.zeros(LONGEST, np.int16)
        moves[:opening] = [dice.getrandbits(15) for _ in range(opening)]
        searcher.set_position(start_position(start))
        searcher.forget()
        table.clear()
        searcher.begin(table, nodes=8 * nodes)
        plies, result = _play_out(searcher.state, written, opening, nodes, moves, scores)
        if plies:
            games.append(Game(start, moves[:plies].copy(), scores[:plies].copy(), result))
    return games
