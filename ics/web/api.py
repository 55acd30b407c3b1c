"""The JSON API, as docs/authors/api.md describes it."""

import asyncio
import contextlib
from http import HTTPStatus
from typing import Annotated, Literal

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import Field

from ics.app.actions import NotYourMove
from ics.core.events import Event, GameEnded
from ics.core.game import Game
from ics.core.terms import MOST_INCREMENT, MOST_MINUTES, Origin, Terms
from ics.errors import UserError
from ics.rules.notation import IllegalMove
from ics.rules.outcome import Status
from ics.rules.variants import CHESS, VARIANTS, find_variant
from ics.runtime.workload import paced
from ics.store.bookings import Booking
from ics.store.export import to_pgn
from ics.text.typed import whole_number
from ics.web import views
from ics.web.refusals import Body, Paging, Refusal, parse
from ics.web.seats import wrong_player
from ics.web.site import SITE, Site, category_named
from ics.web.views import Json

routes = web.RouteTableDef()

SETTLING_SECONDS = 2.0


class NewGame(Body):
    variant: str | None = None
    minutes: Annotated[int, Field(ge=0, le=MOST_MINUTES)] | None = None
    increment: Annotated[int, Field(ge=0, le=MOST_INCREMENT)] | None = None
    opponent: str | None = None
    level: Annotated[int, Field(ge=1, le=20)] | None = None


class Join(Body):
    color: Literal["white", "black"] | None = None


class SeatSecret(Body):
    secret: str = Field(alias="playerID")


class Move(SeatSecret):
    move: str


def success(**fields: object) -> web.Response:
    return web.json_response({"success": True, **fields})


def listing(paging: Paging, name: str, found: list[Json], **fields: object) -> web.Response:
    page = {name: found[: paging.size], "page": paging.page}
    return success(**fields, **page, nextPage=paging.next_after(len(found)))


@routes.get("/healthz")
async def health(request: web.Request) -> web.Response:
    services = request.app[SITE].services
    if services.hall.results.fault:
        raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the database takes no writes")
    return success(engineReady=services.scheduler is not None)


@routes.get("/metrics")
async def metrics(request: web.Request) -> web.Response:
    body = generate_latest(request.app[SITE].services.metrics.registry)
    return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})


@routes.post("/api/games")
async def create_game(request: web.Request) -> web.Response:
    seats, body = request.app[SITE].seats, parse(NewGame, await request.read())
    bot = None if body.opponent is None else seats.house_bot(body.opponent)
    if body.level and not bot:
        raise UserError("level needs an opponent")
    variant = bot.variants[0] if bot else CHESS
    if body.variant is not None:
        try:
            variant = find_variant(body.variant)
        except UserError:
            raise UserError(
                f"variant should be one of {', '.join(VARIANTS)}; or losing chess with house rules"
            ) from None
    minutes, increment = body.minutes or 0, body.increment or 0
    terms = Terms(minutes, increment, variant=variant, level=body.level, origin=Origin.API)
    return success(gameID=await seats.create(terms, bot))


@routes.post("/api/games/{id}/join")
async def join_game(request: web.Request) -> web.Response:
    site, body = request.app[SITE], parse(Join, await request.read())
    booking = _unstarted(request)
    game_id = booking.game_id if booking else (await site.record(request.match_info["id"])).id
    color, secret = await site.seats.join(game_id, body.color == "white" if body.color else None)
    return success(player=views.color_name(color), playerID=secret)


@routes.get("/api/games/{id}")
async def game_state(request: web.Request) -> web.Response:
    if booking := _unstarted(request):
        return success(gameState=views.state_before_the_start(booking))
    site = request.app[SITE]
    record = await site.record(request.match_info["id"])
    if game := site.hall.games.live.get(record.id):
        return await _state_of(site, game)
    position = record.terms.start()
    async for ply in paced(record.plies):
        position.push(ply.move)
    return success(gameState=views.game_state(record, None, position.board, site.hall.now()))


@routes.post("/api/games/{id}/moves")
async def make_move(request: web.Request) -> web.Response:
    site, body = request.app[SITE], parse(Move, await request.read())
    game = await _in_play(request)
    try:
        site.seats.actions(game, body.secret).move(body.move)
    except NotYourMove:
        raise wrong_player() from None
    except IllegalMove:
        raise UserError("invalid move") from None
    return await _state_of(site, game)


@routes.post("/api/games/{id}/resign")
async def resign(request: web.Request) -> web.Response:
    site, body = request.app[SITE], parse(SeatSecret, await request.read())
    game = await _in_play(request)
    site.seats.actions(game, body.secret).resign()
    return await _state_of(site, game)


@routes.get("/api/games/{id}/pgn")
async def pgn(request: web.Request) -> web.Response:
    site = request.app[SITE]
    if _unstarted(request):
        raise Refusal(HTTPStatus.CONFLICT, "game not full")
    record = await site.record(request.match_info["id"])
    if (game := site.hall.games.live.get(record.id)) and not await _settled(site, game):
        raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the result is being saved")
    text = await to_pgn(record, site.settings.server.name) + "\n"
    attachment = {"Content-Disposition": f'attachment; filename="game-{record.id}.pgn"'}
    return web.Response(text=text, content_type="application/x-chess-pgn", headers=attachment)


@routes.get("/api/games")
async def list_games(request: web.Request) -> web.Response:
    site, paging = request.app[SITE], Paging.of(request)
    match request.query.get("status", "live"):
        case "live":
            live = sorted(site.hall.games.live.items(), reverse=True)[paging.window]
            found = [views.summary(game.record) async for _, game in paced(live)]
        case "finished":
            records = await site.store.careers.games(None, paging.skip, paging.size + 1)
            found = [views.summary(record) async for record in paced(records)]
        case _:
            raise UserError("status should be live or finished")
    return listing(paging, "games", found)


@routes.get("/api/rankings/{category}")
async def rankings(request: web.Request) -> web.Response:
    site, paging = request.app[SITE], Paging.of(request)
    category = category_named(request.match_info["category"])
    page = await site.store.rankings.page(category, site.hall.wall(), paging.skip, paging.size + 1)
    return listing(paging, "rankings", views.places(page), category=category.value)


@routes.get("/api/players/{name}")
async def player(request: web.Request) -> web.Response:
    site = request.app[SITE]
    account = await site.account(request.match_info["name"])
    here = site.hall.presence.get(account.name)
    playing = [game.record.id for game in here.games] if here else []
    described = views.player(account, site.hall.wall())
    return success(player=described | {"online": here is not None, "playing": playing})


@routes.get("/api/players/{name}/games")
async def player_games(request: web.Request) -> web.Response:
    site, paging = request.app[SITE], Paging.of(request)
    account = await site.account(request.match_info["name"])
    records = await site.store.careers.games(account, paging.skip, paging.size + 1)
    return listing(paging, "games", [views.summary(record) async for record in paced(records)])


def _unstarted(request: web.Request) -> Booking | None:
    booking = request.app[SITE].seats.booking(whole_number(request.match_info["id"]) or 0)
    return booking if booking and not booking.full else None


async def _in_play(request: web.Request) -> Game:
    if _unstarted(request):
        raise Refusal(HTTPStatus.CONFLICT, "game not full")
    site = request.app[SITE]
    record = await site.record(request.match_info["id"])
    game = site.hall.games.live.get(record.id)
    if game and not game.settling:
        return game
    if record.status is Status.INTERRUPTED and site.seats.booking(record.id):
        raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "the game will resume shortly")
    raise Refusal(HTTPStatus.CONFLICT, "game over")


async def _state_of(site: Site, game: Game) -> web.Response:
    await _settled(site, game)
    live = site.hall.games.live.get(game.record.id)
    board = (live or game).position.board
    return success(gameState=views.game_state(game.record, live, board, site.hall.now()))


class EndOfGame(asyncio.Event):
    def receive(self, event: Event) -> None:
        if isinstance(event, GameEnded):
            self.set()


async def _settled(site: Site, game: Game) -> bool:
    """Waits briefly for a result to be committed, since it may not be told before."""

    def settling() -> bool:
        return game.settling and site.hall.games.live.get(game.record.id) is game

    if settling():
        game.spectators.add(end := EndOfGame())
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(SETTLING_SECONDS):
                await end.wait()
        game.spectators.discard(end)
    return not settling()
