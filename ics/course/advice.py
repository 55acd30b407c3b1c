"""What a student is told about their grade: which games count, and what to do next."""

from ics.core.terms import terms_set_by
from ics.course.grades import BotPart, Grade, Report
from ics.settings import CourseSettings
from ics.text.moments import spell_moment
from ics.text.typed import counted


def kind_of_games(rubric: CourseSettings) -> str:
    variant = terms_set_by(rubric).variant
    return "games" if variant.usual else f"games of {variant.name}"


def which_games(rubric: CourseSettings, own_deadline: float | None = None) -> str:
    """What counts beyond the clock and the colours."""
    deadline = own_deadline or rubric.deadline
    if deadline and rubric.hosted_only and rubric.deadline:
        when = spell_moment(deadline)
        return f"The version that stands at {when} is graded on the games that it plays afterwards."
    sentences = ["Only games that the server hosted count."] * rubric.hosted_only
    return " ".join(sentences + [f"Your deadline is {spell_moment(d)}." for d in [deadline] if d])


def place_in_words(grade: Grade, rubric: CourseSettings) -> str:
    pool, rating = grade.pool, grade.pool.rating
    if grade.staff:
        return "staff take no place"
    if pool.place:
        return (
            f"place {pool.place} in the class; {pool.handle} has a class rating of {rating.points}"
        )
    return f"{rating.games} of the {rubric.pool_games} games in the 211 pool that a place takes"


def next_steps(grade: Grade, report: Report, now: float) -> list[str]:
    rubric = report.rubric
    deadline = grade.student.deadline or rubric.deadline
    if report.term.ended_at:
        return []
    if deadline and now > deadline:
        if rubric.hosted_only and rubric.deadline:
            return ["The deadline has passed. The server plays your engine's graded games."]
        return ["The deadline has passed, so no new game counts."]
    steps = [_against(part, rubric) for part in grade.bots if part.weight]
    if not grade.staff and any(rubric.extra_credit):
        steps.append(_in_the_pool(grade, rubric))
    if rubric.hosted_only and any(steps):
        steps.insert(0, "Hand in a better engine, and the server will play these games for you.")
    return [step for step in steps if step] or ["No game can raise this grade further."]


def _against(part: BotPart, rubric: CourseSettings) -> str:
    if missing := rubric.last_games - len(part.last):
        return (
            f"Play {counted(missing, 'more game')} against {part.bot}. "
            f"Each win adds {part.weight:g}, and a loss costs nothing."
        )
    wins = next((n for n, game in enumerate(part.last) if game.score < 1), None)
    if wins is None:
        return ""
    gain = part.weight * (1 - part.last[wins].score)
    if not wins:
        kind = "draw" if part.last[0].score else "loss"
        return f"Play {part.bot} again. That takes the place of a {kind}, so a win adds {gain:g}."
    return (
        f"Improve your engine before it plays {part.bot} again. New games first take the place of "
        f"{counted(wins, 'win')}, so it takes {wins + 1} wins in a row to add {gain:g}."
    )


def _in_the_pool(grade: Grade, rubric: CourseSettings) -> str:
    pool, rating = grade.pool, grade.pool.rating
    if pool.place:
        if not pool.to_pass:
            return ""
        ahead, points = pool.to_pass
        return f"Pass a class rating of {ahead} in the 211 pool, to add {points - pool.points:g}."
    step = (
        f"Play {counted(rubric.pool_games - rating.games, 'more game')} in the 211 pool, "
        f"for a place that is worth up to {max(rubric.extra_credit):g}."
    )
    why = (
        f" {rating.left_out} did not count: those against a teammate, those won or drawn before "
        f"move 10 other than on the board, and any past {rubric.games_per_opponent} "
        "against one player."
    )
    return step + why * bool(rating.left_out)
