"""A student's own grade."""

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import Rank, command
from ics.commands.replies import Reply
from ics.course.grades import BotPart, Grade, class_grades, full_marks, which_games
from ics.errors import UserError
from ics.settings import CourseSettings

MARKS = {1.0: "+", 0.5: "=", 0.0: "-"}


@command(rank=Rank.REGISTERED)
async def grade(caller: Caller, name: str | None = None) -> Reply:
    """Show your grade in the course as it stands, and the games behind it.

    Only an administrator can see another player's.
    """
    account, rubric = await caller.known(name), caller.hall.settings.course
    if account is not caller.account and not caller.account.admin:
        raise UserError('You can see only your own grade: type "grade" by itself.')
    found = await class_grades(caller.store, rubric, caller.hall.wall(), only=account.id or 0)
    if not found:
        raise UserError(f"{account.name} is not enrolled in the course.")
    own = found[0]
    return [
        f"Grade of {account.name}: {own.total:g} of {full_marks(rubric):g}",
        "",
        *(line for part in own.bots for line in _against(part, account.name, rubric)),
        _line("Manual", own.manual, f"of {rubric.manual_points:g}, awarded by the instructor"),
        _line("Extra credit", own.pool.points, _place(own, rubric)),
        "",
        f"Rated {rubric.minutes} {rubric.increment} games count, if the server chose the colours.",
        *filter(None, [which_games(rubric)]),
        "Games are listed by id: + won, = drawn, - lost; * no engine was recorded.",
    ]


def _line(title: str, points: float, remark: str) -> str:
    return f"  {title:<13}{points:5g}  {remark}"


def _against(part: BotPart, handle: str, rubric: CourseSettings) -> list[str]:
    by = "" if part.earned_by == handle else f", by {part.earned_by}"
    remark = f"{part.score:g} of {rubric.last_games}, times {part.weight:g}{by}"
    overall = f"{part.overall_score:g} of {len(part.overall)} in all games"
    games = [f"{MARKS[game.score]}{game.game_id}{'' if game.engine else '*'}" for game in part.last]
    rows = wording.columns(games, 57)
    return [_line(part.bot, part.points, f"{remark} ({overall})"), *(" " * 22 + r for r in rows)]


def _place(own: Grade, rubric: CourseSettings) -> str:
    standing = own.pool.standing
    if own.staff:
        return "staff take no place"
    if standing and own.pool.place:
        rated = f"{standing.handle} is rated {standing.rating.points}"
        return f"place {own.pool.place} in the class; {rated} in 211"
    games = standing.rating.games if standing else 0
    return f"{games} of the {rubric.pool_games} games in the 211 pool that a place takes"
