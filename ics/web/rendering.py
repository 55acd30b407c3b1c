"""Fills in the templates. Every value is escaped, so users' text stays text."""

from http import HTTPStatus
from typing import Any

import jinja2
from aiohttp import web

from ics import __version__
from ics.core.ratings import GAMES_TO_BE_RANKED
from ics.course.advice import kind_of_games, place_in_words, which_games
from ics.rules.house_rules import MOVE_RULES, SWITCHES
from ics.rules.starts import SCRAMBLES
from ics.rules.variants import VARIANTS, Category
from ics.runtime.workload import paced
from ics.text.moments import local_moment, spell_moment
from ics.text.typed import counted
from ics.web import views
from ics.web.form_memory import Receipt
from ics.web.session import BrowserSession
from ics.web.site import SITE
from ics.web.static_files import STATIC, STATIC_VERSION, takes_gzip

NEWS_ON_A_PAGE = 3
# They are long, and hold no secret that the length of a compressed page could give away.
COMPRESSED = ("home", "games", "game", "play", "player", "rankings", "tournament", "help")
CATEGORY_TITLES = {c.value: VARIANTS[c].title if c in VARIANTS else c.title() for c in Category} | {
    Category.POOL.value: "211 pool",
    Category.SUICIDE.value: "Losing chess",
    Category.WILD.value: "Chess960 and wild",
}


class ListedContext(jinja2.runtime.Context):
    """Adds itself to its page's `contexts`, so that its cycles with its macros can be broken."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.parent.get("contexts", []).append(self)


templates = jinja2.Environment(
    loader=jinja2.PackageLoader("ics.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.context_class = ListedContext
templates.globals.update(
    version=__version__,
    static=STATIC,
    static_version=STATIC_VERSION,
    categories=CATEGORY_TITLES,
    variants=VARIANTS,
    house_switches=SWITCHES,
    move_rules=MOVE_RULES,
    scrambles=SCRAMBLES,
    games_to_be_ranked=GAMES_TO_BE_RANKED,
)
templates.filters.update(
    figure="{:g}".format,
    caption=views.caption,
    counted=counted,
    moment=views.moment,
    sentence=lambda text: text[:1].upper() + text[1:],
    summary=views.summary,
    place_in_words=place_in_words,
    server_time=spell_moment,
    time_field=lambda when: f"{local_moment(when):%Y-%m-%dT%H:%M}" if when else "",
    titles=lambda by_name: [(name, each.title) for name, each in by_name.items()],
    kind_of_games=kind_of_games,
    which_games=which_games,
)


def load_templates() -> None:
    """Compiles them all, which takes too long to be left to the first visitor of each page."""
    for name in templates.list_templates():
        templates.get_template(name)


async def render(
    request: web.Request,
    session: BrowserSession | None,
    page: str,
    status: HTTPStatus = HTTPStatus.OK,
    **values: object,
) -> web.Response:
    contexts: list[ListedContext] = []
    flash = Receipt()
    if session and page != "refusal" and "part" not in request.query:  # which may go unseen
        flash, session.flash = session.flash, flash
    pieces = templates.get_template(f"{page}.html").generate(
        contexts=contexts,
        page=page,
        path=request.path,
        settings=request.app[SITE].settings,
        user=session and session.user,
        address=request.raw_path,
        connects=_connects(session),
        flash=flash,
        **values,
    )
    body = bytearray()
    async for piece in paced(pieces):
        body += piece.encode(errors="replace")  # a header that is shown may not have been UTF-8
    while contexts:
        contexts.pop().vars.clear()
    response = web.Response(body=body, status=status, content_type="text/html", charset="utf-8")
    if page in COMPRESSED and takes_gzip(request):
        response.enable_compression(web.ContentCoding.gzip)
    return response


def _connects(session: BrowserSession | None) -> bool:
    """Whether even a page with nothing live on it must keep the visitor in the hall."""
    if session is None:
        return False
    return bool(session.player or session.awaited or (session.user and not session.obstacle))


def go_to(path: str) -> web.Response:
    return web.Response(status=HTTPStatus.SEE_OTHER, headers={"Location": path})
