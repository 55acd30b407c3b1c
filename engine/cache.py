"""Where the machine code is kept between runs, and getting it ready. This never imports Numba."""

import atexit
import functools
import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import platformdirs

from engine.variants import rules_of

_CORE = Path(__file__).with_name("core")
# A part is compiled only once it is needed. Each has a file to say so, and a module with
# two functions that take about as long as each other: `compile_search` and `compile_the_rest`.
_PARTS = {
    "ready-chess": "engine.searcher",
    "ready-losing": "engine.losing.searcher",
    "ready-variants": "engine.variant_searcher",
    "ready-solver": "engine.solving.prover",
}
_lock = threading.Lock()
_loaded: set[str] = set()


def _fingerprint() -> str:
    """A name for all that the machine code depends on.

    Numba itself watches only the file of the function that it caches, not those of its callees.
    """
    numba = importlib.util.find_spec("numba")
    sources = sorted([*_CORE.rglob("*.py"), *_CORE.with_name("training").glob("*.py")])
    stamped = [*sources, *([Path(numba.origin)] if numba and numba.origin else [])]
    facts = [sys.version, platform.machine(), os.environ.get("NUMBA_BOUNDSCHECK")]
    facts += [f"{path} {path.stat().st_mtime}" for path in stamped]
    digest = hashlib.sha256(repr(facts).encode())
    for source in sources:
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


def _parts(variant: str, prove: bool) -> list[str]:
    rules = rules_of(variant)
    player = f"ready-{rules.build}"
    return [player, "ready-solver"] if prove and rules.solvable else [player]


def is_compiled(variant: str = "chess", *, prove: bool = False) -> bool:
    """Whether `warm_up` will only have to load the engine, which takes about a second."""
    return all((folder() / part).exists() for part in _parts(variant, prove))


def warm_up(variant: str = "chess", *, prove: bool = False) -> None:
    """Compile the engine, or load it from the cache. Any thread may call this, any time.

    It gets ready for requests with this `variant` and `prove`, and for all the variants that
    share its build.
    """
    for part in _parts(variant, prove):
        if part not in _loaded:  # one that is ready does not wait for another to compile
            with _lock:
                _load(part)


def _load(part: str) -> None:
    if part not in _loaded:
        ready, name = folder() / part, _PARTS[part]
        with nullcontext() if ready.exists() else _compiling_the_rest(name):
            module = importlib.import_module(name)
            module.compile_search()
        module.compile_the_rest()
        ready.touch()
        _loaded.add(part)


@contextmanager
def _compiling_the_rest(module: str) -> Iterator[None]:
    """In another process, since Numba uses one core. If that fails, this one does it afterwards."""
    code = f"import {module} as part; part.compile_the_rest()"
    paths = os.pathsep.join(filter(None, [str(_CORE.parents[1]), os.environ.get("PYTHONPATH")]))
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [sys.executable, "-P", "-c", code],
        env=os.environ | {"PYTHONPATH": paths},
        stdin=quiet,
        stdout=quiet,
        stderr=quiet,
    ) as child:
        try:
            yield
        except BaseException:
            child.kill()
            raise
