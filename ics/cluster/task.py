"""A task as a worker runs it. Dask cannot end one that has begun, so each has a flag to stop it."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from typing import Any

import engine
import ics
from ics.errors import UserError, WorkLost

VERSIONS = f"chess-ics {ics.__version__} with engine {engine.VERSION}"
_flags: dict[str, threading.Event] = {}


def carry_out(key: str, versions: str, work: Callable[..., Any]) -> object:
    """A plain function is handed the flag, and a coroutine function is cancelled by it."""
    if versions != VERSIONS:
        return UserError(f"it has {VERSIONS}, and this machine has {versions}")
    flag = _flags[key] = threading.Event()
    try:
        is_async = inspect.iscoroutinefunction(work)
        return asyncio.run(_until(flag, work())) if is_async else work(flag)
    except (UserError, WorkLost) as error:  # if raised, Dask would log the task's arguments
        return error if isinstance(error, WorkLost) else UserError(str(error))
    finally:
        del _flags[key]


def stop(key: str) -> None:
    _flags.get(key, threading.Event()).set()


async def _until(flag: threading.Event, work: Awaitable[object]) -> object:
    task = asyncio.ensure_future(work)
    while not (flag.is_set() or task.done()):
        await asyncio.wait([task], timeout=0.1)
    return task.result() if task.done() else None  # asyncio.run cancels what is left
