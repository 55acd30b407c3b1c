"""What the tests of the course share: the command line, and games put straight into the store."""

import asyncio
import contextlib
import io
import json
import random
from dataclasses import replace
from datetime import UTC, datetime

import chess

from ics.cli.main import main
from ics.core.record import GameRecord, Ply, Side
from ics.core.terms import POOL_TERMS, Terms
from ics.rules.outcome import Ending, Outcome

OUTCOMES = {
    "+": Outcome(Ending.RESIGNATION, chess.BLACK),
    "-": Outcome(Ending.RESIGNATION, chess.WHITE),
    "=": Outcome(Ending.AGREED_DRAW),
    "a": Outcome(Ending.AGREED_ABORT),
}
GAMES_PER_OPPONENT = 5
FIRST_ID = 1001  # clear of the games that the test's server plays itself


class School:
    def __init__(self, server):
        self.server, self.next_id = server, FIRST_ID
        self.configure("")

    def configure(self, toml):
        self.options = self.server.shell_options(toml)

    async def run(self, *words):
        """The exit status and the output of a subcommand. Its other words are kept in `said`."""
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            status = await asyncio.to_thread(main, [*words, *self.options])
        self.said = err.getvalue()
        return status, out.getvalue()

    async def rows(self, *words):
        """What a subcommand reports, by course id."""
        status, out = await self.run(*words, "--format", "json")
        assert status == 0, self.said
        return {row["id"]: row for row in json.loads(out)}

    def file(self, text):
        path = self.server.folder.parent / "class.csv"
        path.write_text(text, encoding="utf-8")
        return str(path)

    async def enrol(self, text, *flags):
        return await self.rows("roster", "import", self.file(text), *flags)

    async def login(self, name, password):
        return await self.server._enter(await self.server.connect(), [name, password], ())

    async def games(
        self, name, opponent, results, *, engine="Mine 1", pool=False, plies=20, seed=None, **terms
    ):
        """Stores a game, a minute apart, for each of `name`'s results. Returns their ids.

        Each has other moves, unless they are given a `seed`.
        """
        server, first = self.server, self.next_id
        logins = [await server.store.accounts.login(each) for each in (name, opponent)]
        accounts = [await server.store.accounts.find(login.id) for login in logins]
        terms = replace(POOL_TERMS if pool else Terms(rated=True), **terms)
        for result in results:
            server.clock.ms += 60_000
            color = self.next_id % 2 == 1
            seats = dict(zip((color, not color), accounts, strict=True))
            sides = {c: Side(each.name, each.id, engine="Theirs") for c, each in seats.items()}
            sides[color].engine = engine
            clocks = dict.fromkeys(chess.COLORS, 0)
            record = GameRecord(self.next_id, terms, sides, server.clock.wall() - 30, clocks)
            record.plies = random_plies(terms, plies, random.Random(seed or self.next_id))
            outcome = OUTCOMES[result if color else {"+": "-", "-": "+"}.get(result, result)]
            server.hall.ledger.revise(record)
            server.hall.results.settle(record, outcome, seats, lambda: None)
            self.next_id += 1
        await server.running.writer.flush()
        return list(range(first, self.next_id))

    async def pool_games(self, name, results):
        """Against newcomers of its own, so that only the results decide the rating."""
        for start in range(0, len(results), GAMES_PER_OPPONENT):
            partner = "Foe" + "".join(chr(ord("a") + int(digit)) for digit in str(self.next_id))
            await self.server.register(partner)
            await self.games(name, partner, results[start:][:GAMES_PER_OPPONENT], pool=True)


def random_plies(terms, count, rng):
    board = terms.variant.board(terms.fen)
    while len(board.move_stack) < count:
        if moves := list(board.legal_moves):
            board.push(rng.choice(moves))
        else:
            board.pop()
    return [Ply(move, 0, 0) for move in board.move_stack]


def spelt(moment):
    return datetime.fromtimestamp(moment, UTC).isoformat()
