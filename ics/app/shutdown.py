"""The countdown to a shutdown."""

from collections.abc import Callable

from ics.core.events import Notice
from ics.core.hall import Hall
from ics.core.timers import Timer

REMINDERS = (1800, 600, 300, 120, 60, 30, 10, 0)  # seconds before the end


class Countdown:
    def __init__(self, hall: Hall, then: Callable[[], None]) -> None:
        self._hall, self._then = hall, then
        self._timer: Timer | None = None
        self.ends_at: int | None = None

    def begin(self, seconds: int) -> None:
        if self._timer:
            self._timer.cancel()
        self.ends_at = self._hall.now() + 1000 * seconds
        if seconds == 0:
            self._then()
            return
        self._tell_all(
            f"The server shuts down in {seconds} seconds. "
            "Games between registered players will resume when it is back."
        )
        left = next(reminder for reminder in REMINDERS if reminder < seconds)
        self._timer = self._hall.call_later((seconds - left) * 1000, lambda: self.begin(left))

    def cancel(self) -> bool:
        if self._timer is None:
            return False
        self._timer.cancel()
        self._timer = self.ends_at = None
        self._tell_all("The shutdown is cancelled.")
        return True

    def _tell_all(self, text: str) -> None:
        self._hall.broadcast(self._hall.presence, Notice(text, urgent=True))
