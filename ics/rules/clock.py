"""The chess clock, in milliseconds, and the lag that a player may be forgiven."""

import chess


class GameClock:
    """Both sides' time. It may stand still for a turn, as the server's does for the first moves."""

    __slots__ = ("banked", "increments", "running", "turn", "turn_began")

    def __init__(self, banked: dict[chess.Color, int], increments: dict[chess.Color, int]) -> None:
        self.increments = increments
        self.banked = banked
        """What each side had when the present turn began."""
        self.turn = chess.WHITE
        self.turn_began = 0
        self.running = False

    def begin_turn(self, turn: chess.Color, now: int, *, running: bool) -> None:
        self.turn, self.turn_began, self.running = turn, now, running

    def remaining(self, color: chess.Color, now: int) -> int:
        if self.running and color == self.turn:
            return max(0, self.banked[color] - (now - self.turn_began))
        return self.banked[color]

    def charge(self, spent: int, margin: int = 0) -> bool:
        """Ends a turn that took `spent`, unless the flag fell. It falls `margin` after zero."""
        if self.running:
            left = self.banked[self.turn] - spent
            if left + margin <= 0:
                return False
            self.banked[self.turn] = max(left, 0) + self.increments[self.turn]
        return True

    def stop(self, now: int) -> None:
        self.banked[self.turn] = self.remaining(self.turn, now)
        self.running = False


class LagQuota:
    """Bounds what a timeseal client can gain by lying: lag is paid from a slowly refilled quota."""

    __slots__ = ("_refill", "_reserve", "available")

    def __init__(self, refill: int, reserve: int) -> None:
        self._refill, self._reserve = refill, reserve
        self.available = reserve

    def forgive(self, measured: int, claimed: int) -> int:
        """How much of the `measured` time was lag, if the client says that it thought `claimed`."""
        lag = max(0, min(measured - claimed, measured, self.available))
        self.available = min(self._reserve, self.available - lag + self._refill)
        return lag
