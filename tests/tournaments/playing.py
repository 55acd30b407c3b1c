"""Plays tournaments out, on a test server or with no server at all."""

import contextlib
import sqlite3

import pytest

from ics.rules.outcome import Ending, Outcome
from ics.store.database import DATABASE_FILE
from ics.tournaments.match import Result
from ics.tournaments.regulations import Regulations
from ics.tournaments.storage import Tournaments
from ics.tournaments.systems import system_of
from ics.tournaments.tournament import Stage, Tournament
from tests.harness import TestServer

PAUSE, ABSENT, BUSY = 5, 300, 1800
FINISHED = "SELECT count(*) FROM games WHERE status = 'finished'"


def draft(system, entrants, **rules):
    return Tournament(1, Regulations(system=system, **rules), list(entrants), 0, Stage.RUNNING)


async def play_round(event, white_score):
    """False if there is no other round."""
    system = system_of(event)
    if len(event.rounds) == system.round_count(event):
        return False
    if seats := await system.pair(event, dict.fromkeys(event.entrants, 0)):
        event.add_round(seats)
        for match in event.rounds[-1].matches:
            while not match.over:
                white = match.next_white or match.first
                black = match.opponent_of(white)
                event.add(Result(0, white, black, white_score(white, black)))
    return bool(seats)


async def play_out(event, white_score):
    while await play_round(event, white_score):
        pass
    return event


async def standings(event):
    return await system_of(event).standings(event)


async def winners(event):
    return system_of(event).winners(event, await standings(event))


async def stored(server, number=1):
    """As the database has it."""
    return await Tournaments(server.store.database).get(number)


async def wait(server, seconds=0):
    """Like `advance`, and the director's own writes are committed too."""

    async def settle():
        for _ in range(2):
            await server.settle()
            await server.running.services.director.flush()

    await settle()
    for _ in server.clock.ticks(seconds):
        await settle()


def pairs(server):
    return sorted(f"{g.record.white.name}-{g.record.black.name}" for g in live(server))


def live(server):
    return list(server.hall.games.live.values())


async def finish(server, loser=None):
    """Ends each live game: in a draw, or as a loss for the player that `loser` picks."""
    for game in live(server):
        name = loser and loser(game.record.white.name, game.record.black.name)
        lost = Outcome(Ending.RESIGNATION, game.record.color_of(name))
        server.hall.games.end(game, lost if name else Outcome(Ending.AGREED_DRAW))
    await wait(server)


async def play_on(server, loser=None):
    for _ in range(200):
        if 1 not in server.running.services.director.runs:
            return await stored(server)
        await wait(server, 25)
        await finish(server, loser)
    pytest.fail("the tournament does not end")


async def start(server, words, present=(), absent=()):
    clients = [await server.login(name) for name in present]
    for name in absent:
        await server.register(name)
    boss = await server.login("Boss", admin=True)
    boss.answer = await boss.ask(f"starttournament {words} {' '.join([*present, *absent])}")
    assert "Tournament 1: " in boss.answer
    await wait(server)
    return boss, *clients


@contextlib.contextmanager
def copying_each_commit(server, folder):
    """Gives the list of data folders, each as a crash would have left it."""
    database, copies = server.store.database, []
    write, write_results = database.write, database.write_results

    @contextlib.asynccontextmanager
    async def write_and_copy(**options):
        async with write(**options) as connection:
            yield connection
        copy_it()

    async def write_results_and_copy(work):
        await write_results(work)
        copy_it()

    def copy_it():
        (copy_folder := folder / str(len(copies))).mkdir()
        with (
            contextlib.closing(sqlite3.connect(database.path)) as source,
            contextlib.closing(sqlite3.connect(copy_folder / DATABASE_FILE)) as copy,
        ):
            source.backup(copy)
        copies.append((copy_folder, server.clock.ms))

    database.write, database.write_results = write_and_copy, write_results_and_copy
    yield copies
    database.write, database.write_results = write, write_results


async def each_revived(copies, present):
    for folder, ms in copies:
        revived = TestServer(folder)
        revived.clock.ms = ms
        try:
            await revived.start()
            for name in present:
                await revived.login(name)
            yield revived
        finally:
            await revived.close()
