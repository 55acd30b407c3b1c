"""The pages from which the staff run the course and the server."""

import secrets
from collections.abc import Sequence
from http import HTTPStatus

from aiohttp import web

from ics.app.moderation import Moderation
from ics.app.staff import Staff
from ics.course import reports
from ics.course.fairplay import KINDS, findings
from ics.course.grades import Scope
from ics.errors import UserError
from ics.runtime.workload import paced
from ics.text.moments import read_moment
from ics.text.reports import Row, write_rows
from ics.text.typed import whole_number
from ics.web.form_memory import Receipt
from ics.web.refusals import LogInFirst, Paging
from ics.web.rendering import go_to, render
from ics.web.session import BrowserSession
from ics.web.site import SITE
from ics.web.uploads import download_rows

routes = web.RouteTableDef()

LATEST = 50


async def staff_session(request: web.Request) -> tuple[BrowserSession, Staff]:
    site = request.app[SITE]
    session = await site.sessions.of(request)
    if not (session and session.user):
        raise LogInFirst
    return session, site.services.staff(session.user)


async def render_with_forms(
    request: web.Request, session: BrowserSession, page: str, once: str = "", **values: object
) -> web.Response:
    """`once` makes each showing of a form differ from the last, and so from a double click."""
    receipt = session.forms.receipt if "done" in request.query else Receipt()
    values |= {"receipt": receipt, "typed": receipt.refused or {}}
    return await render(
        request, session, page, HTTPStatus.OK, once=once or secrets.token_hex(8), **values
    )


def scope_of(request: web.Request) -> Scope:
    at, since, term, section = (request.query.get(name) or None for name in Scope._fields)
    start = read_moment(since, start_of_day=True) if since else None
    return Scope(read_moment(at) if at else None, start, term, section)


@routes.get("/staff")
async def class_page(request: web.Request) -> web.Response:
    session, staff = await staff_session(request)
    students, terms = (
        (await staff.store.roster.register()).students,
        await staff.store.roster.terms(),
    )
    enrolled = sum(student.enrolled for student in students)
    return await render_with_forms(request, session, "staff_class", enrolled=enrolled, terms=terms)


@routes.get("/staff/list")
async def preview(request: web.Request) -> web.Response:
    session, staff = await staff_session(request)
    if (upload := session.forms.upload) is None:
        return go_to("/staff")
    options = {name: name in request.query for name in ("adopt", "drop_missing")}
    plan = await staff.plan_import(upload.entries, **options)
    dropping = await staff.plan_import(upload.entries, drop_missing=True)
    session.forms.preview = (token := secrets.token_hex(8)), plan
    return await render_with_forms(
        request,
        session,
        "staff_preview",
        token,
        upload=upload,
        options=options,
        counts=reports.tally(plan.changes, len(upload.entries)),
        changes=[(c, reports.describe(c, with_new_values=True)) async for c in paced(plan.changes)],
        missing=[
            change.after.course_id for change in dropping.changes if not change.after.enrolled
        ],
    )


@routes.get("/staff/roster.csv")
async def roster_file(request: web.Request) -> web.Response:
    _, staff = await staff_session(request)
    students = (await staff.store.roster.register()).students
    rows = [reports.roster_row(each) async for each in paced(students) if each.enrolled]
    return await _file("roster.csv", rows, (*reports.ROSTER_COLUMNS, *reports.LATER_COLUMNS))


@routes.get("/staff/passwords.csv")
async def passwords_file(request: web.Request) -> web.Response:
    session, _ = await staff_session(request)
    if not (rows := session.forms.receipt.passwords):
        raise UserError("those passwords are no longer kept; the Class page can make new ones")
    return await _file("passwords.csv", rows, reports.PASSWORD_COLUMNS)


async def _file(name: str, rows: Sequence[Row], columns: Sequence[str]) -> web.Response:
    return await download_rows(name, lambda out: write_rows(rows, columns, "csv", out))


@routes.get("/staff/fairplay")
async def fair_play(request: web.Request) -> web.Response:
    (session, staff), paging = await staff_session(request), Paging.of(request)
    found = await findings(staff.store, staff.settings.course, scope_of(request))
    kind = request.query.get("kind", "")
    return await render_with_forms(
        request,
        session,
        "staff_fairplay",
        kind=kind if kind in KINDS else "",
        kinds=KINDS,
        findings=[each async for each in paced(found) if kind in ("", each.kind)][paging.window],
        paging=paging,
    )


@routes.get("/staff/games")
async def rulings(request: web.Request) -> web.Response:
    session, staff = await staff_session(request)
    game_id = whole_number(request.query.get("game", ""))
    return await render_with_forms(
        request,
        session,
        "staff_games",
        record=game_id and await staff.store.archive.game(game_id),
        rulings=await staff.store.rulings.latest(LATEST),
    )


@routes.get("/staff/server")
async def server(request: web.Request) -> web.Response:
    site, (session, _) = request.app[SITE], await _admin_session(request)
    await site.services.writer.flush_briefly()
    guests = [g for g in site.hall.presence.sanctioned_guests.values() if g.banned or g.muted]
    return await render_with_forms(
        request,
        session,
        "staff_server",
        news=await site.store.news.latest(LATEST),
        sanctioned=[
            *await site.store.accounts.sanctioned(),
            *((g.name, g.banned, g.muted) for g in guests),
        ],
        members=await site.store.accounts.staff_members(),
        pool=site.hall.pool,
    )


@routes.get("/staff/audit")
async def audit(request: web.Request) -> web.Response:
    (session, moderation), paging = await _admin_session(request), Paging.of(request)
    items = (await moderation.audit_log(paging.size + 1, paging.skip))[::-1]
    return await render_with_forms(request, session, "staff_audit", items=items, paging=paging)


async def _admin_session(request: web.Request) -> tuple[BrowserSession, Moderation]:
    session, staff = await staff_session(request)
    assert staff.member
    return session, Moderation(request.app[SITE].services, staff.member)
