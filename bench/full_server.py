"""A server with 10,000 players online and games as long as the rules allow, for worst_case.py."""

import asyncio
import contextlib
import copy
import http.client
import itertools
import json
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import aiohttp
import big_database
import chess
from launch import database, handle, insert, shuffle, store_games

from engine import Answer, Request
from ics.bots.thinker import Skill
from ics.core.account import Account
from ics.core.events import Topic
from ics.core.offer import Seek
from ics.core.player import Player
from ics.core.pool import BAND
from ics.core.ratings import Rating
from ics.core.record import GameRecord, Side
from ics.core.terms import Origin, Terms
from ics.core.timers import Timer
from ics.rules.outcome import Ending, Outcome
from ics.rules.variants import Category
from ics.server import Server
from ics.store import rows
from ics.telnet.connection import Connection
from ics.telnet.outbox import Outbox
from ics.telnet.session import Session

PLAYERS, STUDENTS, ENTRANTS = 10_000, 1000, 64
ME, RIVAL = handle(0), handle(1)


class StillTime:
    """Only timers that are already due ring, so that nothing happens but what is being tried."""

    def __init__(self) -> None:
        self.call_soon, self.wall = asyncio.get_running_loop().call_soon, time.time
        self.waves: list[Callable[[], None]] = []

    def now(self) -> int:
        return 0

    def call_later(self, delay: int, callback: Callable[[], None]) -> Timer:
        if delay == 3000:
            self.waves.append(callback)
        return self.call_soon(callback if delay == 0 else lambda: None)


class FirstMoveThinker:
    """An engine that costs nothing. It fails where the first move of a game is not legal."""

    def places(self, deep: bool) -> int:
        return 1

    def has_compiled(self, skill: Skill) -> bool:
        return True

    async def prepare(self, skill: Skill) -> None:
        pass

    def start(self, request: Request, done: Callable[[Answer], None]) -> Callable[[], None]:
        white = (request.fen.split()[1] == "w") == (len(request.moves) % 2 == 0)
        move = "h2h3" if white else "h7h6"
        answer = Answer(move, 0, None, depth=1, nodes=1, pv=(move,), seconds=0)
        asyncio.get_running_loop().call_later(0.001, done, answer)
        return lambda: None

    async def close(self) -> None:
        pass


class Discarding(asyncio.Transport):
    def __init__(self) -> None:
        super().__init__({"peername": ("127.0.0.1", 0)})

    def write(self, data: Any) -> None:
        pass

    def is_closing(self) -> bool:
        return False

    def get_write_buffer_size(self) -> int:
        return 0

    def close(self) -> None:
        pass

    abort = close


def fill(folder: Path, games: int, match_games: int, record: GameRecord) -> int:
    """Adds to big_database.py's the longest lists, and returns the id of the longest game."""
    big_database.build(folder, PLAYERS, games)
    store_games(folder, ME, RIVAL, [record] * 201)
    longest, entrants = games + 201, [handle(number) for number in range(ENTRANTS)]
    played = shuffle(4, Terms(origin=Origin.TOURNAMENT, tournament=1))
    blank = rows.game_row(replace(played, outcome=Outcome(Ending.AGREED_DRAW), ended_at=1.0))
    pairs = itertools.product(itertools.combinations(entrants, 2), range(match_games))
    with database(folder) as connection, connection:
        results = [
            blank | {"id": -number, "white_name": white, "black_name": black}
            for number, ((white, black), _) in enumerate(pairs, 1)
        ]
        insert(connection, "games", results)
        connection.execute(
            "INSERT INTO tournaments (id, system, minutes, increment, rated, match_games, entrants,"
            " withdrawn, forfeits, started_at, ended_at)"
            " VALUES (1, 'round robin', 3, 2, 1, ?, ?, '[]', '[]', 0, 1)",
            [match_games, json.dumps(entrants)],
        )
        journal = [{"account_id": 1, "slot": slot, "game_id": longest} for slot in range(1, 100)]
        insert(connection, "journal", journal)
        text = "\N{CHERRY BLOSSOM}" * 400
        insert(connection, "audit", [{"admin": ME, "done_at": 0, "action": text}] * 1000)
        insert(connection, "news", [{"author": ME, "posted_at": 0, "text": text}] * 200)
        connection.executescript(f"""
            INSERT OR IGNORE INTO roster (account_id, course_id, name, email, team, enrolled)
                SELECT id, handle, handle, '', '', 1 FROM accounts WHERE id <= {STUDENTS};
            INSERT OR REPLACE INTO ratings
                (account_id, category, value, rd, volatility, wins, losses, draws, qualifying)
                SELECT id, '211', 1500, 50, 0.06, 10, 10, 0, 20 FROM accounts;
        """)
    return longest


class World:
    def __init__(self, server: Server, time: StillTime, record: GameRecord, playing: bool) -> None:
        self.server, self.time, self.playing = server, time, playing
        self.hall, self._outbox = server.services.hall, Outbox()
        with database(self.hall.settings.server.data or Path()) as connection:
            latest = "SELECT account_id, max(number) FROM history GROUP BY account_id"
            self._finished: dict[int, int] = dict(connection.execute(latest))
        server.writer.on_trouble = sys.exit
        self.record, self._position = record, record.replay()
        self.crowd = [self._connect(self._account(n))[1] for n in range(1, PLAYERS)]
        self.connection, self.me = self._connect(self._account(0))
        for number, player in enumerate(self.crowd[1:]):
            self.hall.pool.enter(player, stay=True)
            if playing and number % 2:
                self.hall.games.start(self.crowd[number], player, Terms(origin=Origin.POOL))
            elif not playing:
                self._listen_to_all(player)

    def _account(self, number: int) -> Account:
        ratings = {category: Rating(1000 + number % 1500) for category in Category}
        account = Account(handle(number), number + 1, admin=not number, ratings=ratings)
        account.games_finished = self._finished.get(number + 1, 0)
        return account

    def _connect(self, account: Account) -> tuple[Connection, Player]:
        services = self.server.services
        connection = Connection(services, self.server.listener.limiter, self._outbox, set())
        connection._transport, connection._greeted = Discarding(), True
        connection.ivars |= {"seekinfo", "seekremove", "startpos"}
        connection.session = session = Session(connection, account, [])
        self.hall.arrivals.make_ready(session.player)
        return connection, session.player

    def _listen_to_all(self, player: Player) -> None:
        hall = self.hall
        player.account.lists.channel |= set(map(str, range(20)))
        hall.chat.tune_in(player)
        hall.observers.follow(player, ME)
        for topic in Topic:
            hall.events.audience[topic].add(player)
        for _ in range(hall.settings.limits.seeks):  # not by `post`, which would tell 10,000 each
            seek = Seek(next(hall.seeks.numbers), player, Terms(5, 0), lowest=9999)
            hall.seeks.add(seek)

    async def restore(self) -> None:
        """Seats me at the end of the longest game, whatever the last request did."""
        hall = self.hall
        await self._stop_reviews()
        if self.me.receiver is None:
            self.connection, self.me = self._connect(self.me.account)
        me, rival = self.me, self.crowd[0]
        if rival.receiver is None:
            self.crowd[0] = rival = self._connect(rival.account)[1]
        hall.pool.paused, me.account.preferences.open = False, 1
        me.account.aliases.clear()
        hall.seeks.remove(me.seeks)
        table = me.game if self.playing else me.examining
        if table is None or table.position.plies < self.record.length - 200:
            for game in {*me.games, *rival.games}:
                hall.games.end(game, Outcome(Ending.AGREED_ABORT))
            await self.quiet()
            sides = {
                c: Side(p.name, p.account.id)
                for c, p in zip(chess.COLORS, (me, rival), strict=True)
            }
            record = replace(self.record.copy(), id=hall.games.reserve_id(), sides=sides)
            position = copy.copy(self._position)
            position.moves, position._checkpoints = position.moves[:], position._checkpoints[:]
            position.take_back(0)
            if self.playing:
                hall.ledger.revise(record)
                hall.adjournments.add(record, position)
                hall.games.resume(record, me, rival)
            else:
                examination = hall.examinations.start(me, record)
                examination.position = position
                examination.observers.update(self.crowd)
                for player in self.crowd:
                    player.observing.append(examination)
        await self.quiet()

    async def _stop_reviews(self) -> None:
        """They are tried by themselves, and would otherwise go on beside every later request."""
        reviewer = self.server.services.reviewer
        reviewer._waiting.clear()
        await reviewer._tasks.cancel()
        reviewer._under_way.clear()

    async def review(self, game_id: int) -> None:
        """To its end; and then the first few of those that are made unasked."""
        reviewer, store = self.server.services.reviewer, self.server.services.store
        record = await store.archive.game(game_id)
        if not (record and await reviewer.of(record, 600)):
            raise SystemExit(f"game {game_id} was not reviewed")
        await reviewer._add_those_due()
        enough = len(reviewer) - 3
        while len(reviewer) > max(0, enough):
            await asyncio.sleep(0.01)

    async def quiet(self) -> None:
        self.hall.events.deliver()
        await self.server.writer.flush()
        while self.connection.tasks or self.hall.events.backlog:
            await asyncio.sleep(0 if self.hall.events.backlog else 0.001)
        await self.server.writer.flush()

    async def type(self, line: str) -> None:
        # A new address each time, so that wrong passwords never have to wait.
        self.connection.address = str(hash(line))
        # Two more lines answer any prompts. With a digit, no like command is looked for.
        self.connection.data_received(f"{line}\nxxx1\nyyy2\n".encode())

    async def fetch(
        self, method: str, path: str, body: str, cookie: str = "", token: str = ""
    ) -> str:
        headers = {"Origin": f"http://{self.host}", "Cookie": cookie}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}

        def exchange() -> str:
            with contextlib.closing(http.client.HTTPConnection(self.host)) as connection:
                connection.request(method, path, body, headers)
                response = connection.getresponse()
                response.read1() if response.chunked else response.read()  # a stream has no end
            if response.status == 500:
                raise SystemExit(f"{method} {path} failed")
            return response.headers.get("Set-Cookie", "").partition(";")[0]

        return await asyncio.to_thread(exchange)

    @property
    def host(self) -> str:
        return f"127.0.0.1:{self.server.web_port}"

    async def open_a_page(self, query: str, cookie: str, message: dict[str, Any]) -> None:
        url, headers = f"http://{self.host}", {"Cookie": cookie}
        async with (
            aiohttp.ClientSession(headers=headers) as session,
            session.ws_connect(f"{url}/live?{query}", origin=url, max_msg_size=0) as socket,
        ):
            await socket.send_json(message)
            await socket.send_json({"do": "last"})
            while "do should be" not in (await socket.receive_str())[:100]:
                pass

    def deafen(self) -> None:
        """To tell each of 10,000 of the other games that start would be 50 million lines."""
        self.hall.events.audience.clear()
        self.hall.seeks.remove(list(self.hall.seeks))

    async def wave(self) -> None:
        self.time.waves.pop()()
        for _ in range(PLAYERS // BAND):
            await asyncio.sleep(0)
