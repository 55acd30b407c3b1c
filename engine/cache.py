"""Where the machine code is kept between runs, and getting it ready. This never imports Numba."""

import atexit
import functools
import hashlib
import importlib.util
import os
import platform
import shutil
import sys
import tempfile
import threading
from pathlib import Path

import platformdirs

_CORE = Path(__file__).with_name("core")
_READY = "ready"
_lock = threading.Lock()


def _fingerprint() -> str:
    """A name for all that the machine code depends on.

    Numba itself watches only the file of the function that it caches, not those of its callees.
    """
    numba = importlib.util.find_spec("numba")
    stamped = [_CORE / "root.py", *([Path(numba.origin)] if numba and numba.origin else [])]
    facts = [sys.version, platform.machine(), os.environ.get("NUMBA_BOUNDSCHECK")]
    facts += [f"{path} {path.stat().st_mtime}" for path in stamped]
    digest = hashlib.sha256(repr(facts).encode())
    for source in sorted(_CORE.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@functools.cache
def folder() -> Path:
    """The cache's folder. With nowhere to keep one, each process compiles for itself."""
    home = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("chess-ics")
    path = Path(home, f"engine-{_fingerprint()}")
    try:
        path.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path).close()
    except OSError:
        path = Path(tempfile.mkdtemp(prefix="chess-ics-engine-"))
        atexit.register(shutil.rmtree, path, ignore_errors=True)
    return path


def is_compiled() -> bool:
    """Whether `warm_up` will only have to load the engine, which takes about a second."""
    return (folder() / _READY).exists()


def warm_up() -> None:
    """Compile the engine, or load it from the cache. Any thread may call this, any time."""
    with _lock:
        _load()


@functools.cache
def _load() -> None:
    from engine.searcher import exercise

    exercise()
    (folder() / _READY).touch()
