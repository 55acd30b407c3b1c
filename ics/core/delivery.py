"""The events on their way to their receivers.

A change only queues its events. They go out once it is complete, in the next turn of the event loop
at the latest. An event for thousands, such as a shout on a full server, would hold up every game
while it was written. So it goes out a few hundred receivers at a time, between moves. Each receiver
still gets its events in order, since it is brought up to date before it is given anything newer.
"""

import logging
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from ics.core.events import Event, Notice, Topic
from ics.core.player import Receiver
from ics.errors import Busy

log = logging.getLogger(__name__)

AT_ONCE = 200  # deliveries in one turn of the event loop
CONGESTED = 20_000  # deliveries that wait

R = TypeVar("R", bound=Receiver)


@dataclass(slots=True)
class Broadcast:
    event: Event | Callable[[Any], Event]
    order: list[Any]
    waiting: set[Receiver]
    weight: int


class EventQueue:
    def __init__(self, call_soon: Callable[[Callable[[], None]], object]) -> None:
        self._call_soon = call_soon
        self._queue: deque[tuple[Receiver, Event] | Broadcast] = deque()
        self._broadcasts: deque[Broadcast] = deque()
        self._delivering = self._planned = False
        self.audience: defaultdict[Topic, set[Receiver]] = defaultdict(set)
        self._work = 0
        """The deliveries of broadcasts that have been made, each by its weight."""
        self.backlog = 0
        """The deliveries of broadcasts that are still to be made."""
        self.deferred = 0
        """All that have ever been left for later, so that whoever caused them can be charged."""

    @property
    def congested(self) -> bool:
        return self.backlog > CONGESTED

    def check_room(self) -> None:
        """Refuses a broadcast that a player could do without."""
        if self.congested:
            raise Busy("The server has too much to pass on just now. Try again shortly.")

    def send(self, receiver: Receiver, event: Event) -> None:
        self._queue.append((receiver, event))
        if not self._planned:
            self._plan()

    def notify(self, receiver: Receiver, text: str) -> None:
        self.send(receiver, Notice(text))

    def broadcast(
        self, receivers: Iterable[R], event: Event | Callable[[R], Event], weight: int = 1
    ) -> None:
        """`event` may be a function that chooses each one, as costly as `weight` deliveries."""
        audience = list(receivers)
        if len(audience) * weight > AT_ONCE:
            waiting: set[Receiver] = set(audience)
            self._queue.append(Broadcast(event, audience, waiting, weight))
            self.backlog += len(waiting)
            self.deferred += len(waiting)
        elif callable(event):
            self._queue.extend([(receiver, event(receiver)) for receiver in audience])
        else:
            self._queue.extend([(receiver, event) for receiver in audience])
        self._plan()

    def deliver(self) -> None:
        """Hands out the queued events now. Those that a receiver causes join the queue."""
        if self._delivering:
            return
        self._delivering, queue = True, self._queue
        try:
            while queue:
                item = queue.popleft()
                if isinstance(item, Broadcast):
                    self._broadcasts.append(item)
                    self._plan()
                    continue
                if self._broadcasts:
                    self.catch_up(item[0])
                _hand_over(*item)
        finally:
            self._delivering = False

    def catch_up(self, receiver: Receiver) -> None:
        """Gives a receiver the broadcasts that it has yet to get."""
        due = [each for each in self._broadcasts if receiver in each.waiting]
        self.backlog -= len(due)
        for each in due:
            each.waiting.remove(receiver)
            self._work += each.weight
        for each in due:
            _hand_over(receiver, each.event(receiver) if callable(each.event) else each.event)

    def _plan(self) -> None:
        if (self._queue or self._broadcasts) and not self._planned:
            self._planned = True
            self._call_soon(self._go_on)

    def _go_on(self) -> None:
        # More when it is far behind, since the moves that cause broadcasts are never refused.
        goal = self._work + AT_ONCE + self.backlog // 200
        while self._broadcasts and self._work < goal:
            if (oldest := self._broadcasts[0]).waiting:
                self.catch_up(oldest.order.pop())
            else:
                self._broadcasts.popleft()
        self.deliver()
        self._planned = False
        self._plan()


def _hand_over(receiver: Receiver, event: Event) -> None:
    try:
        receiver.receive(event)
    except Exception:
        log.exception("could not deliver %s", type(event).__name__)
