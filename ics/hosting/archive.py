"""Reads what was handed in: a zip, however it was made, or one file. It touches no disk."""

import io
import posixpath
import re
import stat
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass

from ics.drivers.files import MOST_FILES, is_clutter
from ics.drivers.folder import MANIFEST, Manifest, read_manifest
from ics.drivers.starters import KITS, kit_files
from ics.errors import UserError

LARGEST_MB, LARGEST_UNPACKED_MB, LONGEST_PATH = 10, 30, 200
TOO_LARGE = f"a submission is at most {LARGEST_MB} MB"
MOST_ENTRIES = 10 * MOST_FILES  # with the folders and the clutter
ZIP_STARTS, ENTRY = (b"PK\x03\x04", b"PK\x05\x06"), b"PK\x01\x02"


@dataclass(frozen=True)
class Submission:
    files: Mapping[str, bytes]
    manifest: Manifest


def read_submission(filename: str, data: bytes) -> Submission:
    """Raises UserError, with the cause."""
    if len(data) > LARGEST_MB * 10**6:
        raise UserError(TOO_LARGE)
    name = re.split(r"[/\\]", filename)[-1]
    if not data:
        raise UserError(f"{name or 'the file'} is empty")
    if data.startswith(ZIP_STARTS):
        files = _unwrapped(unzip(data))
    elif name.lower().endswith(".py") or name in KITS.values():
        files = {_checked(name): data}
    else:
        raise UserError(f"{name[:80]} is not a zip, a .py file, Player.java or player.cpp")
    files = _completed(files)
    return Submission(files, read_manifest(MANIFEST, files[MANIFEST]))


def unzip(data: bytes) -> dict[str, bytes]:
    if data.count(ENTRY) > MOST_ENTRIES:
        raise UserError(f"the zip has over {MOST_FILES} files")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            entries = _wanted(archive.infolist())
            # An entry yields no more than its declared size, so that cannot be a lie.
            return {
                name: archive.open(entry).read(entry.file_size) for name, entry in entries.items()
            }
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        OverflowError,
        NotImplementedError,
    ) as error:
        raise UserError(f"the zip is damaged ({str(error)[:100]}); make it again") from None


def to_zip(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in sorted(files):
            archive.writestr(name, files[name])
    return packed.getvalue()


def _wanted(listed: list[zipfile.ZipInfo]) -> dict[str, zipfile.ZipInfo]:
    entries = {}
    for entry in listed:
        path = entry.filename.replace("\\", "/")  # as PowerShell writes them
        if path.endswith("/"):
            continue
        name = _checked(path)
        if any(map(is_clutter, name.split("/"))):
            continue
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise UserError(f"{name} is a link; put the file itself in its place")
        if entry.flag_bits & 1:
            raise UserError("the zip has a password; make one without")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UserError(f"{name} is compressed in an unusual way; choose Deflate")
        if name in entries:
            raise UserError(f"the zip holds {name} twice")
        entries[name] = entry
    if len(entries) > MOST_FILES:
        raise UserError(f"the zip has over {MOST_FILES} files")
    if sum(entry.file_size for entry in entries.values()) > LARGEST_UNPACKED_MB * 10**6:
        raise UserError(f"the zip unpacks to over {LARGEST_UNPACKED_MB} MB")
    return entries


def _checked(path: str) -> str:
    if re.match(r"/|[A-Za-z]:", path) or ".." in path.split("/"):
        raise UserError(f"the path {path[:80]!r} leaves the engine's folder")
    if len(path.encode(errors="replace")) > LONGEST_PATH or not path.isprintable():
        raise UserError(f"the name {path[:80]!r} is too long, or has a control character")
    return posixpath.normpath(path)


def _unwrapped(files: dict[str, bytes]) -> dict[str, bytes]:
    """Without the folder that holds it all, as when a folder is zipped by its menu."""
    outer = posixpath.commonpath([posixpath.dirname(name) for name in files] or [""])
    return {name.removeprefix(f"{outer}/"): content for name, content in files.items()}


def _completed(files: dict[str, bytes]) -> dict[str, bytes]:
    """A kit's one file stands for the kit, and a Python engine needs no engine.toml."""
    if MANIFEST in files:
        return files
    for language in ("java", "cpp"):
        if KITS[language] in files:
            return kit_files(language) | files
    scripts = [name for name in files if name.lower().endswith(".py") and "/" not in name]
    players = [name for name in scripts if b"def compute_move" in files[name]] or scripts
    if len(players) == 1 and re.fullmatch(r"\w[\w ().-]*", players[0]):
        return files | {MANIFEST: f"""run = 'python -P -m ics.client "{players[0]}"'\n""".encode()}
    near = next((name for name in files if MANIFEST in name.lower()), None)
    hint = f"; there is {near}" if near else "; see chess-ics starter --help"
    raise UserError(f"there is no {MANIFEST} at the top of the engine's folder{hint}")
