"""The style sheets, scripts and pictures."""

from pathlib import Path

from aiohttp import web

routes = web.RouteTableDef()

FOLDER = Path(__file__).parent / "static"
# Looked up here, so that no path that a client sends ever reaches the file system.
FILES = {path.relative_to(FOLDER).as_posix(): path for path in FOLDER.rglob("*") if path.is_file()}


@routes.get("/static/{file:.+}")
async def static_file(request: web.Request) -> web.FileResponse:
    if path := FILES.get(request.match_info["file"]):
        return web.FileResponse(path)
    raise web.HTTPNotFound
