"""The pages of tournaments."""

import secrets
from http import HTTPStatus

from aiohttp import web

from ics.app.tournaments import TournamentActions, may_run
from ics.core.account import Account
from ics.errors import Busy, Forbidden, UserError
from ics.runtime.workload import paced
from ics.text.typed import whole_number
from ics.tournaments.board import Excuse
from ics.tournaments.director import summary_of, takes_entries
from ics.tournaments.systems import SYSTEMS, system_of
from ics.tournaments.systems.knockout import next_seats
from ics.tournaments.tournament import Tournament
from ics.web.forms import logged_in, with_a_receipt
from ics.web.refusals import Paging, validate
from ics.web.rendering import go_to, render
from ics.web.site import SITE
from ics.web.tournament_api import Announcement, take_book, tournament_of
from ics.web.uploads import read_form

routes = web.RouteTableDef()

PLACES_ON_A_PAGE, MOST_AWAITED = 64, 12
LIMITS = ("open", "lowest", "highest", "enrolled", "players")


@routes.get("/tournaments")
async def tournaments(request: web.Request) -> web.Response:
    site, paging = request.app[SITE], Paging.of(request, 20)
    lobby = site.lobby.followed_by("tournaments")
    latest = await site.services.director.latest(paging.skip, paging.size + 1)
    session = await site.sessions.of(request)
    return await render(
        request, session, "tournaments", lobby=lobby, tournaments=latest, paging=paging
    )


@routes.get("/tournaments/new")
@routes.post("/tournaments/new")
async def new_tournament(request: web.Request) -> web.Response:
    (session, user), typed, error = await logged_in(request), await read_form(request), ""
    if not user.may_organise:
        raise Forbidden("this is for the staff, and for accounts that they mark as organisers")
    if request.method == "POST":
        try:
            async with session.forms.turn:
                if typed != session.forms.last:
                    made = await _announcement(typed).make(_actions(request, user))
                    session.forms.last, session.forms.made = typed, f"/tournaments/{made.id}"
            return go_to(session.forms.made)
        except Busy:
            raise
        except UserError as refusal:
            error = str(refusal)
    status = HTTPStatus.BAD_REQUEST if error else HTTPStatus.OK
    values = {"typed": typed, "error": error, "systems": SYSTEMS, "once": secrets.token_hex(8)}
    return await render(request, session, "tournament_form", status, **values)


@routes.get("/tournaments/{number}")
async def tournament(request: web.Request) -> web.Response:
    site, found = request.app[SITE], await tournament_of(request)
    session, system = await site.sessions.of(request), system_of(found)
    user, lobby = session and session.user, site.lobby.followed_by(f"tournament-{found.id}")
    paging, places = Paging.of(request, PLACES_ON_A_PAGE), await system.standings(found)
    shown = places[paging.window]
    own = [p for p in places if user and p.handle == user.name and p not in shown[: paging.size]]
    latest = found.round(whole_number(request.query.get("round", "")))
    return await render(
        request,
        session,
        "tournament",
        HTTPStatus.OK,
        tournament=found,
        summary=await summary_of(found),
        system=system,
        places=shown[: paging.size] + own,
        podium=[place for place in places[:4] if place.rank <= 3 and place.points],
        paging=paging,
        found=len(shown),
        round=latest,
        matches=latest.matches if latest else found.latest_games(),
        next_seats=next_seats(found) if system.knockout and latest else (),
        won=bool(system.winners(found, places)) if found.ended_at else False,
        takes_entries=takes_entries(found),
        may_run=user and may_run(user, found),
        lobby=lobby,
        projector="projector" in request.query,
        now=site.hall.wall(),
        **await _at_the_boards(request, found),
    )


@routes.post("/tournaments/{number}")
async def act(request: web.Request) -> web.Response:
    (session, user), fields = await logged_in(request), await read_form(request)
    actions, number = _actions(request, user), (await tournament_of(request)).id
    name = fields.get("name", "").strip() or None
    match fields.get("do"):
        case "join":
            work = actions.join(number, name)
        case "leave":
            work = actions.leave(number, name)
        case "pause":
            work = actions.pause(number)
        case "cancel":
            work = actions.cancel(number)
        case "correct":
            game = whole_number(fields.get("game", "").strip(" #")) or 0
            result, reason = fields.get("result", ""), fields.get("reason", "")
            work = actions.correct(game, result, reason, within=number)
        case _:
            raise UserError("the form does not say what to do")
    return await with_a_receipt(session, work, f"/tournaments/{number}")


@routes.post("/tournaments/{number}/book")
async def book(request: web.Request) -> web.Response:
    (session, user), number = await logged_in(request), (await tournament_of(request)).id
    return await with_a_receipt(session, take_book(request, user), f"/tournaments/{number}")


async def _at_the_boards(request: web.Request, found: Tournament) -> dict[str, object]:
    """The live game of each who has one, and the seconds left to those who are awaited."""
    site, playing, awaited = request.app[SITE], {}, []
    run = site.services.director.runs.get(found.id)
    async for name, board in paced(list(run.boards.items()) if run else ()):
        if board.game and board.game.id in site.hall.games.live:
            playing[name] = board.game.id
        for excuse in Excuse:
            if (end := board.waiting.get((name, excuse))) is not None:
                awaited.append((max(0, end - site.hall.now()), name, excuse is Excuse.BUSY))
    return {"playing": playing, "awaited": sorted(awaited)[:MOST_AWAITED], "waits": len(awaited)}


def _announcement(typed: dict[str, str]) -> Announcement:
    """A box that is not ticked is not sent, and the form has fields for every system."""
    unused = {"once", *(["rounds"] * (typed.get("system") != "swiss"))}
    unused |= {*["duration"] * (typed.get("system") != "arena"), *LIMITS * ("open" not in typed)}
    fields: dict[str, object] = {k: v for k, v in typed.items() if v.strip() and k not in unused}
    return validate(
        Announcement, fields | {"rated": "rated" in typed, "entrants": [typed.get("entrants", "")]}
    )


def _actions(request: web.Request, user: Account) -> TournamentActions:
    return TournamentActions(request.app[SITE].services, user)
