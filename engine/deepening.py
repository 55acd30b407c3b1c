"""Iterative deepening: one search, from its first ply to its answer."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from engine.core.memory import Table
from engine.levels import FULL_STRENGTH
from engine.notation import write_move
from engine.request import Answer, Request
from engine.searcher import MAX_DEPTH, Searcher, Variation
from engine.timing import SearchTimer, difficulty
from engine.variants import rules_of

_USUALLY_THOROUGH, _MOST_THOROUGH = 3, 7  # plies: mate in two, mate in four
_FORCED = 0.05  # the share of the usual time that an only move gets, for the sake of its score
_WON = 0.2  # the share that goes to shortening a forced win in losing chess


@dataclass
class Deepening:
    """The first searcher decides. The others help by filling the table (lazy SMP)."""

    request: Request
    searchers: Sequence[Searcher]
    table: Table
    timer: SearchTimer

    def run(
        self, stop: threading.Event | None, on_progress: Callable[[Answer], None] | None
    ) -> Answer:
        leader = self.searchers[0]
        choices = len(leader.legal_moves())
        wanted = min(self.request.lines, choices)
        deepest = MAX_DEPTH if self.request.depth is None else self.request.depth
        lines: list[Variation] = []
        bests: list[Variation] = []  # one for each depth
        leader.look_for_combinations(self._is_study())
        with self.timer.watching(stop, self.table.halt), self._helpers():
            for depth in range(1, min(max(deepest, 1), MAX_DEPTH) + 1):
                if not leader.deepen(depth, wanted, thorough=depth <= self._thorough_plies()):
                    lines = _updated(lines, leader.line())[:wanted]
                    break
                lines = sorted(map(leader.line, range(wanted)), key=lambda line: -line.score)
                bests.append(lines[0])
                if on_progress:
                    on_progress(self._answer(lines, depth))
                if self._is_settled(bests, choices):
                    break
        return self._answer(lines, len(bests))

    def _is_study(self) -> bool:
        """Whether it is given a position and time, as by someone who suspects a combination."""
        request = self.request
        budgeted = request.clock or request.depth or request.nodes
        losing = rules_of(request.variant).losing
        return request.level == FULL_STRENGTH and not (losing or budgeted)

    def _thorough_plies(self) -> int:
        """How deep to look without pruning, so that no quiet sacrifice hides a short mate."""
        if self.request.mate is not None:
            return min(2 * self.request.mate - 1, _MOST_THOROUGH)
        return _USUALLY_THOROUGH if self.request.level == FULL_STRENGTH else 0

    def _is_settled(self, bests: list[Variation], choices: int) -> bool:
        best, depth, sought = bests[-1], len(bests), self.request.mate
        exhaustive = not rules_of(self.request.variant).losing  # there a depth is not in plies
        if sought is not None and exhaustive and 2 * sought - 1 <= min(depth, _MOST_THOROUGH):
            return True  # if there were such a mate, it would have been found
        if best.mate is not None:
            if sought is not None and 0 < best.mate <= sought:
                return True
            if self.request.clock and depth >= 2 * abs(best.mate) + 8:
                return self.timer.is_enough(0)  # a shorter mate would have shown by now
            if not exhaustive and best.mate > 0:
                return self.timer.is_enough(_WON)
        if choices == 1:
            return self.timer.is_enough(_FORCED)
        recent = [line.moves[0] for line in bests[-6:]]
        effort = best.nodes / self.searchers[0].nodes
        drop = bests[max(depth - 3, 0)].score - best.score
        needed = difficulty(effort, recent.count(best.moves[0]) - 1, drop)
        return self.timer.is_enough(needed * self.searchers[0].margins.pace / 100)

    def _answer(self, lines: list[Variation], depth: int) -> Answer:
        nodes, seconds = sum(searcher.nodes for searcher in self.searchers), self.timer.elapsed
        answers = []
        for line in lines:
            pv = tuple(write_move(move, self.request.chess960) for move in line.moves)
            answers.append(Answer(pv[0], line.score, line.mate, depth, nodes, pv, seconds))
        return replace(answers[0], alternatives=tuple(answers[1:]))

    @contextmanager
    def _helpers(self) -> Iterator[None]:
        def help_out(number: int) -> None:
            # Every other helper runs a ply ahead, so that they do not all do the same work.
            for depth in range(1 + number % 2, MAX_DEPTH):
                if not self.searchers[number].deepen(depth):
                    break

        numbers = range(1, len(self.searchers))
        threads = [threading.Thread(target=help_out, args=[n], daemon=True) for n in numbers]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self.table.halt()
            for thread in threads:
                thread.join()


def _updated(lines: list[Variation], best: Variation) -> list[Variation]:
    """The last whole iteration's lines, led by the best move of one that was cut short."""
    return [best, *(line for line in lines if line.moves[0] != best.moves[0])]
