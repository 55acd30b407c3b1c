"""The pages and the API of hosted engines, and the starter kits."""

import tempfile
from http import HTTPStatus

from aiohttp import web

from ics.core.account import Account
from ics.drivers.starters import KITS, kit_files
from ics.errors import Busy, Forbidden, UserError
from ics.hosting.archive import LARGEST_MB, to_zip
from ics.hosting.collection import write_collection
from ics.runtime.workload import never_refuse
from ics.store.versions import BuildStatus, Version
from ics.text.moments import read_moment
from ics.text.typed import whole_number
from ics.web import views
from ics.web.api import success
from ics.web.credentials import basic_user
from ics.web.refusals import LogInFirst, Paging, Refusal
from ics.web.rendering import NEWS_ON_A_PAGE, go_to, render
from ics.web.site import SITE
from ics.web.uploads import download, read_form, read_upload

routes = web.RouteTableDef()

WAIT_SECONDS = 20
LATEST_VERSIONS = 50


@routes.get("/starters/{language}.zip")
async def starter_kit(request: web.Request) -> web.Response:
    if (language := request.match_info["language"]) not in KITS:
        raise web.HTTPNotFound
    files = {f"starter-{language}/{name}": text for name, text in kit_files(language).items()}
    return download(to_zip(files), f"starter-{language}.zip")


@routes.get("/engine")
@routes.get("/engines/{name}")
async def engine_page(request: web.Request) -> web.Response:
    return await _page(request)


async def _page(request: web.Request, error: str = "") -> web.Response:
    site, paging = request.app[SITE], Paging.of(request, 20)
    session, hosting = await site.sessions.of(request), site.services.hosting
    if "name" not in request.match_info and not (hosting.enabled and session and session.user):
        return await render(request, session, "engine", owner=None)
    user, owner = await _user_and_owner(request)
    key, store = owner.id or 0, site.store.versions
    versions = (await store.of(key))[::-1][:LATEST_VERSIONS]
    return await render(
        request,
        session,
        "engine",
        HTTPStatus.BAD_REQUEST if error else HTTPStatus.OK,
        owner=owner,
        error=error,
        same=whole_number(request.query.get("same", "")),
        teammates=hosting.teammates_of(owner),
        staff=user.staff,
        news=site.store.news.held[-NEWS_ON_A_PAGE:],
        state=hosting.state_of(owner),
        entry=hosting.entries.get(owner.name),
        here=site.hall.presence.get(owner.name),
        versions=versions,
        log=versions and await store.build_log(versions[0]),
        games=await store.games(key, paging.skip, paging.size + 1),
        paging=paging,
    )


@routes.post("/engine")
async def upload(request: web.Request) -> web.Response:
    user, _ = await _user_and_owner(request)
    try:
        version = await _hand_in(request, user)
    except (Busy, Forbidden):
        raise
    except UserError as refusal:
        return await _page(request, f"Nothing was handed in: {refusal}.")
    known = version.status == BuildStatus.ACCEPTED
    return go_to(f"/engine?same={version.number}" if known else "/engine")


@routes.post("/engines/{name}")
async def change(request: web.Request) -> web.Response:
    hosting, (user, owner) = request.app[SITE].services.hosting, await _user_and_owner(request)
    form = await read_form(request)
    if "use" in form:
        await hosting.use(user, owner, whole_number(form["use"]) or 0)
    elif "bot" in form and (games := whole_number(form.get("games", ""))) is not None:
        await hosting.ask_for_games(user, owner, form["bot"], games)
    elif "paused" in form:
        await hosting.pause(user, owner, paused=form["paused"] == "1")
    else:
        raise UserError("give a version to use, a bot and a number of games, or paused")
    return go_to("/engine" if user is owner else f"/engines/{owner.name}")


@routes.get("/engines/{name}/versions/{number}/{what:code|log}")
async def version_file(request: web.Request) -> web.Response:
    site, (_, owner) = request.app[SITE], await _user_and_owner(request)
    version = await _version(request, owner)
    if request.match_info["what"] == "log":
        return web.Response(text=await site.store.versions.build_log(version))
    return download(await site.store.versions.source(version), f"{owner.name}-{version.number}.zip")


@routes.get("/engines/{name}/games/{id}")
async def game_log(request: web.Request) -> web.Response:
    _, owner = await _user_and_owner(request)
    game_id = whole_number(request.match_info["id"]) or 0
    if (log := await request.app[SITE].store.versions.game_log(owner.id or 0, game_id)) is None:
        raise Refusal(HTTPStatus.NOT_FOUND, "that engine has no log of that game")
    return web.Response(text=log)


@routes.get("/engines")
async def all_engines(request: web.Request) -> web.Response:
    site, paging = request.app[SITE], Paging.of(request)
    hosting = site.services.hosting
    await _check_staff(request)
    entries = [hosting.entries[name] for name in sorted(hosting.entries, key=str.lower)]
    waiting = hosting.turns.waiting()
    rows = [(each, hosting.state_of(each.account, waiting)) for each in entries[paging.window]]
    session = await site.sessions.of(request)
    return await render(request, session, "engines", rows=rows, hosting=hosting, paging=paging)


@routes.get("/engines.zip")
async def all_code(request: web.Request) -> web.Response:
    site, typed = request.app[SITE], request.query.get("at")
    await _check_staff(request)
    at = read_moment(typed) if typed else None
    never_refuse()
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    await write_collection(site.store, site.settings.course, at, file)
    file.seek(0)
    return download(file, "engines.zip")


@routes.post("/api/submissions")
async def submit(request: web.Request) -> web.Response:
    user = await basic_user(request)
    return await _described(request, user, await _hand_in(request, user))


@routes.get("/api/submissions/{number}")
async def submission(request: web.Request) -> web.Response:
    user, hosting = await basic_user(request), request.app[SITE].services.hosting
    if "wait" in request.query:
        await hosting.wait_for_build(await _version(request, user), WAIT_SECONDS)
    return await _described(request, user, await _version(request, user))


async def _hand_in(request: web.Request, user: Account) -> Version:
    hosting = request.app[SITE].services.hosting
    await hosting.check_may_hand_in(user)
    never_refuse()  # an upload may have taken minutes, and a deadline may be near
    with hosting.receiving(user):
        return await hosting.hand_in(user, *await read_upload(request, LARGEST_MB))


async def _described(request: web.Request, owner: Account, version: Version) -> web.Response:
    site, hosting = request.app[SITE], request.app[SITE].services.hosting
    entry = hosting.entries.get(owner.name)
    return success(
        version={
            "number": version.number,
            "hash": version.digest,
            "status": version.status,
            "submittedAt": views.moment(version.submitted_at),
            "log": await site.store.versions.build_log(version),
        },
        playing=entry and entry.version.number,
        state=hosting.state_of(owner),
        fault=hosting.runner.fault,
    )


async def _version(request: web.Request, owner: Account) -> Version:
    number = whole_number(request.match_info["number"]) or 0
    return await request.app[SITE].services.hosting.version(owner, number)


async def _user(request: web.Request) -> Account:
    session = await request.app[SITE].sessions.of(request)
    if not (session and session.user):
        raise LogInFirst
    return session.user


async def _user_and_owner(request: web.Request) -> tuple[Account, Account]:
    site, user = request.app[SITE], await _user(request)
    owner = await site.account(request.match_info.get("name", user.name))
    await site.services.upkeep.catch_up()  # the shell may just have changed the teams
    site.services.hosting.check_may_read(user, owner)
    return user, owner


async def _check_staff(request: web.Request) -> None:
    if not (await _user(request)).staff:
        raise Forbidden("this is for the staff")
