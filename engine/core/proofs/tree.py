"""Proof-number search, which finds long wins in which the loser has little choice.

Each node knows how many leaves must yet go its mover's way for him to succeed, and how many the
other way for him to fail. The attacker succeeds by winning, the defender by anything else. The
search always expands a leaf that counts towards both numbers at the root.

This is a true tree, without transpositions. A node has one history, so repetition and the
fifty-move rule are judged exactly.
"""

from typing import Annotated

import numpy as np

from engine.core.jit import Array, entry, i64, inline, load_shared, native, step
from engine.core.line import descend, repeats
from engine.core.movegen import MAX_MOVES, MoveList, list_legal_moves
from engine.core.proofs.rules import NOBODY, UNDECIDED, winner
from engine.core.state import MATE, MAX_PLY, Search
from engine.core.table import EXACT, Entry, store

NEVER = i64(1 << 30)
PROVED = i64(32767)  # in place of an evaluation, this marks the table's entries that came from here
_ROOT = i64(0)
_LEAST_SCOUTING = 20_000
_WORTH_SHARING = 4  # plies


class Node:
    success: Annotated[int, np.int32, ()]
    failure: Annotated[int, np.int32, ()]
    first: Annotated[int, np.int32, ()]  # child; the others follow it
    count: Annotated[int, np.int16, ()]  # of children; 0 for a leaf
    move: Annotated[int, np.int16, ()]  # that leads here
    plies: Annotated[int, np.int16, ()]  # to the attacker's win, once that is proved
    reply: Annotated[int, np.int16, ()]  # the first of those


class Tree:
    attacker: int
    used: int  # nodes
    room: int  # how many of them may be used
    # Two-level search (PN squared) fits a large search in little memory: each new leaf is
    # scouted by a search of its own, of which only the numbers are kept.
    scouts: int


@inline
def _has_room(tree: Tree) -> bool:
    return tree.used + MAX_MOVES <= tree.room


@native
def _expand(s: Search, tree: Tree, nodes: Array[Node], at: int, ply: int, legal: MoveList) -> None:
    nodes[at].first, nodes[at].count = tree.used, legal.count
    for index in range(legal.count):
        child, frame = nodes[tree.used + index], s.frames[ply + 1]
        child.move, child.count, child.plies = legal.moves[index], 0, 0
        descend(s, ply, legal.moves[index])
        victor = winner(frame)
        if victor == UNDECIDED and (ply + 1 >= MAX_PLY or repeats(s, ply + 1)):
            victor = NOBODY
        if victor == UNDECIDED:
            child.success, child.failure = 1, frame.candidates.count
        elif (victor == tree.attacker) == (frame.pos.turn == tree.attacker):
            child.success, child.failure = 0, NEVER
        else:
            child.success, child.failure = NEVER, 0
    tree.used += legal.count
    s.nodes += legal.count


@inline
def _update(nodes: Array[Node], at: int) -> tuple[int, int]:
    """Work out a node's numbers. Returns its most promising child, and the runner-up's number."""
    node = nodes[at]
    best, least, second, total = i64(node.first), NEVER, NEVER, 0
    for index in range(i64(node.first), i64(node.first) + node.count):
        failure = i64(nodes[index].failure)
        total += nodes[index].success
        second = min(second, max(least, failure))
        if failure < least:
            best, least = index, failure
    node.success, node.failure = least, min(total, NEVER - 1) if least else NEVER
    return best, second


@native
def _conclude(s: Search, nodes: Array[Node], at: int, ply: int) -> None:
    """Note how a proved win goes on: by the quickest attack, or the longest defence."""
    node = nodes[at]
    sign, best = 1 if node.success == 0 else -1, -1
    for index in range(i64(node.first), i64(node.first) + node.count):
        child = nodes[index]
        fits = child.failure == 0 or sign < 0
        if fits and (best < 0 or sign * child.plies < sign * nodes[best].plies):
            best = index
    node.plies, node.reply = nodes[best].plies + 1, nodes[best].move
    if node.plies >= _WORTH_SHARING and ply:  # the root may not have had all its moves
        plies = i64(node.plies)
        proof = Entry(i64(node.reply), sign * (MATE - ply - plies), PROVED, 16 + plies, EXACT)
        store(s, s.frames[ply].pos.key, ply, proof)


@native
def _grow(
    s: Search, tree: Tree, nodes: Array[Node], at: int, ply: int, success: int, failure: int
) -> None:
    """Search under a node until one of its numbers reaches the bound given for it."""
    node, frame = nodes[at], s.frames[ply]
    if not node.count:
        list_legal_moves(frame.pos, frame.candidates)
        _expand(s, tree, nodes, at, ply, frame.candidates)
        if tree.scouts:
            _scout(s, tree, nodes, at, ply)
    while True:
        best, second = _update(nodes, at)
        if node.success >= success or node.failure >= failure or not _has_room(tree):
            break
        if s.nodes >= s.node_limit or load_shared(s.halt):
            break
        descend(s, ply, i64(nodes[best].move))
        slack = failure - node.failure + nodes[best].success if failure < NEVER else NEVER
        _grow(s, tree, nodes, best, ply + 1, slack, min(success, second + 1 + second // 8))
    if not (node.success if frame.pos.turn == tree.attacker else node.failure):
        _conclude(s, nodes, at, ply)


@step
def _scout(s: Search, tree: Tree, nodes: Array[Node], at: int, ply: int) -> None:
    kept, room = tree.used, tree.room
    tree.scouts, tree.room = False, min(room, 3 * kept + _LEAST_SCOUTING)
    _grow(s, tree, nodes, at, ply, NEVER, NEVER)
    tree.scouts, tree.room, tree.used = True, room, kept
    for index in range(i64(nodes[at].first), kept):
        nodes[index].count = 0


@entry
def grow(s: Search, tree: Tree, nodes: Array[Node], root_moves: MoveList) -> bool:
    """Search until the root is settled, or `s.node_limit`. False if the memory is full."""
    if not tree.used:
        tree.used = 1
        _expand(s, tree, nodes, _ROOT, _ROOT, root_moves)
    _grow(s, tree, nodes, _ROOT, _ROOT, NEVER, NEVER)
    return _has_room(tree)
