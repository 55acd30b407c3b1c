"""The pages of tournaments and grades."""

from http import HTTPStatus

from aiohttp import web

from ics.course.grades import class_grades, full_marks
from ics.text.typed import whole_number
from ics.web.refusals import Paging, Refusal
from ics.web.rendering import go_to, render
from ics.web.site import SITE

routes = web.RouteTableDef()


@routes.get("/tournaments")
async def tournaments(request: web.Request) -> web.Response:
    site, paging = request.app[SITE], Paging.of(request, 20)
    latest = await site.services.director.store.latest(paging.skip, paging.size + 1)
    session = await site.sessions.of(request)
    return await render(request, session, "tournaments", tournaments=latest, paging=paging)


@routes.get("/tournaments/{number}")
async def tournament(request: web.Request) -> web.Response:
    site = request.app[SITE]
    found = await site.services.director.store.get(whole_number(request.match_info["number"]) or 0)
    if found is None:
        raise Refusal(HTTPStatus.NOT_FOUND, "there is no such tournament")
    playing = {
        frozenset(side.name for side in game.record.sides.values()): game.record.id
        for game in site.hall.games.live.values()
        if game.terms.tournament == found.id
    }
    session = await site.sessions.of(request)
    return await render(request, session, "tournament", tournament=found, playing=playing)


@routes.get("/grades")
@routes.get("/grades/{name}")
async def grades(request: web.Request) -> web.Response:
    """A student sees their own grade, and an administrator the class's or anyone's."""
    site, rubric = request.app[SITE], request.app[SITE].settings.course
    session = await site.sessions.of(request)
    if session is None or session.account is None or session.account.guest:
        return go_to("/login?next=/grades")
    account, name = session.account, request.match_info.get("name")
    now, marks = site.hall.wall(), full_marks(rubric)
    if account.admin and name is None:
        paging = Paging.of(request, 50)
        found = await class_grades(site.store, rubric, now, part=paging.window)
        return await render(
            request, session, "grades", grades=found, full_marks=marks, paging=paging
        )
    if name is not None and name.lower() != account.name.lower():
        if not account.admin:
            raise Refusal(HTTPStatus.FORBIDDEN, "you can see only your own grade")
        account = await site.account(name)
    own = await class_grades(site.store, rubric, now, only=account.id or 0)
    if not own:
        raise Refusal(HTTPStatus.NOT_FOUND, f"{account.name} is not enrolled in the course")
    return await render(request, session, "grade", grade=own[0], full_marks=marks)
