"""Adds the lichess API to the web port."""

from aiohttp import web

from ics.lichess import accounts, challenges, games
from ics.lichess.calls import SESSIONS


def add_lichess_api(app: web.Application) -> None:
    app[SESSIONS] = {}
    app.on_shutdown.append(_cut_off)
    for module in (accounts, challenges, games):
        app.add_routes(module.routes)


async def _cut_off(app: web.Application) -> None:
    for session in list(app[SESSIONS].values()):
        session.leave()
