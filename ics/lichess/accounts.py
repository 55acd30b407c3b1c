"""The routes that say who someone is, and who is here."""

from http import HTTPStatus

from aiohttp import web

from ics.errors import UserError
from ics.lichess import views
from ics.lichess.calls import ok, session_of
from ics.lichess.stream import HEADERS, Stream
from ics.runtime.workload import paced
from ics.text.typed import whole_number
from ics.web.refusals import Refusal
from ics.web.sender import encode
from ics.web.site import SITE
from ics.web.views import Json

routes = web.RouteTableDef()

SCOPES = "bot:play,board:play,challenge:read,challenge:write"
MOST_TESTED, MOST_NAMED, MOST_BOTS = 10, 100, 512


@routes.post("/api/token/test")
async def test_tokens(request: web.Request) -> web.Response:
    secrets = (await request.read()).decode(errors="replace").split(",")
    if len(secrets) > MOST_TESTED:
        raise UserError(f"At most {MOST_TESTED} tokens can be tested at once.")
    answers: Json = {}
    for secret in map(str.strip, secrets):
        token = await request.app[SITE].store.tokens.find(secret)
        answers[secret] = token and {
            "userId": token.handle.lower(),
            "scopes": SCOPES,
            "expires": None,
        }
    return web.json_response(answers)


@routes.get("/api/account")
async def own_account(request: web.Request) -> web.Response:
    return web.json_response(views.user((await session_of(request)).account))


@routes.post("/api/bot/account/upgrade")
async def upgrade(request: web.Request) -> web.Response:
    session = await session_of(request)
    account = session.account
    if not account.computer:
        if account.games_finished:
            raise UserError(
                f"{account.name} has played as a person. Register another account for the bot, "
                "or ask an administrator to mark this one as a computer."
            )
        await request.app[SITE].store.accounts.update(session.token.account_id, computer=True)
        account.computer = True
        session.note_engine()
    return ok()


@routes.get("/api/account/playing")
async def playing(request: web.Request) -> web.Response:
    name = (await session_of(request)).account.name
    player = request.app[SITE].hall.presence.seated(name)
    games = player.games if player and not player.hosted else []
    return web.json_response({"nowPlaying": [views.summary(g.record, name, g) for g in games]})


@routes.get("/api/stream/event", allow_head=False)
async def event_stream(request: web.Request) -> web.StreamResponse:
    session = await session_of(request)
    return await session.serve_events(Stream(request, session.token))


@routes.get("/api/user/{name}")
async def user(request: web.Request) -> web.Response:
    account = await request.app[SITE].account(request.match_info["name"])
    return web.json_response(views.user(account))


@routes.get("/api/users/status")
async def statuses(request: web.Request) -> web.Response:
    site, names = request.app[SITE], request.query.get("ids", "").split(",")
    if len(names) > MOST_NAMED:
        raise Refusal(HTTPStatus.BAD_REQUEST, f"ids can name at most {MOST_NAMED} players")
    found = []
    for name in map(str.strip, names):
        player = site.hall.presence.get(name)
        if handle := player.name if player else site.store.accounts.seen_handle(name):
            found.append(views.presence(handle, player))
    return web.json_response(found)


@routes.get("/api/bot/online")
async def bots_online(request: web.Request) -> web.Response:
    """Those that can be challenged, the house bots first."""
    most = min(whole_number(request.query.get("nb", "")) or MOST_BOTS, MOST_BOTS)
    bots = [
        player.account
        for player in request.app[SITE].hall.presence
        if player.account.computer and player.account.preferences.open and not player.hosted
    ]
    bots = [bot for house in (True, False) for bot in bots if bot.house == house][:most]
    lines = [f"{encode(views.user(bot))}\n" async for bot in paced(bots)]
    return web.Response(text="".join(lines), content_type=HEADERS["Content-Type"])
