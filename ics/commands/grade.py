"""A student's own grade."""

import textwrap

from ics.commands import wording
from ics.commands.caller import Caller
from ics.commands.registry import Rank, command
from ics.commands.replies import Reply
from ics.course.advice import kind_of_games, next_steps, place_in_words, which_games
from ics.course.grades import BotPart, Scope
from ics.errors import UserError
from ics.settings import CourseSettings

MARKS = {1.0: "+", 0.5: "=", 0.0: "-"}


@command(rank=Rank.REGISTERED)
async def grade(caller: Caller, name: str | None = None) -> Reply:
    """Show your grade in the course, the games behind it, and how to raise it.

    Only the staff can see another player's.
    """
    account, now = await caller.known(name), caller.hall.wall()
    if account is not caller.account and not caller.account.staff:
        raise UserError('You can see only your own grade: type "grade" by itself.')
    report = await caller.services.gradebook.report(now, Scope(), only=account.id or 0)
    if not report.grades:
        raise UserError(f"{account.name} is not enrolled in the course.")
    own, rubric = report.grades[0], report.rubric
    deduction, steps = own.student.deduction, next_steps(own, report, now)
    notes = (
        f"Rated {rubric.minutes} {rubric.increment} {kind_of_games(rubric)} count, "
        "if the server chose the colours. "
        f"{which_games(rubric, own.student.deadline)}"
    )
    return [
        f"Grade of {account.name}: {own.total:g} of {report.full_marks:g}",
        "",
        *(line for part in own.bots for line in _against(part, account.name, rubric)),
        _line("Manual", own.manual, f"of {rubric.manual_points:g}, awarded by the instructor"),
        _line("Extra credit", own.pool.points, place_in_words(own, rubric)),
        *([_line("Deduction", -deduction, "by the instructor")] if deduction else []),
        "",
        *textwrap.wrap(notes, 79),
        'Games are listed oldest first; "smoves NAME NUMBER" opens one. + won, = drawn,',
        "- lost; p in the pool; * no engine was recorded, or a person took over.",
        *(["", "What next:"] if steps else []),
        *(textwrap.fill(s, 79, initial_indent="  ", subsequent_indent="    ") for s in steps),
    ]


def _line(title: str, points: float, remark: str) -> str:
    return f"  {title:<13}{points:5g}  {remark}"


def _against(part: BotPart, handle: str, rubric: CourseSettings) -> list[str]:
    by = "" if part.earned_by == handle else f", by {part.earned_by}"
    remark = f"{part.score:g} of {rubric.last_games}, times {part.weight:g}{by}"
    overall = f"{part.overall_score:g} of {len(part.overall)} in all games"
    games = [f"{MARKS[g.score]}{g.number}{'p' * g.in_the_pool}{'*' * g.marked}" for g in part.last]
    rows = wording.columns(games, 57)
    return [_line(part.bot, part.points, f"{remark} ({overall})"), *(" " * 22 + r for r in rows)]
