"""Hands Ctrl-C, and a request to terminate, to the running event loop."""

import asyncio
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_interrupt(callback: Callable[[int], object]) -> Iterator[None]:
    """The callback gets the signal. Unlike `loop.add_signal_handler`, this works on Windows too."""
    loop = asyncio.get_running_loop()
    before = {
        number: signal.signal(number, lambda got, _: loop.call_soon_threadsafe(callback, got))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
