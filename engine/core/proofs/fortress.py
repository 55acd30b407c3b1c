"""Proving that the attacker can never win, by closing a set of positions around him.

The set holds one move for the defender in each of his positions, and every move for the attacker.
A position counts as safe until it is shown to be lost, and then whoever relied on it must think
again. When nothing is left to examine, play that starts in the set can be kept there for ever.
So a repetition needs no rule here: it is a move to a position that is in the set already.

"Lost" is only a reason not to go there. It is never reported, and so it may be a guess.
"""

from typing import Annotated

import numpy as np

from engine.core.bitboards import EMPTY, PAWN
from engine.core.endings import force
from engine.core.jit import Array, entry, i64, inline, load_shared, native, popcount
from engine.core.movegen import MAX_MOVES
from engine.core.pawns import scramble
from engine.core.position import (
    NO_MOVE,
    Position,
    is_losing_chess,
    kind_on,
    origin_of,
    play,
    victim_of,
)
from engine.core.proofs.rules import UNDECIDED, times_played, winner
from engine.core.state import Search
from engine.core.table import probe

OPEN, CLOSED, FAILED = (i64(outcome) for outcome in range(3))
LATE = 70  # the fifty-move count from which on it is kept track of
LINKS_EACH = 8  # how many links to allow for each place

_IDLE, _WAITING, _SAFE, _LOST = (i64(state) for state in range(4))
_NOWHERE, _ROOT = i64(0), i64(1)
_HERE, _THERE = i64(1), i64(2)  # the frames to work in
_HOPELESS = 4  # pawns' worth of officers, lost since the root


class Place:
    """A position in the set. The record's other fields are lent to the set's lists."""

    pos: Position
    state: int
    choice: int  # the place that the defender moves to
    move: int
    reliants: int  # the first link of a list of the places that lead here
    behind: int  # the next place in the queue to be examined
    fallen: int  # the next place in the stack of those just lost
    chained: int  # the next place with the same hash
    links: Annotated[Array[int], np.int32, (LINKS_EACH, 2)]  # a place, and the next link


class Fortress:
    attacker: int
    handicap: int  # by how much the attacker's officers outweigh the defender's at the root
    room: int  # in places
    used: int
    links: int
    front: int  # of the queue
    back: int


@inline
def _key(pos: Position) -> int:
    return pos.key ^ scramble(pos.halfmoves)


@inline
def _lead(f: Fortress, pos: Position) -> int:
    return force(pos, f.attacker) - force(pos, f.attacker ^ 1)


@native
def _find(f: Fortress, places: Array[Place], index: Array[int], pos: Position) -> int:
    at = i64(index[(_key(pos) & 0xFFFF_FFFF) * f.room >> 32])
    while at and _key(places[at].pos) != _key(pos):
        at = places[at].chained
    return at


@native
def _add(f: Fortress, places: Array[Place], index: Array[int], pos: Position) -> int:
    at, slot = f.used, (_key(pos) & 0xFFFF_FFFF) * f.room >> 32
    f.used += 1
    place = places[at]
    place.pos = pos
    place.state, place.choice, place.reliants = _IDLE, _NOWHERE, _NOWHERE
    place.chained, index[slot] = index[slot], at
    return at


@inline
def _enqueue(f: Fortress, places: Array[Place], at: int) -> None:
    places[at].state, places[at].behind = _WAITING, _NOWHERE
    if f.front:
        places[f.back].behind = at
    else:
        f.front = at
    f.back = at


@native
def _rely(f: Fortress, places: Array[Place], at: int, on: int) -> None:
    f.links += 1
    holder, slot = places[f.links // LINKS_EACH], f.links % LINKS_EACH
    holder.links[slot, 0], holder.links[slot, 1] = at, places[on].reliants
    places[on].reliants = f.links
    if places[on].state == _IDLE:
        _enqueue(f, places, on)


@inline
def _follow(places: Array[Place], link: int) -> tuple[int, int]:
    holder = places[link // LINKS_EACH]
    return i64(holder.links[link % LINKS_EACH, 0]), i64(holder.links[link % LINKS_EACH, 1])


@inline
def _relies(f: Fortress, place: Place, on: int) -> bool:
    return place.state == _SAFE and (place.pos.turn == f.attacker or place.choice == on)


@native
def _try_move(s: Search, f: Fortress, move: int) -> int:
    """Play a move from _HERE to _THERE. _SAFE or _LOST if that settles it, or else _IDLE."""
    there = s.frames[_THERE]
    there.pos = s.frames[_HERE].pos
    pos = there.pos
    play(pos, move)
    s.nodes += 2
    if pos.halfmoves < LATE:
        pos.halfmoves = 0
    victor = winner(there)
    if victor != UNDECIDED:
        return _LOST if victor == f.attacker else _SAFE
    if times_played(s, pos.key) > 1:
        return _SAFE
    if not is_losing_chess(pos) and popcount(pos.sides[f.attacker]) == 1:
        return _SAFE
    worse = not is_losing_chess(pos) and _lead(f, pos) >= f.handicap + _HOPELESS
    return _LOST if worse and pos.turn == f.attacker and not pos.checkers else _IDLE


@native
def _attack(s: Search, f: Fortress, places: Array[Place], index: Array[int], at: int) -> bool:
    """Take in all the attacker's moves. False if one wins."""
    listed, pos = s.frames[_HERE].candidates, s.frames[_THERE].pos
    for number in range(listed.count):
        verdict = _try_move(s, f, listed.moves[number])
        if verdict == _IDLE:
            on = _find(f, places, index, pos) or _add(f, places, index, pos)
            verdict = places[on].state
            _rely(f, places, at, on)
        if verdict == _LOST:
            return False
    return True


@native
def _defend(s: Search, f: Fortress, places: Array[Place], index: Array[int], at: int) -> bool:
    """Choose the defence that should add least to the set. False if all lose."""
    here, pos, place = s.frames[_HERE], s.frames[_THERE].pos, places[at]
    hint, best, place.move = probe(s, here.pos.key, _HERE).move, -1, NO_MOVE
    for number in range(here.candidates.count):
        move = here.candidates.moves[number]
        verdict = _try_move(s, f, move)
        if verdict == _SAFE:
            place.choice, place.move = _NOWHERE, move
            return True
        on = _find(f, places, index, pos)
        if verdict == _LOST or (on and places[on].state == _LOST):
            continue
        rank = 8 * (on != _NOWHERE and places[on].state != _IDLE) + 4 * (move == hint)
        rank += 2 * (victim_of(here.pos, move) != EMPTY)
        rank += kind_on(here.pos, origin_of(move)) != PAWN
        if rank > best:
            best, place.move = rank, move
    if place.move == NO_MOVE:
        return False
    _try_move(s, f, place.move)
    place.choice = _find(f, places, index, pos) or _add(f, places, index, pos)
    _rely(f, places, at, place.choice)
    return True


@native
def _give_up(f: Fortress, places: Array[Place], at: int) -> None:
    """Mark a place lost, and with it the attacker's that lead there. The defender must rethink."""
    places[at].state, places[at].fallen = _LOST, _NOWHERE
    top = at
    while top:
        lost, top = top, places[top].fallen
        link = places[lost].reliants
        while link:
            reliant, link = _follow(places, link)
            place = places[reliant]
            if not _relies(f, place, lost):
                continue
            if place.pos.turn == f.attacker:
                place.state, place.fallen, top = _LOST, top, reliant
            else:  # to the front of the queue, so that bad news travels first
                f.back = f.back if f.front else reliant
                place.state, place.behind, f.front = _WAITING, f.front, reliant


@inline
def _is_needed(f: Fortress, places: Array[Place], at: int) -> bool:
    link = places[at].reliants
    while link:
        reliant, link = _follow(places, link)
        if _relies(f, places[reliant], at):
            return True
    return at == _ROOT


@entry
def close(s: Search, f: Fortress, places: Array[Place], index: Array[int], count: int) -> int:
    """Work on the set until `s.node_limit`. `count` is the fifty-move count to start from.

    Once it is CLOSED, `places[1].move` is the defence, if the defender is to move.
    """
    here = s.frames[_HERE]
    if not f.used:
        here.pos = s.frames[0].pos
        here.pos.halfmoves = count if count >= LATE else 0
        f.used, f.handicap = _ROOT, max(_lead(f, here.pos), 0)
        _enqueue(f, places, _add(f, places, index, here.pos))
    while f.front and places[_ROOT].state != _LOST:
        if max(f.used, f.links // LINKS_EACH) + MAX_MOVES >= f.room:
            return FAILED
        if s.nodes >= s.node_limit or load_shared(s.halt):
            return OPEN
        at, f.front = f.front, places[f.front].behind
        places[at].state = _IDLE
        if _is_needed(f, places, at):
            places[at].state, here.pos = _SAFE, places[at].pos
            winner(here)
            if here.pos.turn == f.attacker:
                holds = _attack(s, f, places, index, at)
            else:
                holds = _defend(s, f, places, index, at)
            if not holds:
                _give_up(f, places, at)
    return FAILED if places[_ROOT].state == _LOST else CLOSED
