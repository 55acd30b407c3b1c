"""The pages on which games are watched and played, and players compared."""

import re
from http import HTTPStatus

from aiohttp import web

from ics.rules.variants import Category
from ics.settings import Settings
from ics.tournaments.director import summary_of
from ics.web import views
from ics.web.refusals import Paging
from ics.web.rendering import NEWS_ON_A_PAGE, render
from ics.web.session import BrowserSession
from ics.web.site import SITE, category_named

routes = web.RouteTableDef()

TOP, LATEST_VERSIONS = 5, 30
GAMES_ON_A_PAGE = 20


@routes.get("/")
async def home(request: web.Request) -> web.Response:
    site = request.app[SITE]
    tops, lobby = {}, site.lobby.followed_by("home")
    for category in await site.store.rankings.played():
        if page := await site.store.rankings.page(category, site.hall.wall(), 0, TOP):
            tops[category.value] = views.places(page)
    address = site.settings.web.url.partition("://")[2] or request.host
    host = re.sub(r":[0-9]*$", "", address).strip("[]")
    session = await site.sessions.of(request)
    news = site.store.news.held[-NEWS_ON_A_PAGE:]
    today = [await summary_of(each) for each in site.services.director.on_today()[:TOP]]
    values = {"tops": tops, "news": news, "tournaments": today, "host": host, "telnet": site.telnet}
    return await render(request, session, "home", HTTPStatus.OK, lobby=lobby, **values)


@routes.get("/games")
async def games(request: web.Request) -> web.Response:
    site, paging = request.app[SITE], Paging.of(request, GAMES_ON_A_PAGE)
    lobby = site.lobby.followed_by("games")
    records = await site.store.careers.games(None, paging.skip, paging.size + 1)
    return await render(
        request,
        await site.sessions.of(request),
        "games",
        lobby=lobby,
        records=records,
        paging=paging,
    )


@routes.get("/games/{id}")
async def game(request: web.Request) -> web.Response:
    site = request.app[SITE]
    record = await site.record(request.match_info["id"])
    session = await site.sessions.of(request)
    page = await render(request, session, "game", record=record, talk=site.feeds.has_talk(record))
    return with_a_session(request, session, page)


@routes.get("/tv")
@routes.get("/tv/{name}")
async def tv(request: web.Request) -> web.Response:
    """The best live game, or each game of one player."""
    site, typed = request.app[SITE], request.match_info.get("name")
    name = (await site.account(typed)).name if typed else None
    lobby = site.lobby.followed_by(f"player-{name}" if name else "tv")
    return await render(request, await site.sessions.of(request), "tv", name=name, lobby=lobby)


@routes.get("/help")
async def help_page(request: web.Request) -> web.Response:
    return await render(request, await request.app[SITE].sessions.of(request), "help")


@routes.get("/news")
async def news_page(request: web.Request) -> web.Response:
    site, paging = request.app[SITE], Paging.of(request, 20)
    news = site.store.news.held[::-1][paging.window]
    return await render(request, await site.sessions.of(request), "news", news=news, paging=paging)


@routes.get("/play")
async def play(request: web.Request) -> web.Response:
    site = request.app[SITE]
    house = site.settings.house_bots.items()
    bots = sorted(house, key=lambda bot: ("chess" not in bot[1].plays, bot[1].rating))
    session = await site.sessions.of(request)
    chosen = request.query.get("opponent", "")
    response = await render(request, session, "play", bots=dict(bots), chosen=chosen)
    return with_a_session(request, session, response)


@routes.get("/rankings")
@routes.get("/rankings/{category}")
async def rankings(request: web.Request) -> web.Response:
    site, paging = request.app[SITE], Paging.of(request, 100)
    played = await site.store.rankings.played()
    category = category_named(request.match_info.get("category", [*played, Category.POOL][0]))
    page = await site.store.rankings.page(category, site.hall.wall(), paging.skip, paging.size + 1)
    return await render(
        request,
        await site.sessions.of(request),
        "rankings",
        category=category.value,
        played=played,
        places=views.places(page),
        paging=paging,
    )


@routes.get("/players/{name}")
async def player(request: web.Request) -> web.Response:
    site, paging = request.app[SITE], Paging.of(request, GAMES_ON_A_PAGE)
    account, careers = await site.account(request.match_info["name"]), site.store.careers
    category = max(Category, key=lambda category: account.rating(category).games)
    if "category" in request.query:
        category = category_named(request.query["category"])
    lobby, now = site.lobby.followed_by(f"player-{account.name}"), site.hall.wall()
    shown = account.categories_shown(site.settings)
    return await render(
        request,
        await site.sessions.of(request),
        "player",
        lobby=lobby,
        ranks={each: await site.store.rankings.place_of(account, each, now) for each in shown},
        bots=_bots_to_meet(site.settings, account.name),
        player=views.player(account, now),
        shown=shown,
        here=site.hall.presence.get(account.name),
        category=category.value,
        curve=await careers.curve(account, category),
        versions=[]
        if account.muted
        else await careers.versions(account, category, LATEST_VERSIONS),
        against=await careers.against_the_house(account),
        records=await careers.games(account, paging.skip, paging.size + 1),
        paging=paging,
    )


def _bots_to_meet(settings: Settings, name: str) -> list[str]:
    """A person can meet every house bot, but a bot only those that share a variant with it."""
    bots = settings.house_bots
    if name not in bots:
        return list(bots)
    own = set(bots[name].plays)
    return [other for other, bot in bots.items() if other != name and own.intersection(bot.plays)]


def with_a_session(
    request: web.Request, session: BrowserSession | None, page: web.Response
) -> web.Response:
    """A stranger gets a cookie only on the pages where they could play or talk."""
    if session is None:
        request.app[SITE].sessions.begin(request, page)
    return page
