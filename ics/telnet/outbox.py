"""Sends all that one turn of the event loop has written, together, at the end of that turn.

A reply and its events then make one packet. And a busy server, which does a run of moves and then
a run of system calls, spends much less on both than if it went back and forth between them.
"""

import asyncio
from collections.abc import Callable


class Outbox:
    def __init__(self) -> None:
        self._senders: list[Callable[[], None]] = []

    def collect(self, send: Callable[[], None]) -> None:
        if not self._senders:
            asyncio.get_running_loop().call_soon(self._send_all)
        self._senders.append(send)

    def _send_all(self) -> None:
        senders, self._senders = self._senders, []
        for send in senders:
            send()
