"""For what another process brings about, where there is no event to wait on."""

import asyncio

PATIENCE = 120  # seconds; on a loaded machine a process is slow to start


async def until(condition, pause=0.01):
    """Returns the condition's value, once that is true."""
    async with asyncio.timeout(PATIENCE):
        while not (value := condition()):
            await asyncio.sleep(pause)
    return value
