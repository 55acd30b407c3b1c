"""Print the grades of the class, by the rubric under [course] in config.toml."""

import argparse
import asyncio
import sys
import time

from ics.cli.moments import add_at_argument
from ics.cli.options import add_database_arguments, settings_from
from ics.course.grades import BotPart, Grade, class_grades, full_marks
from ics.errors import UserError
from ics.settings import Settings
from ics.store.store import open_store
from ics.text.reports import Row, add_format_argument, write_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_at_argument(parser)
    add_format_argument(parser)
    add_database_arguments(parser)


def run(args: argparse.Namespace) -> int:
    settings = settings_from(args)
    grades = asyncio.run(_grades(settings, args.at))
    table = args.format == "table"
    rows = [(_table_row if table else _full_row)(grade) for grade in grades]
    write_rows(rows, list(rows[0]), args.format)
    if table:
        rubric = settings.course
        print(
            f"\nFull marks are {full_marks(rubric):g}, before extra credit. Against each bot: "
            f"points (score in the last {rubric.last_games} games; in all games)."
            "\n* marks a game with no engine recorded."
        )
    if args.at is not None and args.at > time.time():
        print("That time is still to come, so these grades may change.", file=sys.stderr)
    return 0


async def _grades(settings: Settings, at: float | None) -> list[Grade]:
    async with open_store(settings, create=False) as store:
        names = (await store.roster.register(all_names=True)).names
        # A misspelt name would hand a student's place to an assistant, and nobody would see.
        if unknown := [name for name in settings.course.staff if name.lower() not in names]:
            print(f"course.staff names no account: {', '.join(unknown)}", file=sys.stderr)
        when = time.time() if at is None else at
        grades = await class_grades(store, settings.course, when, past=at is not None)
    if not grades:
        raise UserError('nobody is enrolled; see "chess-ics roster import --help"')
    return grades


def _full_row(grade: Grade) -> Row:
    """One number a cell, since a spreadsheet would take 7/10 for a date."""
    student, standing = grade.student, grade.pool.standing
    row: dict[str, object] = {
        "id": student.course_id,
        "handle": student.handle,
        "name": student.name,
        "email": student.email,
        "team": student.team,
        "staff": grade.staff,
        "total": _figure(grade.total),
        **{part.bot: _figure(part.points) for part in grade.bots},
        "manual": _figure(grade.manual),
        "extra_credit": _figure(grade.pool.points),
        "place": grade.pool.place,
        "pool_rating": standing.rating.points if standing else None,
        "pool_games": standing.rating.games if standing else 0,
        "pool_by": standing.handle if standing else None,
    }
    for part in grade.bots:
        row |= {
            f"{part.bot}_score": _figure(part.score),
            f"{part.bot}_played": len(part.last),
            f"{part.bot}_all_score": _figure(part.overall_score),
            f"{part.bot}_all_played": len(part.overall),
            f"{part.bot}_by": part.earned_by,
            f"{part.bot}_games": [game.game_id for game in part.last],
            f"{part.bot}_no_engine": [game.game_id for game in part.last if not game.engine],
        }
    return row


def _table_row(grade: Grade) -> Row:
    student = grade.student
    return {
        "id": student.course_id,
        "handle": student.handle,
        "name": student.name,
        "team": "(staff)" if grade.staff else student.team,
        "total": _figure(grade.total),
        **{part.bot: _scores(part) for part in grade.bots},
        "manual": _figure(grade.manual),
        "place": grade.pool.place,
        "extra": _figure(grade.pool.points),
        "games": "; ".join(_games(part, student.handle) for part in grade.bots if part.last),
    }


def _scores(part: BotPart) -> str:
    last, overall = len(part.last), len(part.overall)
    return f"{part.points:4g} ({part.score:g}/{last}; {part.overall_score:g}/{overall})"


def _games(part: BotPart, handle: str) -> str:
    by = "" if part.earned_by == handle else f" by {part.earned_by}"
    games = " ".join(f"{game.game_id}{'' if game.engine else '*'}" for game in part.last)
    return f"{part.bot}{by}: {games}"


def _figure(number: float) -> float:
    return int(number) if number == int(number) else number
