"""Applies the rubric to the roster and the stored games."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from ics.course.access import team_key
from ics.rules.variants import Category
from ics.runtime.workload import paced
from ics.settings import CourseSettings
from ics.store.rankings import Standing
from ics.store.roster import Played, Register, SeriesResults, Student, Window
from ics.store.store import Store
from ics.store.versions import Choices, Version

WHOLE_CLASS = slice(None)
PERFORMANCE_GAMES = 100


class Counting(NamedTuple):
    """Which of a student's games count."""

    window: Window
    frozen: bool = False
    """Whether a deadline has passed, at which `version` stood."""
    version: Version | None = None


def counting(rubric: CourseSettings, when: float, choices: Choices) -> Counting:
    if not (rubric.hosted_only and rubric.deadline and when > rubric.deadline):
        return Counting(Window(lowest=int(rubric.hosted_only)))
    version = choices.standing(rubric.deadline)
    number = version.number if version else -1
    return Counting(Window(rubric.deadline, lowest=number, highest=number), True, version)


@dataclass(frozen=True, slots=True)
class BotPart:
    """The part of a grade that is earned against one house bot."""

    bot: str
    weight: float
    earned_by: str
    """The handle of the team's better account."""
    last: Sequence[Played]
    """The games that count, oldest first."""
    overall: Sequence[float]
    """The scores of all the games, in no order."""

    @property
    def score(self) -> float:
        return sum(game.score for game in self.last)

    @property
    def overall_score(self) -> float:
        return sum(self.overall)

    @property
    def points(self) -> float:
        return _exact(self.score * self.weight)


@dataclass(frozen=True, slots=True)
class PoolPart:
    standing: Standing | None
    """Of the account that holds the team's place, or else of the one with the most games."""
    place: int | None = None
    points: float = 0


@dataclass(frozen=True, slots=True)
class Grade:
    student: Student
    staff: bool
    bots: Sequence[BotPart]
    manual: float
    pool: PoolPart

    @property
    def total(self) -> float:
        return _exact(sum(part.points for part in self.bots) + self.manual + self.pool.points)


async def class_grades(
    store: Store,
    rubric: CourseSettings,
    when: float,
    *,
    past: bool = False,
    only: int | None = None,
    part: slice = WHOLE_CLASS,
) -> list[Grade]:
    """The grade of each enrolled student, by course id; or of a `part`, or `only` one account.

    With `past`, only the games that had ended by `when` count. The roster is always today's.
    """
    register = await store.roster.register()
    staff = _staff(register, rubric)
    teams = await _teams([student for student in register.students if student.enrolled], staff)
    wanted = [student for student in teams if only in (None, student.account_id)][part]
    if not wanted:
        return []
    ids = {member.account_id or 0 for student in wanted for member in teams[student]}
    choices = await store.versions.choices() if rubric.hosted_only else defaultdict(Choices)
    by_window: defaultdict[Window, dict[int, Student]] = defaultdict(dict)
    async for student in paced(teams):
        window = counting(rubric, when, choices[key := student.account_id or 0]).window
        by_window[window._replace(until=when) if past else window][key] = student
    clock, last = (rubric.minutes, rubric.increment), rubric.last_games
    games: dict[str, dict[int, SeriesResults]] = {bot: {} for bot in rubric.bots}
    for bot, (window, alike) in itertools.product(rubric.bots, by_window.items()):
        if asked := ids.intersection(alike):
            games[bot] |= await store.roster.games_against(bot, asked, clock, window, last)
    if rubric.hosted_only:
        standings = await _by_performance(
            store, by_window, max(PERFORMANCE_GAMES, rubric.pool_games)
        )
    else:
        standings = await store.rankings.standings(Category.POOL, when, past=past, students=True)
    pool = await _pool_parts(standings, teams, staff, rubric)
    return [
        Grade(
            student,
            student.account_id in staff,
            [_bot_part(bot, student, teams[student], games[bot], rubric) for bot in rubric.bots],
            min(rubric.manual_points, max(member.manual or 0 for member in teams[student])),
            pool.get(teams[student], PoolPart(None)),
        )
        async for student in paced(wanted)
    ]


def which_games(rubric: CourseSettings) -> str:
    """A sentence for students, on what counts beyond the clock and the colours."""
    if not (rubric.hosted_only and rubric.deadline):
        return "Only games that the server hosted count." * rubric.hosted_only
    deadline = f"{datetime.fromtimestamp(rubric.deadline, UTC):%Y-%m-%d %H:%M} UTC"
    return f"The version that stands at {deadline} is graded on the games that it plays afterwards."


def full_marks(rubric: CourseSettings) -> float:
    """Without extra credit."""
    return _exact(rubric.last_games * sum(rubric.bots.values()) + rubric.manual_points)


Team = tuple[Student, ...]


def _staff(register: Register, rubric: CourseSettings) -> set[int]:
    named = {name.lower() for name in rubric.staff}
    return {who.account_id for name, who in register.names.items() if who.admin or name in named}


async def _teams(students: Sequence[Student], staff: Collection[int]) -> dict[Student, Team]:
    """Staff, and students without a team, are each a team of one."""

    def key(student: Student) -> object:
        team = team_key(student.team)
        return team if team and student.account_id not in staff else student

    members = defaultdict(list)
    async for student in paced(students):
        members[key(student)].append(student)
    teams = {team: tuple(members[team]) for team in members}
    return {student: teams[key(student)] async for student in paced(students)}


def _bot_part(
    bot: str,
    student: Student,
    team: Team,
    games: Mapping[int, SeriesResults],
    rubric: CourseSettings,
) -> BotPart:
    def earned(member: Student) -> BotPart:
        last, scores = games[member.account_id or 0]
        return BotPart(bot, rubric.bots[bot], member.handle, last, scores)

    return max(map(earned, team), key=lambda part: (part.score, part.earned_by == student.handle))


async def _by_performance(
    store: Store, by_window: Mapping[Window, Mapping[int, Student]], last: int
) -> list[Standing]:
    """In place of the pool's ratings, which games that do not count have moved too."""
    standings = [
        Standing(key, alike[key].handle, True, False, False, rating, rating.rd)
        for window, alike in by_window.items()
        for key, rating in (await store.roster.performances(alike, window, last)).items()
    ]
    return sorted(standings, key=lambda s: (-s.rating.points, -s.rating.games, s.handle.lower()))


async def _pool_parts(
    standings: Sequence[Standing],
    teams: Mapping[Student, Team],
    staff: Collection[int],
    rubric: CourseSettings,
) -> dict[Team, PoolPart]:
    team_of = {student.account_id: team for student, team in teams.items()}
    entrants = [standing for standing in standings if standing.account_id in team_of]
    parts: dict[Team, PoolPart] = {}
    async for standing in paced(entrants):
        team = team_of[standing.account_id]
        qualified = standing.rating.games >= rubric.pool_games and standing.account_id not in staff
        if qualified and team not in parts:
            ahead, credit = len(parts), rubric.extra_credit
            parts[team] = PoolPart(standing, ahead + 1, credit[ahead] if ahead < len(credit) else 0)
    async for standing in paced(sorted(entrants, key=lambda standing: -standing.rating.games)):
        parts.setdefault(team_of[standing.account_id], PoolPart(standing))
    return parts


def _exact(points: float) -> float:
    """Without the noise of binary fractions."""
    return round(points, 6)
