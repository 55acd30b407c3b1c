"""Stand-ins for time and for the engine, so that tests are quick and repeatable."""

import asyncio
import heapq
import itertools
import random

from engine import Answer
from ics.bots.thinker import Skill
from ics.rules.variants import find_variant

CHRISTMAS = 1_798_175_400.0  # Fri Dec 25, 05:10 UTC 2026


class HandTimer:
    def __init__(self, callback):
        self.callback = callback

    def cancel(self):
        self.callback = None


class HandClock:
    """A time source that moves only when it is told to."""

    def __init__(self):
        self.ms = 0
        self._timers = []
        self._order = itertools.count()

    def now(self):
        return self.ms

    def wall(self):
        return CHRISTMAS + self.ms / 1000

    def call_later(self, delay, callback):
        timer = HandTimer(callback)
        heapq.heappush(self._timers, (self.ms + delay, next(self._order), timer))
        return timer

    def call_soon(self, callback):
        asyncio.get_running_loop().call_soon(callback)

    def ticks(self, seconds):
        """Moves on by `seconds`, pausing after each timer that rings."""
        end = self.ms + round(seconds * 1000)
        while self._timers and self._timers[0][0] <= end:
            due, _, timer = heapq.heappop(self._timers)
            if timer.callback:
                self.ms = max(self.ms, due)
                timer.callback()
                yield
        self.ms = end


class ScriptedThinker:
    """Answers at once: with the moves of `script` while they last, and then at random."""

    threads = 1

    def __init__(self):
        self.script = []
        self.score, self.proof = 0, None
        self.requests = []
        self.busy = 0
        self.compiled = asyncio.Event()
        self.compiled.set()
        self.slow_to_compile = set(Skill)
        self._rng = random.Random(1)

    def places(self, deep):
        return self.threads

    def has_compiled(self, skill):
        return skill not in self.slow_to_compile or self.compiled.is_set()

    async def prepare(self, skill):
        if skill in self.slow_to_compile:
            await self.compiled.wait()

    def start(self, request, done):
        def finish():
            self.busy -= 1
            done(answer)

        self.requests.append(request)
        answer = self.answer(request)
        self.busy += 1
        asyncio.get_running_loop().call_soon(finish)
        return lambda: None

    def answer(self, request):
        variant = find_variant(request.variant.replace("wildcastle", "wild/0"))
        board = variant.board_class(request.fen, chess960=request.chess960)
        for move in request.moves:
            board.push_uci(move)
        if self.script:
            move = board.parse_san(self.script.pop(0)).uci()
        else:
            move = self._rng.choice(list(board.legal_moves)).uci()
        return Answer(
            move, self.score, None, depth=1, nodes=1, pv=(move,), seconds=0.0, proof=self.proof
        )

    async def close(self):
        pass
