"""Tasks that run in the background, for as long as their owner does."""

import asyncio
from collections.abc import Coroutine
from typing import Any


class TaskSet(set[asyncio.Task[Any]]):
    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        self.add(task := asyncio.create_task(work))
        task.add_done_callback(self.discard)
        return task

    async def cancel(self) -> None:
        for task in self:
            task.cancel()
        await asyncio.gather(*self, return_exceptions=True)
