"""The two entrants that the ladder is measured against, as UCI engines.

`basic` is plain alpha-beta with iterative deepening, on material and piece-square tables.
`advanced` adds a repetition table, hash-move and capture ordering, and quiescence. Both search
500,000 nodes a move, whatever the clock says. Only the rules of chess are borrowed from Bach.
"""

import argparse
import sys
from typing import Annotated, Any

import numpy as np

from engine.core.bitboards import BLACK, KING, PAWN, QUEEN, WHITE, relative
from engine.core.exchange import PIECE_VALUES
from engine.core.features import FEATURES, SQUARE
from engine.core.jit import Array, allocate, constants, entry, i64, inline, lsb, native
from engine.core.movegen import add_noisy_moves, add_quiet_moves, is_legal
from engine.core.ordering import take_best
from engine.core.position import NO_MOVE, Position, kind_on, occupied, origin_of, play, victim_of
from engine.core.state import DRAW, INFINITE, MATE, MAX_PLY, Frame, Search
from engine.notation import read_fen, write_move
from engine.request import START_FEN
from engine.searcher import Searcher

NODES = 500_000
HASH_SIZE = 1 << 18
_EVERYWHERE = i64(-1)


def _table(kind: int, half: int) -> list[int]:
    """Material and square together, from the untuned guesses that Bach's tuner starts with."""
    guesses = next(feature.guesses for feature in FEATURES if feature.start == SQUARE)
    squares = [8 * min(file, 7 - file) + rank for rank in range(8) for file in range(8)]
    return [int(PIECE_VALUES[kind]) + guesses[32 * kind + square][half] for square in squares]


# By whether the queens are off, piece, and square.
_TABLES = constants([[_table(kind, half) for kind in range(PAWN, KING + 1)] for half in (0, 1)])


class Student:
    advanced: int
    best_move: int
    hash_moves: Annotated[Array[int], np.int16, HASH_SIZE]


@inline
def _worth(pos: Position, squares: int) -> int:
    """What stands on some squares is worth to White."""
    half, score, pieces = 0 if pos.pieces[QUEEN] else 1, 0, squares & occupied(pos)
    while pieces:
        square = lsb(pieces)
        pieces &= pieces - 1
        side = pos.sides[BLACK] >> square & 1
        score += (1 - 2 * side) * _TABLES[half, kind_on(pos, square), relative(side, square)]
    return score


@inline
def _evaluate(frame: Frame) -> int:
    return frame.static * (1 - 2 * frame.pos.turn)


@native
def _rank(student: Student, frame: Frame, first: int) -> None:
    """Put `first` first. The rest come square by square, unless captures are ordered."""
    pos, listed = frame.pos, frame.candidates
    frame.cursor = 0
    for index in range(listed.count):
        move = listed.moves[index]
        rank = (63 - origin_of(move)) + (1 << 30) * (move == first)
        if student.advanced and PIECE_VALUES[victim_of(pos, move)]:
            rank += 64 * (PIECE_VALUES[victim_of(pos, move)] - kind_on(pos, origin_of(move)))
        listed.moves[index] = rank << 16 | move


@inline
def _play(s: Search, ply: int, move: int) -> None:
    frame, child = s.frames[ply], s.frames[ply + 1]
    child.pos = frame.pos
    old, new = frame.pos, child.pos
    play(new, move)
    changed = old.sides[WHITE] ^ new.sides[WHITE] | old.sides[BLACK] ^ new.sides[BLACK]
    if (old.pieces[QUEEN] == 0) != (new.pieces[QUEEN] == 0):
        changed = _EVERYWHERE
    child.static = frame.static + _worth(new, changed) - _worth(old, changed)
    s.keys[s.past + ply + 1] = new.key
    s.nodes += 1


@inline
def _has_stood_before(s: Search, ply: int) -> bool:
    now, seen = s.past + ply, False
    for earlier in range(max(now - s.frames[ply].pos.halfmoves, 0), now):
        seen |= s.keys[earlier] == s.keys[now]
    return seen


@native
def _quiesce(student: Student, s: Search, ply: int, alpha: int, beta: int) -> int:
    frame = s.frames[ply]
    pos, listed = frame.pos, frame.candidates
    alpha = max(alpha, _evaluate(frame))
    if alpha >= beta or ply >= MAX_PLY or s.nodes >= NODES:
        return alpha
    listed.count = 0
    add_noisy_moves(pos, listed)
    _rank(student, frame, NO_MOVE)
    while frame.cursor < listed.count and alpha < beta:
        move = take_best(frame)
        if is_legal(pos, move):
            _play(s, ply, move)
            alpha = max(alpha, -_quiesce(student, s, ply + 1, -beta, -alpha))
    return alpha


@native
def _alpha_beta(student: Student, s: Search, ply: int, depth: int, alpha: int, beta: int) -> int:
    frame = s.frames[ply]
    pos, listed = frame.pos, frame.candidates
    if student.advanced and ply and _has_stood_before(s, ply):
        return DRAW
    if depth == 0:
        return _quiesce(student, s, ply, alpha, beta) if student.advanced else _evaluate(frame)
    listed.count = 0
    add_noisy_moves(pos, listed)
    add_quiet_moves(pos, listed)
    slot = pos.key % HASH_SIZE
    first = student.best_move if ply == 0 else student.hash_moves[slot] * student.advanced
    _rank(student, frame, first)
    can_move = False
    while frame.cursor < listed.count:
        move = take_best(frame)
        if not is_legal(pos, move):
            continue
        can_move = True
        _play(s, ply, move)
        score = -_alpha_beta(student, s, ply + 1, depth - 1, -beta, -alpha)
        if s.nodes >= NODES:
            break
        if score > alpha:
            alpha, student.hash_moves[slot] = score, move
            if ply == 0:
                student.best_move = move
            if alpha >= beta:
                break
    return alpha if can_move else ply - MATE if pos.checkers else DRAW


@entry
def _think(student: Student, s: Search) -> tuple[int, int]:
    """The move, and the score of the deepest whole iteration."""
    s.nodes, student.best_move, score = 0, s.choices.moves[0], DRAW
    s.frames[0].static = _worth(s.frames[0].pos, _EVERYWHERE)
    for depth in range(1, MAX_PLY // 2):
        latest = _alpha_beta(student, s, i64(0), depth, -INFINITE, INFINITE)
        if s.nodes >= NODES:
            break
        score = latest
    return student.best_move, score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("entrant", choices=["basic", "advanced"])
    entrant = parser.parse_args().entrant
    searcher = Searcher()
    student: Any = allocate(Student)
    student.advanced = entrant == "advanced"
    searcher.set_position(read_fen(START_FEN))

    for line in sys.stdin:
        match line.split():
            case ["uci"]:
                print(f"id name {entrant}\nuciok", flush=True)
                _think(student, searcher.state)  # compile before any clock runs
            case ["isready"]:
                print("readyok", flush=True)
            case ["ucinewgame"]:
                student.hash_moves[:] = 0
            case ["position", kind, *_]:
                setup, _, moves = line.partition("moves")
                fen = START_FEN if kind == "startpos" else setup.partition("fen")[2]
                searcher.set_position(read_fen(fen), moves.split())
            case ["go", *_]:
                move, score = _think(student, searcher.state)
                print(f"info score cp {score}\nbestmove {write_move(move, False)}", flush=True)
            case ["quit"]:
                break


if __name__ == "__main__":
    main()
