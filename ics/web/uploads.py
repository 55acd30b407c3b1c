"""Reads a form or a file that is sent to the server, and sends a file back."""

import asyncio
import contextlib
import io
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from http import HTTPStatus
from typing import TextIO
from urllib.parse import parse_qsl

from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from ics.errors import UserError
from ics.web.refusals import Refusal

UPLOADS = re.compile(r"/engine|/api/submissions|/staff/list|(/api)?/tournaments/\w+/book")
UPLOAD_SECONDS, FORM_BYTES = 300, 10_000


def is_upload(request: web.Request) -> bool:
    """Its handler reads the body itself, once it knows who sends it."""
    return bool(UPLOADS.fullmatch(request.path))


async def read_form(request: web.Request) -> dict[str, str]:
    body = (await request.read()).decode(errors="replace")
    return dict(parse_qsl(body, keep_blank_values=True))


def download(body: object, name: str, content_type: str = "application/zip") -> web.Response:
    attachment = {"Content-Disposition": f'attachment; filename="{name}"'}
    return web.Response(body=body, content_type=content_type, headers=attachment)


async def download_rows(
    name: str, write: Callable[[TextIO], None], encoding: str = "utf-8-sig"
) -> web.Response:
    """By default with the mark that makes Excel read it as UTF-8."""
    await asyncio.to_thread(write, out := io.StringIO())
    return download(out.getvalue().encode(encoding, "replace"), name, "text/csv")


async def read_upload(request: web.Request, most_mb: int) -> tuple[str, bytes]:
    """The name and the content: of a form's first field, or of the body with `?file=NAME`."""
    too_large = HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"the file is over {most_mb} MB"
    if (request.content_length or 0) > most_mb * 10**6 + FORM_BYTES:
        raise Refusal(*too_large)
    name, data = request.query.get("file", ""), bytearray()
    read: Callable[[], Awaitable[bytes]] = request.content.readany
    async with _arriving():
        if request.content_type == "multipart/form-data":
            part = await (await request.multipart()).next()
            if not (isinstance(part, BodyPartReader) and part.filename):
                raise UserError("choose a file")
            name, read = part.filename, part.read_chunk
        while chunk := await read():
            data += chunk
            if len(data) > most_mb * 10**6:
                raise Refusal(*too_large)
    return name, bytes(data)


@contextlib.asynccontextmanager
async def _arriving() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            yield
    except TimeoutError:
        raise Refusal(HTTPStatus.REQUEST_TIMEOUT, "the file took too long to come") from None
    except (ValueError, AssertionError, HttpProcessingError):
        raise UserError("the form could not be read") from None
