"""The pages on which players find each other, and talk."""

from aiohttp import web

from ics.core.record import GameRecord
from ics.text.typed import clean, whole_number
from ics.web import views
from ics.web.pages import GAMES_ON_A_PAGE, with_a_session
from ics.web.refusals import Paging
from ics.web.rendering import render
from ics.web.site import SITE, Site
from ics.web.views import Json

routes = web.RouteTableDef()

MOST_FOUND, LONGEST_SEARCH = 30, 60
BETWEEN_NAMES = ("v", "vs", "vs.", "-", "against")


@routes.get("/players")
async def who_is_here(request: web.Request) -> web.Response:
    return await render(request, await request.app[SITE].sessions.of(request), "players")


@routes.get("/chat")
async def chat(request: web.Request) -> web.Response:
    session = await request.app[SITE].sessions.of(request)
    account = session.account if session else None
    channels = sorted(map(int, account.lists.channel)) if account else []
    censored = sorted(account.lists.censor) if account else []
    page = await render(request, session, "chat", channels=channels, censored=censored)
    return with_a_session(request, session, page)


@routes.get("/search")
async def search(request: web.Request) -> web.Response:
    """For the start of a handle, a game's id, or two handles."""
    site, paging = request.app[SITE], Paging.of(request, GAMES_ON_A_PAGE)
    asked = clean(request.query.get("q", "")[:LONGEST_SEARCH])
    words = asked.replace(",", " ").split()
    if len(words) == 3 and words[1].lower() in BETWEEN_NAMES:
        del words[1]
    players, records = list[Json](), list[GameRecord]()
    if len(words) == 1 and (number := whole_number(words[0].lstrip("#"))):
        live = site.hall.games.live.get(number)
        record = live.record if live else await site.store.archive.game(number)
        records = [record] if record else []
    elif len(words) == 1:
        players = await _players_starting(site, words[0])
    elif len(words) == 2:
        now = _games_now(site, *words)
        records, skip = now[paging.skip :], max(paging.skip - len(now), 0)
        one, other = [await site.store.accounts.named(word) for word in words]
        if one and other:
            records += await site.store.careers.games_between(one, other, skip, paging.size + 1)
    return await render(
        request,
        await site.sessions.of(request),
        "search",
        asked=asked,
        players=players,
        most=MOST_FOUND,
        records=records,
        paging=paging,
    )


def _games_now(site: Site, name: str, other_name: str) -> list[GameRecord]:
    player, other = map(site.hall.presence.get, (name, other_name))
    if player is None:
        return []
    return [game.record for game in player.games if game.opponent_of(player) is other]


async def _players_starting(site: Site, start: str) -> list[Json]:
    """Registered players, and the guests who are here."""
    presence = site.hall.presence
    here = [name for name in presence.names_near(start) if name.lower().startswith(start.lower())]
    names = sorted({*here, *await site.store.accounts.handles(start, MOST_FOUND)}, key=str.lower)
    return [
        views.present(player) | {"here": True} if (player := presence.get(name)) else {"name": name}
        for name in names[:MOST_FOUND]
    ]
