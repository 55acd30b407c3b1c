import compileall
import gc
import logging
import subprocess
import sys

import pytest
from hypothesis import settings

import engine
from ics.bots.thinker import Skill
from tests.harness import TestServer
from tests.store.postgres import new_database
from tests.web.clients import Web

# The same examples on every run, and no deadline for a loaded machine to miss.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A closed Dask client leaves a timer running. If it fires just as the loop ends, asyncio logs this
# in whichever later test collects the garbage, and an error in the log would fail that test.
DASKS_TIMER = "never retrieved\nfuture: <Future finished exception=TimeoutError('Timeout')>"
logging.getLogger("asyncio").addFilter(lambda record: DASKS_TIMER not in record.getMessage())


def pytest_configure(config):
    """Under PYTHONDONTWRITEBYTECODE, each process that a test starts would compile all anew."""
    if not hasattr(config, "workerinput"):
        for folder in ("ics", "engine", "migrations", "bench"):
            compileall.compile_dir(config.rootpath / folder, quiet=2)


def pytest_sessionstart(session):
    """Compiles the engine once, and not in each worker against a test's timeout."""
    if hasattr(session.config, "workerinput"):
        return
    missing = [
        (variant, prove)
        for variant, prove in (skill.value for skill in Skill)
        if not engine.is_compiled(variant, prove=prove)
    ]
    if missing:
        print("Compiling the engine, once...", flush=True)
        calls = "; ".join(
            f"engine.warm_up({variant!r}, prove={prove})" for variant, prove in missing
        )
        subprocess.run([sys.executable, "-c", f"import engine; {calls}"], check=True)


def pytest_collection_modifyitems(items):
    """The longest first, or one worker would still be at it when the others are done."""
    items.sort(key=lambda item: "holds_the_event_loop" not in item.name)


def pytest_collection_finish():
    """The modules and the tests last to the end, so the collector need not walk through them."""
    gc.collect()
    gc.freeze()


@pytest.fixture
async def database_url(request):
    """Empty, which is SQLite, unless the test is marked `on_both` or `on_postgres`."""
    if getattr(request, "param", "sqlite") == "sqlite":
        yield ""
    else:
        async with new_database() as url:
            yield url


@pytest.fixture
async def unstarted(tmp_path, database_url, caplog):
    """A server for a test to start with settings of its own. An error in its log fails the test."""
    server = TestServer(tmp_path / "data", database_url)
    server.errors_expected = False
    yield server
    await server.close()
    records = [*caplog.get_records("setup"), *caplog.get_records("call"), *caplog.records]
    errors = [record.getMessage() for record in records if record.levelno >= logging.ERROR]
    assert bool(errors) == server.errors_expected, errors


@pytest.fixture
async def server(unstarted):
    return await unstarted.start()


@pytest.fixture
async def house(unstarted):
    """A server whose house bots are logged in, with a scripted thinker for their engine."""
    return await unstarted.start(bots=True)


@pytest.fixture
async def stranger(unstarted):
    """Makes web clients, each with its own cookies."""
    made = []

    def make():
        made.append(Web(unstarted))
        return made[-1]

    yield make
    for client in made:
        await client.session.close()


@pytest.fixture
async def web(stranger):
    return stranger()
