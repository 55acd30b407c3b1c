"""What deserves a look from the staff. Each finding is evidence, and may well be innocent."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from statistics import fmean, median, quantiles
from typing import NamedTuple

from ics.course.grades import Gradebook, Scope, in_section, teams_of
from ics.rules.variants import Category
from ics.runtime.workload import paced
from ics.settings import CourseSettings
from ics.store.coursework import Evidence, Window
from ics.store.roster import Student
from ics.store.store import Store
from ics.text.typed import counted

LATEST = 1000  # of each student's rated games
ONE_SIDED_GAMES, ONE_SIDED_SHARE = 4, 0.9
FEWEST_PLIES, FEWEST_GAMES, FEWEST_STUDENTS = 30, 3, 5  # for accuracy and move times to tell much
FAR_ABOVE, LEAST_SPREAD = (
    3,
    3,
)  # standard deviations, and the least that one is taken to be
KNOWN_ENGINES = re.compile(
    r"stockfish|(?<![a-z])(lc0|leela|komodo|houdini|rybka|ethereal|berserk|koivisto|rubichess|"
    r"caissa|obsidian|viridithas|crafty|fruit|glaurung|gnu ?chess|phalanx|sjeng|fairy-?max|"
    r"micro-?max|toga|sunfish|tscp|arasan|shredder|hiarcs|fritz|maia|bach)(?![a-z])",
    re.IGNORECASE,
)
KINDS = {
    "known engine": "The client names the engine, so another name proves nothing.",
    "no engine": "A client other than connect may not name its engine.",
    "by hand": "A person took over from the engine.",
    "high accuracy": "The best engine of a class is bound to be the most accurate.",
    "human timing": "Slow and very uneven, as a person's are. So are some engines'.",
    "early ending": "Won or drawn before move 10, not on the board. An engine that fails does so.",
    "one-sided pair": "A much stronger engine does this too.",
    "teammates": "Pool games between teammates, which count for no place.",
    "repeated game": "The same moves again. Two engines with no randomness repeat themselves.",
}


class Finding(NamedTuple):
    student: Student
    kind: str
    detail: str
    games: list[int]


async def findings(store: Store, rubric: CourseSettings, scope: Scope) -> list[Finding]:
    """By course id. Void games are left out, since they have been looked at."""
    term, enrolled, rubric = await Gradebook(store, rubric).term(scope)
    students = {s.account_id or 0: s for s in enrolled if s.handle not in rubric.staff}
    teams, house = await teams_of(students, ()), await store.coursework.house()
    until = min(filter(None, (term.ended_at, scope.at, Window().until)))
    window = Window(max(term.started_at, scope.since or 0), until)
    found: dict[int, list[Finding]] = {}
    accuracies: dict[int, dict[int, float]] = {}
    first_seen: dict[tuple[int, bool], tuple[int, str]] = {}
    async for games in store.coursework.evidence(students, window, LATEST):
        student = students[key := games[0].account_id]
        listed, pairs = defaultdict[tuple[str, str], list[int]](list), defaultdict(list)
        full, uneven = [game for game in games if game.moves.count(" ") >= FEWEST_PLIES], []
        accuracies[key] = {game.game_id: game.accuracy for game in full if game.accuracy}
        async for game in paced(full):
            uneven += [game.game_id] * _timed_like_a_person(game)
        if len(uneven) >= max(FEWEST_GAMES, len(full) / 4):
            listed["human timing", f"in {len(uneven)} of {counted(len(full), 'game')}"] = uneven
        async for game in paced(games):
            for heading in _marks(game, teams[key], house):
                listed[heading].append(game.game_id)
            if game.opponent_id not in house and game.category == Category.POOL:
                pairs[game.opponent].append(game)
            # By its hash, since all of a term's moves may be hundreds of megabytes.
            line = hash(game.moves), game.score > 0.5
            first, by = first_seen.setdefault(line, (game.game_id, student.handle))
            if first != game.game_id and game.score and " " in game.moves:
                whose = "" if by == student.handle else f", by {by}"
                listed["repeated game", f"the moves of game {first}{whose}"].append(game.game_id)
        listed |= dict(_one_sided(pairs.values()))
        found[key] = [Finding(student, *heading, ids) for heading, ids in listed.items()]
    means = {
        k: fmean(own.values())
        async for k, own in paced(accuracies.items())
        if len(own) >= FEWEST_GAMES
    }
    for key, detail in _far_above(means):
        found[key].append(Finding(students[key], "high accuracy", detail, list(accuracies[key])))
    return [
        finding
        async for key in paced(in_section(students, scope.section))
        for finding in sorted(found.get(key, ()), key=lambda each: list(KINDS).index(each.kind))
    ]


def _far_above(means: Mapping[int, float]) -> Iterator[tuple[int, str]]:
    """By the median and the median deviation, which a few cheats cannot move."""
    if len(means) >= FEWEST_STUDENTS:
        usual = median(means.values())
        spread = max(1.48 * median(abs(mean - usual) for mean in means.values()), LEAST_SPREAD)
        for key, mean in means.items():
            if mean >= min(usual + FAR_ABOVE * spread, max(97, usual + LEAST_SPREAD)):
                yield key, f"{mean:.0f}%, where the class's median is {usual:.0f}%"


def _timed_like_a_person(game: Evidence) -> bool:
    """An engine answers at once, or spends much the same on one move as on the next."""
    own = [int(ms) for ms in game.spent.split(maxsplit=200)[2 + (not game.white) : 200 : 2]]
    quickest, *_, slowest = quantiles(own, n=10)
    return quickest >= 500 and slowest >= 5 * quickest


def _marks(
    game: Evidence, team: Collection[int], house: Collection[int]
) -> Iterator[tuple[str, str]]:
    if not game.engine:
        yield "no engine", "none was recorded"
    elif KNOWN_ENGINES.search(game.engine):
        yield "known engine", game.engine
    if game.by_hand:
        yield "by hand", "in part"
    if game.early and game.score and game.opponent_id not in house:
        yield "early ending", f"against {game.opponent}"
    if game.opponent_id in team and game.category == Category.POOL:
        yield "teammates", f"against {game.opponent}"


def _one_sided(
    pairs: Collection[Sequence[Evidence]],
) -> Iterator[tuple[tuple[str, str], list[int]]]:
    for games in pairs:
        score = sum(game.score for game in games)
        if len(games) >= ONE_SIDED_GAMES and score >= ONE_SIDED_SHARE * len(games):
            detail = (
                f"{score:g} from {counted(len(games), 'pool game')} against {games[0].opponent}"
            )
            yield ("one-sided pair", detail), [game.game_id for game in games]
