import contextlib
import random

import pytest

from ics.store import movelog, writer
from ics.store.archive import Archive
from tests.store.postgres import on_both


class Rehearsal:
    """A database whose writes are undone, so that recovery can be tried under a live server."""

    def __init__(self, database):
        self._database = database

    @contextlib.asynccontextmanager
    async def write(self):
        async with self._database.write() as connection, connection.begin_nested() as undone:
            yield connection
            await undone.rollback()


@on_both
@pytest.mark.parametrize("seed", range(2))
async def test_a_crash_after_any_commit_recovers_each_game_as_it_stood(server, monkeypatch, seed):
    monkeypatch.setattr(movelog, "KEPT_GROUPS", 6)
    monkeypatch.setattr(movelog, "REWRITES_IN_A_GROUP", 1)
    monkeypatch.setattr(writer, "TRIM_EVERY", 4)
    await server.start_game("Ann", "Bob", "unrated")
    await server.start_game("Cyd", "Dee", "fen r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K2R b KQkq - 0 9")
    rng, hall = random.Random(seed), server.hall
    games = list(hall.games.live.values())
    for step in range(90):
        server.clock.ms += rng.randrange(900)
        game, luck = rng.choice(games), rng.random()
        if luck < 0.08 and game.record.plies:
            game.take_back(1)
            hall.games.changed(game)
        elif luck < 0.14:
            hall.requests.give_time(game, rng.choice(list(game.players.values())), 15)
        else:
            hall.games.move(game, rng.choice(list(game.position.board.legal_moves)))
        if rng.random() < 0.6 or step % 6 == 0:
            await server.settle()
        if step % 6 == 0:
            recovered = await Archive(Rehearsal(server.store.database)).recover(0)
            assert [(r.plies, r.clocks) for r in recovered] == [
                (game.record.plies, game.record.clocks) for game in games
            ]
    ((pages, last),) = await server.sql("SELECT count(*), max(page) FROM move_log")
    assert pages < 15 < last
