"""Where jobs run. Here: each in a process of its own, so that none can hold up the server."""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

from ics.errors import UserError, WorkLost
from ics.runtime.interrupts import on_interrupt

Work = Callable[[], Coroutine[Any, Any, Any]]


class Runner(Protocol):
    @property
    def slots(self) -> int:
        """How many engines may play at once. It is 0 until the confinement has passed its test."""

    @property
    def fault(self) -> str | None:
        """Why there is no slot, if that is known."""

    def start(self) -> None: ...

    def ask_for_more(self) -> None:
        """Engines are waiting for a slot."""

    async def run(self, name: str, work: Work) -> Any:
        """Raises WorkLost, or the job's UserError. If this is cancelled, so is the job."""

    async def close(self) -> None: ...


class LocalRunner:
    def __init__(self, slots: int, self_test: Work) -> None:
        self.slots, self._slots, self._self_test = 0, slots, self_test
        self.fault: str | None = None
        self._threads = ThreadPoolExecutor(2 * slots + 4, thread_name_prefix="hosting")

    def start(self) -> None:
        self._testing = asyncio.create_task(self._test())

    def ask_for_more(self) -> None:
        """This machine has what it has."""

    async def run(self, name: str, work: Work) -> Any:
        loop, stop = asyncio.get_running_loop(), os.pipe()
        try:
            result = await loop.run_in_executor(self._threads, _run_child, work, stop[0])
        finally:
            os.close(stop[1])
        if isinstance(result, Exception):
            raise result
        return result

    async def close(self) -> None:
        self._testing.cancel()
        await asyncio.wait([self._testing])
        await asyncio.to_thread(self._threads.shutdown)

    async def _test(self) -> None:
        try:
            if sys.platform != "linux":
                raise UserError("confinement needs Linux")
            await self.run("prepare", self._self_test)
            self.slots = self._slots
        except (UserError, WorkLost) as error:
            self.fault = str(error)


def _run_child(work: Work, stop: int) -> object:
    """It ends when the other end of `stop` is closed, as it is if the server is killed."""
    command = [sys.executable, "-P", "-m", "ics.hosting.runner", str(stop)]
    try:
        done = subprocess.run(
            command,
            input=pickle.dumps(work),
            capture_output=True,
            pass_fds=[stop],
            start_new_session=True,  # or Ctrl-C would end its game before the server does
        )
    except OSError as error:
        return WorkLost(f"cannot start a process: {error.strerror}")
    finally:
        os.close(stop)
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return WorkLost(f"its process ended with status {done.returncode}. {last_words}".strip())
    return pickle.loads(done.stdout)


async def _as_the_child(work: Work, stop: int) -> object:
    job, loop = asyncio.create_task(work()), asyncio.get_running_loop()

    def cancel(_: object = None) -> None:
        if loop.remove_reader(stop):
            job.cancel()

    loop.add_reader(stop, cancel)
    try:
        with on_interrupt(cancel):
            return await job
    except UserError as error:
        return UserError(str(error))
    except (WorkLost, asyncio.CancelledError) as error:
        return WorkLost(str(error) or "it was told to stop")


if __name__ == "__main__":
    answer = asyncio.run(_as_the_child(pickle.load(sys.stdin.buffer), int(sys.argv[1])))
    pickle.dump(answer, sys.stdout.buffer)
