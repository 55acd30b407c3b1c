"""Sends all that one turn of the event loop has written, together, at the end of that turn.

A reply and its events then make one packet. And a busy server, which does a run of moves and then
a run of system calls, spends much less on both than if it went back and forth between them.
"""

import asyncio
from collections import deque
from collections.abc import Callable

STARTS_AT_ONCE = 100


class Outbox:
    def __init__(self) -> None:
        self._senders: list[Callable[[], None]] = []
        self._starts: deque[Callable[[], None]] = deque()

    def collect(self, send: Callable[[], None]) -> None:
        if not self._senders:
            asyncio.get_running_loop().call_soon(self._send_all)
        self._senders.append(send)

    def _send_all(self) -> None:
        senders, self._senders = self._senders, []
        for send in senders:
            send()

    def stagger(self, start: Callable[[], None]) -> None:
        """For a greeting or a farewell: thousands may connect or be lost at one moment."""
        if not self._starts:
            asyncio.get_running_loop().call_soon(self._start_some)
        self._starts.append(start)

    def _start_some(self) -> None:
        for _ in range(min(STARTS_AT_ONCE, len(self._starts))):
            self._starts.popleft()()
        if self._starts:
            asyncio.get_running_loop().call_soon(self._start_some)
