"""The style sheets, scripts and pictures.

Pages name them under a version that changes with any of them, so a browser can keep them for good.
"""

import functools
import gzip
import hashlib
from http import HTTPStatus
from pathlib import Path

from aiohttp import web

routes = web.RouteTableDef()

FOLDER = Path(__file__).parent / "static"
# Not from `mimetypes`, which on Windows goes by a registry that other programs change.
TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml", ".png": "image/png"}
# Looked up here, so that no path that a client sends ever reaches the file system.
FILES = {
    path.relative_to(FOLDER).as_posix(): path.read_bytes()
    for path in sorted(FOLDER.rglob("*"))
    if path.is_file() and path.suffix != ".ts"
}
STATIC_VERSION = "v" + hashlib.sha256(b"".join(FILES.values())).hexdigest()[:10]
STATIC = f"/static/{STATIC_VERSION}"


@routes.get("/static/{file:.+}")
async def static_file(request: web.Request) -> web.Response:
    version, _, name = (asked := request.match_info["file"]).partition("/")
    if asked in FILES:
        version, name = "", asked
    elif name not in FILES or not version.startswith("v"):
        raise web.HTTPNotFound
    kind = TYPES.get(Path(name).suffix, "text/plain")
    headers = {
        "Cache-Control": "max-age=31536000, immutable" if version == STATIC_VERSION else "no-cache",
        "ETag": f'W/"{STATIC_VERSION}"',
        "Vary": "Accept-Encoding",
    }
    if name == "js/service_worker.js":
        headers["Service-Worker-Allowed"] = "/"
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return web.Response(status=HTTPStatus.NOT_MODIFIED, headers=headers)
    body, text = FILES[name], kind != "image/png"
    if text and takes_gzip(request):
        body, headers["Content-Encoding"] = _compressed(name), "gzip"
    charset = "utf-8" if text else None
    return web.Response(body=body, headers=headers, content_type=kind, charset=charset)


def takes_gzip(request: web.Request) -> bool:
    return "gzip" in request.headers.get("Accept-Encoding", "").replace(",", " ").split()


@functools.cache
def _compressed(name: str) -> bytes:
    return gzip.compress(FILES[name])
