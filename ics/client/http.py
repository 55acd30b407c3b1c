"""Calls a server's JSON API."""

import http.client
import json
import urllib.error
import urllib.request
from typing import Any

from ics.errors import UserError

DEFAULT_URL = "http://127.0.0.1:8000"
TIMEOUT_SECONDS = 60


def call_api(url: str, path: str, body: bytes | None, **headers: str) -> dict[str, Any]:
    base = url.rstrip("/") if "://" in url else f"http://{url.rstrip('/')}"
    if not base.startswith(("http://", "https://")):
        raise UserError(f"--url should start with http:// or https://, unlike {url}")
    try:
        request = urllib.request.Request(base + path, body, {"Content-Type": "application/json"})
        for name, value in headers.items():
            request.add_unredirected_header(name.replace("_", "-"), value)
        try:
            response = urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS)
        except urllib.error.HTTPError as refusal:
            response = refusal
        with response:
            answer = json.load(response)
    except (json.JSONDecodeError, UnicodeDecodeError, http.client.BadStatusLine):
        answer = None
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = getattr(error, "reason", error)
        raise UserError(
            f"cannot reach {base}: {getattr(cause, 'strerror', None) or cause}"
        ) from None
    if not (isinstance(answer, dict) and "success" in answer):
        raise UserError(f"{base} is not the web port of a chess-ics server")
    return answer
