"""Where the points of one version of an engine went, over its latest games."""

from collections.abc import Container, Hashable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from ics.review.faults import CAUSES, Cause
from ics.rules.position import GamePosition
from ics.rules.variants import Variant
from ics.runtime.workload import paced
from ics.store.reviews import Fault, OwnGame

GUIDE = "docs/authors/write-an-engine.md"
FREQUENT = 0.1  # of the games


class Example(NamedTuple):
    game_id: int
    variant: Variant
    fault: Fault

    @property
    def move(self) -> str:
        """Such as "12... Qxb2", or "12... no move"."""
        _, turn, *_, number = self.fault.fen.split()
        return f"{number}{'.' if turn == 'w' else '...'} {self.fault.played or 'no move'}"

    def arrows(self) -> list[str]:
        """In UCI: a good move, and then any that was played."""
        board, sans = self.variant.board(self.fault.fen), (self.fault.good[0], self.fault.played)
        return [board.parse_san(san).uci() for san in sans if san]

    def epd(self) -> str:
        fault, variant = self.fault, self.variant
        operations = [f"bm {' '.join(fault.good)}"]
        if fault.played and fault.played not in fault.good:
            operations.append(f"am {fault.played}")
        operations.append(f'id "game {self.game_id} ply {fault.ply + 1}: {fault.cause}"')
        if not variant.usual:
            operations.append(f'variant "{variant.name}"')
        return f"{' '.join(fault.fen.split()[:-2])} {'; '.join(operations)};"


@dataclass
class Item:
    cause: Cause
    points: float = 0
    times: int = 0
    games: set[int] = field(default_factory=set)
    examples: list[Example] = field(default_factory=list)


class Report(NamedTuple):
    engine: str | None
    games: int
    """Those that have been reviewed."""
    waiting: int
    score: float
    accuracy: float | None
    items: list[Item]
    """The costliest first, but for frequent crashes, which hide what else could be won."""


async def report_on(
    engine: str | None, games: Sequence[OwnGame], in_play: Container[Hashable]
) -> Report:
    """What a game lost is shared among its faults, by the winning chances that each gave away."""
    items = {name: Item(cause) for name, cause in CAUSES.items()}
    reviewed = [game for game in games if game.faults is not None]
    async for game in paced(reviewed):
        faults, lost = game.faults or [], 1 - game.score
        if lost and not any(fault.cost for fault in faults):
            faults = [*faults, Fault(game.color, "outplayed", 0, 1)]
        in_all = sum(fault.cost for fault in faults) or 1
        for fault in faults:
            item = items[fault.cause]
            item.points += lost * fault.cost / in_all
            item.times += 1
            item.games.add(game.id)
            if fault.fen and GamePosition(game.variant, fault.fen).diagram.key not in in_play:
                item.examples.append(Example(game.id, game.variant, fault))
    for item in items.values():
        item.examples.sort(key=lambda example: -example.fault.cost)
    accuracies = [game.accuracy for game in reviewed if game.accuracy is not None]
    in_order = sorted(items.values(), key=lambda item: -item.points)
    if len(items["failure"].games) > FREQUENT * len(reviewed):
        in_order.sort(key=lambda item: item is not items["failure"])
    return Report(
        engine,
        len(reviewed),
        len(games) - len(reviewed),
        sum(game.score for game in reviewed),
        fmean(accuracies) if accuracies else None,
        [item for item in in_order if item.times],
    )
