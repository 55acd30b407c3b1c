"""A game's review, and the report on an engine."""

from aiohttp import web

from ics.errors import Busy
from ics.review.formats import as_json, as_pgn, evaluation_json
from ics.review.report import GUIDE, Report
from ics.review.review import Review
from ics.runtime.workload import paced
from ics.store.export import tags_of
from ics.web.api import success
from ics.web.rendering import render
from ics.web.site import SITE
from ics.web.uploads import download

routes = web.RouteTableDef()

EXAMPLES = 4


@routes.get("/api/games/{id}/review")
async def review(request: web.Request) -> web.Response:
    site = request.app[SITE]
    record = await site.record(request.match_info["id"])
    found = await site.services.reviewer.of(record)
    return success(**await as_json(found or Review(record)), complete=found is not None)


@routes.get("/api/games/{id}/review.pgn")
async def annotated_pgn(request: web.Request) -> web.Response:
    site = request.app[SITE]
    record = await site.record(request.match_info["id"])
    if not (found := await site.services.reviewer.of(record)):
        raise Busy("The review is being made. Try again shortly.")
    tags = tags_of(record, site.settings.server.name)
    text = await as_pgn(found, tags, record.outcome.result if record.outcome else "*")
    return download(f"{text}\n".encode(), f"game-{record.id}-review.pgn", "application/x-chess-pgn")


@routes.get("/api/games/{id}/evaluation")
async def evaluation(request: web.Request) -> web.Response:
    site = request.app[SITE]
    record = await site.record(request.match_info["id"])
    found = await site.services.reviewer.of(record)
    scores = [evaluation_json(each) async for each in paced(found.scores if found else ())]
    unreviewed = [None] * (record.length + 1 - len(scores)) if scores else []
    return success(scores=scores + unreviewed, complete=found is not None)


async def _report(request: web.Request) -> Report:
    site = request.app[SITE]
    account = await site.account(request.match_info["name"])
    return await site.services.reviewer.report(account, request.query.get("engine"))


@routes.get("/players/{name}/report")
async def report_page(request: web.Request) -> web.Response:
    site, report = request.app[SITE], await _report(request)
    account = await site.account(request.match_info["name"])
    return await render(
        request,
        await site.sessions.of(request),
        "report",
        name=account.name,
        report=report,
        # An engine's name is a user's text.
        engines=[] if account.muted else await site.store.reviews.engines(account),
        guide=GUIDE,
        most_examples=EXAMPLES,
    )


@routes.get("/players/{name}/report.epd")
async def report_positions(request: web.Request) -> web.Response:
    examples = (each for item in (await _report(request)).items for each in item.examples)
    lines = {each.fault.fen.rsplit(maxsplit=2)[0]: each.epd() async for each in paced(examples)}
    text = "".join(f"{line}\n" for line in lines.values())
    return download(text.encode(), "mistakes.epd", "text/plain")
