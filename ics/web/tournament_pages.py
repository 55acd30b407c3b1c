"""The pages of tournaments."""

from http import HTTPStatus

from aiohttp import web

from ics.text.typed import whole_number
from ics.web.refusals import Paging, Refusal
from ics.web.rendering import render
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
