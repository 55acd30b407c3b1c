"""What the parts of all running tournaments share: their turns, and their claims on players."""

import logging
from collections import defaultdict
from itertools import islice
from typing import Protocol

from ics.core.hall import Hall

log = logging.getLogger(__name__)

STEPS_AT_ONCE = 8  # the others follow after any moves that are waiting


class Part(Protocol):
    def step(self) -> None:
        """Does all that is due, and sets an alarm for the next thing that will be."""


class Agenda:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._due: dict[Part, None] = {}
        self._planned = False
        self._calls: defaultdict[str, set[Part]] = defaultdict(set)

    def __bool__(self) -> bool:
        return bool(self._due)

    def wake(self, part: Part) -> None:
        self._due[part] = None
        if not self._planned:
            self._planned = True
            self._hall.call_soon(self._work)

    def _work(self) -> None:
        for part in list(islice(self._due, STEPS_AT_ONCE)):
            del self._due[part]
            try:
                if not self._hall.games.closed:
                    part.step()
            except Exception:  # which must not stop the other tournaments
                log.exception("a tournament has failed to go on")
        self._planned = bool(self._due)
        if self._planned:
            self._hall.call_soon(self._work)

    def call(self, name: str, part: Part, wanted: bool) -> None:
        """Keeps a player from beginning any other game, or lets them again."""
        (self._calls[name].add if wanted else self._calls[name].discard)(part)
        if not self._calls[name]:
            del self._calls[name]
        self.mark(name)

    def mark(self, name: str) -> None:
        if player := self._hall.presence.seated(name):
            player.called = name in self._calls and not player.house

    def is_called(self, name: str, besides: Part) -> bool:
        return any(part is not besides for part in self._calls.get(name, ()))
