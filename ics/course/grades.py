"""Applies the rubric to the roster and the stored games."""

import itertools
import operator
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ics.course.places import ClassRating, class_rating, games_to_look_at
from ics.errors import UserError, suggestion
from ics.runtime.workload import paced
from ics.settings import CourseSettings
from ics.store.coursework import Played, SeriesResults, Window
from ics.store.roster import CourseTerm, Register, Student
from ics.store.store import Store
from ics.store.versions import Choices, Version
from ics.text.handles import team_key

Team = tuple[int, ...]
"""The accounts that are graded together."""
UNRATED = ClassRating(0, 0, 0)


class Scope(NamedTuple):
    """What a report is to cover."""

    at: float | None = None
    since: float | None = None
    term: str | None = None
    """By default the one that holds `at`, or the present one."""
    section: str | None = None


class Counting(NamedTuple):
    """Which of a student's games count."""

    window: Window
    frozen: bool = False
    """Whether a deadline has passed, at which `version` stood."""
    version: Version | None = None


def counting(
    rubric: CourseSettings,
    term: CourseTerm,
    student: Student,
    choices: Choices,
    now: float,
    scope: Scope,
) -> Counting:
    since, until = max(term.started_at, scope.since or 0), term.ended_at or Window().until
    if not (rubric.hosted_only and rubric.deadline):
        until = min(until, student.deadline or scope.at or rubric.deadline or until)
        return Counting(Window(since, until, lowest=int(rubric.hosted_only)))
    deadline, until = student.deadline or rubric.deadline, min(until, scope.at or until)
    if min(until, scope.at or now) <= deadline:
        return Counting(Window(since, until, lowest=1))
    version = choices.standing(deadline)
    number = version.number if version else -1
    return Counting(Window(max(since, deadline), until, number, number), True, version)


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


class PoolPart(NamedTuple):
    handle: str | None = None
    """Of the account that holds the team's place, or else of the one with the most games."""
    rating: ClassRating = UNRATED
    place: int | None = None
    points: float = 0
    to_pass: tuple[int, float] | None = None
    """The class rating of the nearest place that earns more, and what it earns."""


class Grade(NamedTuple):
    student: Student
    staff: bool
    bots: Sequence[BotPart]
    manual: float
    pool: PoolPart
    total: float

    @property
    def started(self) -> bool:
        return bool(self.pool.handle or any(part.overall for part in self.bots))


class Report(NamedTuple):
    term: CourseTerm
    rubric: CourseSettings
    """That term's."""
    grades: list[Grade]
    """By course id."""

    @property
    def full_marks(self) -> float:
        """Without extra credit."""
        rubric = self.rubric
        return _exact(rubric.last_games * sum(rubric.bots.values()) + rubric.manual_points)


class Gradebook:
    """It keeps each class rating until that would change, since any one grade needs them all."""

    def __init__(self, store: Store, rubric: CourseSettings) -> None:
        self._store, self._rubric = store, rubric
        self._ratings: dict[int, tuple[object, ClassRating | None]] = {}

    async def term(self, scope: Scope) -> tuple[CourseTerm, list[Student], CourseSettings]:
        """With its enrolled students, and its rubric, which names all of the staff among them."""
        terms = await self._store.roster.terms()
        term = next(term for term in terms if term.holds(scope.at or Window().until))
        if scope.term:
            named = {each.name.casefold(): each for each in terms}
            if scope.term.casefold() not in named:
                names = ", ".join(each.name for each in terms)
                raise UserError(f"there is no term {scope.term[:60]!r}; there are: {names}")
            term = named[scope.term.casefold()]
        if term.ended_at is None:
            register = await self._store.roster.register()
            students = [student for student in register.students if student.enrolled]
            rubric = with_its_staff(self._rubric, register)
        else:
            students, stored = await self._store.roster.as_it_ended(term)
            rubric = CourseSettings.model_construct(**stored)
        if (rubric.deadline or 0) < term.started_at:  # it is left over from the term before
            rubric = rubric.model_copy(update={"deadline": None})
        return term, students, rubric

    async def report(self, now: float, scope: Scope, only: int | None = None) -> Report:
        """The grade of each enrolled student, or `only` of one account."""
        term, enrolled, rubric = await self.term(scope)
        students = {student.account_id or 0: student for student in enrolled}
        wanted = [key for key in in_section(students, scope.section) if only in (None, key)]
        if not wanted:
            return Report(term, rubric, [])
        staff = {key for key, student in students.items() if student.handle in rubric.staff}
        teams, ids = await teams_of(students, staff), set[int]()
        async for key in paced(wanted):
            ids.update(() if key in ids else teams[key])
        choices = defaultdict[int, Choices](Choices)
        if rubric.hosted_only:
            choices = await self._store.versions.choices(term.started_at)
        by_window = defaultdict[Window, list[int]](list)
        async for key, student in paced(students.items()):
            by_window[counting(rubric, term, student, choices[key], now, scope).window].append(key)
        games: dict[str, dict[int, SeriesResults]] = {bot: {} for bot in rubric.bots}
        for bot, (window, alike) in itertools.product(rubric.bots, by_window.items()):
            asked = ids.intersection(alike)
            games[bot] |= await self._store.coursework.games_against(bot, asked, rubric, window)
        ratings = await self._class_ratings(by_window, teams, rubric)
        pool, grades = await _pool_parts(ratings, students, teams, staff, rubric), []
        async for key in paced(wanted):
            student, team = students[key], [students[member] for member in teams[key]]
            bots = [_bot_part(bot, student, team, games[bot], rubric) for bot in rubric.bots]
            manual = min(rubric.manual_points, max(member.manual or 0 for member in team))
            place = pool.get(teams[key][0], PoolPart())
            earned = sum(part.points for part in bots) + manual + place.points
            total = _exact(max(0, earned - (student.deduction or 0)))
            grades.append(Grade(student, key in staff, bots, manual, place, total))
        return Report(term, rubric, grades)

    async def _class_ratings(
        self,
        by_window: Mapping[Window, Sequence[int]],
        teams: Mapping[int, Team],
        rubric: CourseSettings,
    ) -> dict[int, ClassRating]:
        coursework, last = self._store.coursework, games_to_look_at(rubric)
        stamps, house = await coursework.stamps(teams), await coursework.house()
        found: dict[int, ClassRating | None] = {}
        for window, alike in by_window.items():
            stale = {}
            async for key in paced(alike):
                basis = stamps[key], window, teams[key], last, rubric.games_per_opponent
                kept, found[key] = self._ratings.get(key, (None, None))
                if kept != basis:
                    stale[key], found[key] = basis, None
            async for batch in coursework.pool_games(stale, window, last):
                async for key, games in paced(itertools.groupby(batch, operator.itemgetter(0))):
                    found[key] = class_rating(games, teams[key], house, rubric)
            self._ratings |= {key: (basis, found[key]) for key, basis in stale.items()}
        return {key: rating for key, rating in found.items() if rating}


def with_its_staff(rubric: CourseSettings, register: Register) -> CourseSettings:
    """With the handles of all who are on both the staff and the roster, and no other names."""
    named = {name.lower() for name in rubric.staff}
    holders = register.names.items()
    staff = {who.handle for name, who in holders if who.admin or who.assistant or name in named}
    return rubric.model_copy(update={"staff": sorted(staff)})


def in_section(students: Mapping[int, Student], section: str | None) -> list[int]:
    found = [k for k, s in students.items() if not section or s.section.lower() == section.lower()]
    if section and not found:
        known = sorted({student.section for student in students.values()} - {""})
        hint = suggestion(section, known) or f" There are: {', '.join(known[:20]) or 'none'}."
        raise UserError(f"nobody is in the section {section[:60]!r}.{hint}")
    return found


async def teams_of(students: Mapping[int, Student], staff: Collection[int]) -> dict[int, Team]:
    """Staff, and students without a team, are each a team of one."""
    members = defaultdict[object, list[int]](list)
    async for key, student in paced(students.items()):
        members[key if key in staff else team_key(student.team) or key].append(key)
    return {key: team async for team in paced(map(tuple, members.values())) for key in team}


def _bot_part(
    bot: str,
    student: Student,
    team: Sequence[Student],
    games: Mapping[int, SeriesResults],
    rubric: CourseSettings,
) -> BotPart:
    def earned(member: Student) -> BotPart:
        last, scores = games[member.account_id or 0]
        return BotPart(bot, rubric.bots[bot], member.handle, last, scores)

    return max(map(earned, team), key=lambda part: (part.score, part.earned_by == student.handle))


async def _pool_parts(
    ratings: Mapping[int, ClassRating],
    students: Mapping[int, Student],
    teams: Mapping[int, Team],
    staff: Collection[int],
    rubric: CourseSettings,
) -> dict[int, PoolPart]:
    """By each team's first account."""
    order = [(-r.points, -r.games, students[k].handle.lower(), k) for k, r in ratings.items()]
    parts, credit = dict[int, PoolPart](), iter(rubric.extra_credit)
    above = PoolPart()
    async for *_, key in paced(sorted(order)):
        rating, team = ratings[key], teams[key][0]
        if rating.games >= rubric.pool_games and key not in staff and team not in parts:
            points = next(credit, 0)
            to_pass = (
                (above.rating.points, above.points) if above.points > points else above.to_pass
            )
            handle = students[key].handle
            above = parts[team] = PoolPart(handle, rating, len(parts) + 1, points, to_pass)
    async for key in paced(sorted(ratings, key=lambda key: -ratings[key].games)):
        parts.setdefault(teams[key][0], PoolPart(students[key].handle, ratings[key]))
    return parts


def _exact(points: float) -> float:
    """Without the noise of binary fractions."""
    return round(points, 6)
