"""Hand in your engine. The server builds it, checks it, and from then on plays it for you.

The password is taken from CHESS_ICS_PASSWORD, or asked for.
"""

import argparse
import base64
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ics.cli.password import read_password
from ics.client.http import DEFAULT_URL, call_api
from ics.drivers.files import list_files
from ics.drivers.folder import MANIFEST, EngineFolder
from ics.errors import UserError
from ics.hosting.archive import LARGEST_MB, LARGEST_UNPACKED_MB, read_submission, to_zip
from ics.text.files import read_bytes
from ics.text.reports import printable

PATIENCE_SECONDS = 120  # for a server that is restarting


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", type=Path, metavar="PATH", help="your engine's folder, a zip, or a kit's one file")
    add("--url", default=DEFAULT_URL, help="the server's web address (default: %(default)s)")
    add("--user", required=True, metavar="NAME", help="your handle or course id")


def run(args: argparse.Namespace) -> int:
    name, data = _packed(args.path)
    read_submission(name, data)  # so that a mistake costs no upload
    login = base64.b64encode(f"{args.user}:{read_password(args.user)}".encode()).decode()

    def ask(path: str, body: bytes | None = None) -> dict[str, Any]:
        headers = {"Authorization": f"Basic {login}", "Content_Type": "application/octet-stream"}
        answer = call_api(args.url, f"/api/submissions{path}", body, **headers)
        if not answer["success"]:
            raise UserError(printable(answer["error"]))
        return answer

    answer = ask(f"?file={quote(name)}", data)
    number = answer["version"]["number"]
    how = "as" if answer["version"]["status"] == "waiting" else "again: these are the files of"
    print(f"Handed in {how} version {number} ({answer['version']['hash'][:8]}).", flush=True)
    heard_at = time.monotonic()
    while answer["version"]["status"] == "waiting":
        if fault := answer["fault"]:
            raise UserError(f"it is kept, but cannot be built yet: {printable(fault)}")
        print("Waiting for the build and the check...", file=sys.stderr, flush=True)
        try:
            answer, heard_at = ask(f"/{number}?wait"), time.monotonic()
        except UserError:
            if time.monotonic() - heard_at > PATIENCE_SECONDS:
                raise
            time.sleep(5)
    print(*map(printable, answer["version"]["log"].split("\n")), sep="\n")
    playing = answer["playing"] and f"Version {answer['playing']} is {printable(answer['state'])}."
    if answer["version"]["status"] != "accepted":
        raise UserError(f"version {number} was not accepted. {playing or ''}".strip())
    late = "" if answer["playing"] == number else ", but the deadline has passed"
    print(f"Accepted{late}. {playing or ''}\nFollow it at {args.url.rstrip('/')}/engine")
    return 0


def _packed(path: Path) -> tuple[str, bytes]:
    if not path.is_dir():
        return path.name, read_bytes(path, LARGEST_MB)
    files = EngineFolder(path).sources() if (path / MANIFEST).exists() else list_files(path)
    if sum(each.stat().st_size for each in files.values()) > LARGEST_UNPACKED_MB * 10**6:
        largest = max(files, key=lambda name: files[name].stat().st_size)
        raise UserError(f"{path} holds over {LARGEST_UNPACKED_MB} MB; the largest is {largest}")
    contents = {name: read_bytes(each, LARGEST_UNPACKED_MB) for name, each in files.items()}
    return "engine.zip", to_zip(contents)
