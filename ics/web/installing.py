"""What a browser needs to install the site as an app."""

from aiohttp import web

from ics.web.rendering import render
from ics.web.site import SITE
from ics.web.static_files import STATIC

routes = web.RouteTableDef()

ICONS = (("icon-192", 192, "any"), ("icon-512", 512, "any"), ("icon-maskable", 512, "maskable"))


@routes.get("/manifest.webmanifest")
async def manifest(request: web.Request) -> web.Response:
    described = {
        "id": "/",
        "name": request.app[SITE].settings.server.name,
        "description": "Chess for people and their engines",
        "start_url": "/",
        "display": "standalone",
        "background_color": "#f6f5f1",
        "theme_color": "#2c6e5b",
        "icons": [
            {"src": f"{STATIC}/icons/{name}.png", "sizes": f"{size}x{size}", "purpose": purpose}
            for name, size, purpose in ICONS
        ],
        "shortcuts": [{"name": "Play now", "url": "/play?now"}, {"name": "Watch", "url": "/tv"}],
    }
    return web.json_response(described, content_type="application/manifest+json")


@routes.get("/offline")
async def offline(request: web.Request) -> web.Response:
    """The service worker keeps it, for when the server cannot be reached."""
    return await render(request, None, "offline")
