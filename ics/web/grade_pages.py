"""A student's own grade, and the class's grades for the staff."""

import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import urlencode

from aiohttp import web

from ics.course.advice import next_steps
from ics.course.grades import Grade, Report, Scope
from ics.course.reports import ASSIGNMENT, GRADEBOOKS, write_report
from ics.errors import Forbidden, UserError
from ics.runtime.workload import paced
from ics.text.typed import clean
from ics.web.refusals import LogInFirst, Paging, Refusal
from ics.web.rendering import NEWS_ON_A_PAGE
from ics.web.session import BrowserSession
from ics.web.site import SITE
from ics.web.staff_pages import render_with_forms, scope_of, staff_session
from ics.web.uploads import download_rows

routes = web.RouteTableDef()

BARS_TO_FULL_MARKS, MOST_BARS = 10, 15
FILTERS = (*Scope._fields, "find", "unstarted", "sort", "limit", "assignment")


class Distribution(NamedTuple):
    bars: list[int]
    """How many totals lie in each step from zero. The last has all that are higher, too."""
    step: float
    median: float
    mean: float


@routes.get("/grades")
@routes.get("/grades/{name}")
async def grades(request: web.Request) -> web.Response:
    site, name = request.app[SITE], request.match_info.get("name")
    session = await site.sessions.of(request)
    if not (session and (account := session.user)):
        raise LogInFirst
    if account.staff and name is None:
        return await _class_page(request, session)
    scope = scope_of(request)._replace(section=None) if account.staff else Scope()
    if name is not None and name.lower() != account.name.lower():
        if not account.staff:
            raise Forbidden("you can see only your own grade")
        account = await site.account(name)
    now = site.hall.wall()
    report = await site.services.gradebook.report(now, scope, only=account.id or 0)
    if not report.grades:
        raise Refusal(HTTPStatus.NOT_FOUND, f"{account.name} is not enrolled in the course")
    return await render_with_forms(
        request,
        session,
        "grade",
        report=report,
        scope=scope,
        steps=next_steps(report.grades[0], report, now),
        news=site.store.news.held[-NEWS_ON_A_PAGE:],
    )


async def _class_page(request: web.Request, session: BrowserSession) -> web.Response:
    site, paging, scope = request.app[SITE], Paging.of(request), scope_of(request)
    whole = await site.services.gradebook.report(site.hall.wall(), scope._replace(section=None))
    asked = {name: clean(request.query[name]) for name in FILTERS if request.query.get(name)}
    section, words = asked.get("section", "").lower(), asked.get("find", "").casefold().split()
    shown = [g for g in whole.grades if section in ("", g.student.section.lower())]
    students = [grade for grade in shown if not grade.staff]
    unstarted = [grade async for grade in paced(students) if not grade.started]
    shown = unstarted if "unstarted" in asked else shown
    shown = [grade async for grade in paced(shown) if _has_all(grade, words[:10])]
    order, orders = asked.get("sort", "id"), _orders(whole)
    key = orders.get(order.lstrip("-"), orders["id"])
    keyed = [(key(grade), grade) async for grade in paced(shown)]
    keyed.sort(key=lambda pair: pair[0], reverse=order.startswith("-"))
    return await render_with_forms(
        request,
        session,
        "grades",
        report=whole,
        grades=[grade for _, grade in keyed[paging.window]],
        found=len(shown),
        unstarted=unstarted,
        distribution=_distribution([grade.total for grade in students], whole.full_marks),
        sections=sorted({grade.student.section for grade in whole.grades} - {""}),
        terms=await site.store.roster.terms(),
        asked=asked,
        query=lambda **changed: urlencode({k: v for k, v in (asked | changed).items() if v}),
        paging=paging,
    )


@routes.get("/grades.csv")
async def grades_file(request: web.Request) -> web.Response:
    site, form = request.app[SITE], request.query.get("format", "csv")
    await staff_session(request)
    if form != "csv" and form not in GRADEBOOKS:
        raise UserError(f"format should be one of: csv, {', '.join(GRADEBOOKS)}")
    report = await site.services.gradebook.report(site.hall.wall(), scope_of(request))
    assignment = clean(request.query.get("assignment", ""))[:200] or ASSIGNMENT
    return await download_rows(
        "grades.csv" if form == "csv" else f"grades-{form}.csv",
        lambda out: write_report(report, form, assignment, out),
        "utf-8-sig" if form == "csv" else "utf-8",
    )


def _has_all(grade: Grade, words: Sequence[str]) -> bool:
    who = grade.student
    ids = who.handle, who.course_id, who.student_number, who.email
    text = " ".join((*ids, who.name, who.team)).casefold()
    return all(word in text for word in words)


def _orders(report: Report) -> dict[str, Callable[[Grade], Any]]:
    def against(index: int) -> Callable[[Grade], float]:
        return lambda grade: grade.bots[index].points

    return {bot: against(index) for index, bot in enumerate(report.rubric.bots)} | {
        "id": lambda grade: grade.student.course_id.casefold(),
        "handle": lambda grade: grade.student.handle.lower(),
        "name": lambda grade: grade.student.name.casefold(),
        "team": lambda grade: grade.student.team.casefold(),
        "section": lambda grade: grade.student.section.casefold(),
        "total": lambda grade: grade.total,
        "manual": lambda grade: grade.manual,
        "extra": lambda grade: grade.pool.points,
    }


def _distribution(totals: Sequence[float], full_marks: float) -> Distribution | None:
    if not totals:
        return None
    step = (full_marks or max(totals) or 1) / BARS_TO_FULL_MARKS
    counts = Counter(min(int(round(total / step, 6)), MOST_BARS - 1) for total in totals)
    bars = [counts[bar] for bar in range(max(BARS_TO_FULL_MARKS, *counts) + 1)]
    return Distribution(bars, step, statistics.median(totals), statistics.fmean(totals))
