"""The transposition table: buckets of four entries, each bucket one cache line.

An entry is two words, `key ^ data` and `data`. Threads share the table without locks, since an
entry torn by two writers matches no key.
"""

from typing import NamedTuple

from engine.core.jit import i64, inline, lsr, native, words_at
from engine.core.memory import AGES, BUCKET_BYTES
from engine.core.position import NO_MOVE
from engine.core.state import DECISIVE, UNKNOWN, Search

NO_BOUND, LOWER, UPPER, EXACT = (i64(bound) for bound in range(4))


class Entry(NamedTuple):
    move: int
    score: int
    evaluation: int
    depth: int
    bound: int


@inline
def bucket_address(s: Search, key: int) -> int:
    return s.table + lsr((key & 0xFFFF_FFFF) * s.buckets, 32) * BUCKET_BYTES


@inline
def _depth(data: int) -> int:
    return data >> 48 & 255


@inline
def _outwards(score: int, plies: int) -> int:
    """Entries count a mate from their own position, and the search from the root."""
    return score + plies if score >= DECISIVE else score - plies if score <= -DECISIVE else score


@inline
def probe(s: Search, key: int, ply: int) -> Entry:
    bucket = words_at(bucket_address(s, key))
    for slot in range(0, 8, 2):
        data = bucket[slot + 1]
        if bucket[slot] ^ data == key:
            score = _outwards(data << 32 >> 48, -ply)
            return Entry(data & 0xFFFF, score, data << 16 >> 48, _depth(data), data >> 56 & 3)
    return Entry(NO_MOVE, UNKNOWN, UNKNOWN, i64(0), NO_BOUND)


@native
def store(s: Search, key: int, ply: int, new: Entry) -> None:
    """Keep an entry, in place of the same position's or else of the least useful one."""
    bucket = words_at(bucket_address(s, key))
    move, victim, least = new.move, 0, 1 << 30
    for slot in range(0, 8, 2):
        data = bucket[slot + 1]
        staleness = (s.age - lsr(data, 58)) % AGES
        if bucket[slot] ^ data == key:
            if new.bound != EXACT and not staleness and _depth(data) > new.depth + 3:
                return
            move, victim = move or data & 0xFFFF, slot
            break
        use = _depth(data) - 4 * staleness if data else -4 * AGES
        if use < least:
            victim, least = slot, use
    data = move | (_outwards(new.score, ply) & 0xFFFF) << 16 | (new.evaluation & 0xFFFF) << 32
    data |= new.depth << 48 | new.bound << 56 | s.age << 58
    bucket[victim] = key ^ data
    bucket[victim + 1] = data


@inline
def bears_on(known: Entry, score: int) -> bool:
    """Whether an entry proves on which side of `score` the truth lies."""
    return known.bound & (LOWER if known.score >= score else UPPER) != 0
