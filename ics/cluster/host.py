"""The worker's end: it keeps a service for each server or arena that employs the worker."""

import asyncio
import logging
import pickle
import threading
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from ics.cluster.network import Unreachable
from ics.errors import UserError

log = logging.getLogger(__name__)

HANDLER = "chess_ics"
HEARTBEAT_SECONDS = 1
LEASE_SECONDS = 60


class Service(Protocol):
    async def prepare(self) -> None:
        """Returns once it can take work. A UserError says why it never will."""

    async def close(self) -> None: ...


@dataclass(slots=True)
class Lease:
    """A service, kept for as long as its employer's heartbeats come."""

    service: Service
    expiry: asyncio.TimerHandle
    calls: set[asyncio.Task[Any]] = field(default_factory=set)


def install(dask_worker: Any) -> None:
    """Dask fills in the argument, by its name."""
    if HANDLER not in dask_worker.handlers:
        dask_worker.handlers[HANDLER] = Host().handle


class Host:
    def __init__(self) -> None:
        self._leases: dict[str, Lease] = {}
        # Dask's own loop pauses for its housekeeping, and on Windows cannot start a process.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name=HANDLER, daemon=True).start()

    async def handle(self, order: bytes) -> bytes:
        """Calls one of the methods below. The reply is its result, or the exception to raise."""
        reply = asyncio.run_coroutine_threadsafe(self._carry_out(order), self._loop)
        return pickle.dumps(await asyncio.wrap_future(reply))

    async def _carry_out(self, order: bytes) -> object:
        try:
            method, arguments = pickle.loads(order)
            return await method(self, *arguments)
        except Unreachable as error:
            return error
        except UserError as error:
            return UserError(str(error))
        except Exception as error:
            log.exception("chess-ics failed")
            return UserError(f"{type(error).__name__}: {error}")

    async def open(self, employer: str, make: Callable[[int], Service], threads: int) -> None:
        await self.close(employer)  # if it had given us up for lost, its work has gone elsewhere
        self._leases[employer] = Lease(make(threads), self._expire_later(employer))

    async def beat(self, employer: str) -> None:
        """Answers late, so that a call is always open, and breaks the moment that we die."""
        lease = self._lease(employer)
        lease.expiry.cancel()
        lease.expiry = self._expire_later(employer)
        await asyncio.sleep(HEARTBEAT_SECONDS)

    async def serve(self, employer: str, call: Callable[[Any], Awaitable[object]]) -> object:
        lease = self._lease(employer)
        task = asyncio.ensure_future(call(lease.service))
        lease.calls.add(task)
        task.add_done_callback(lease.calls.discard)
        await asyncio.wait([task])
        if task.cancelled():
            raise Unreachable("it has dropped our work")
        return task.result()

    async def close(self, employer: str) -> None:
        if lease := self._leases.pop(employer, None):
            lease.expiry.cancel()
            for call in lease.calls:
                call.cancel()
            await asyncio.gather(*lease.calls, return_exceptions=True)
            await lease.service.close()

    def _lease(self, employer: str) -> Lease:
        if employer not in self._leases:
            raise Unreachable("it has dropped our work")
        return self._leases[employer]

    def _expire_later(self, employer: str) -> asyncio.TimerHandle:
        return self._loop.call_later(
            LEASE_SECONDS, lambda: self._loop.create_task(self.close(employer))
        )
