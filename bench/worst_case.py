"""Finds the longest that any command, route or WebSocket message holds the event loop.

It walks the command registry and the route table, and tries each with costly arguments, on a server
with 10,000 players online and games as long as the rules allow. It does so twice: with everyone
playing, and with everyone idle, seeking, watching and listening to all that there is to hear.

It prints the worst of each as JSON, and exits with 1 if a turn of the loop took over 20 ms of CPU.
With --count it counts function calls instead, which does not depend on the machine.
"""

import argparse
import asyncio
import contextlib
import copy
import gc
import http.client
import itertools
import json
import logging
import re
import selectors
import sys
import tempfile
import time
import typing
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import aiohttp
import big_database
import chess
from launch import LONGEST_GAME, PASSWORD, database, handle, insert, shuffle, store_games

from engine import Answer, Request
from ics.bots.thinker import Skill
from ics.commands.registry import COMMANDS, Text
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
from ics.rules.variants import VARIANTS, Category
from ics.runtime import workload
from ics.server import Server, running
from ics.settings import Settings
from ics.store import rows
from ics.telnet.connection import Connection
from ics.telnet.outbox import Outbox
from ics.telnet.session import Session
from ics.web.messages import Message
from ics.web.staff_forms import ACTIONS

MOST_MS = 20
MOST_CALLS = 50_000  # which take about that long
PLAYERS, STUDENTS, ENTRANTS = 10_000, 1000, 64
ME, RIVAL = handle(0), handle(1)
ARGUMENTS = [
    *("a" * 4000, "a " * 2000, "1 " * 2000, "knockout " + " ".join(map(handle, range(100, 460)))),
    *("", "1", "%01", "999999999", "*", "all", "who", "I", "/bS", "5 0", "1 hello", "1 draw"),
    *(RIVAL, f"{RIVAL} hello", "BachChoy", "Player", "Playerzzzz", "seekinfo 1", "availinfo 1"),
]
QUERIES = ["?limit=200", "?limit=200&status=finished"]
BODIES = [
    "",
    f"name={ME}&password={PASSWORD}",
    json.dumps({"playerID": "0" * 32, "move": "a" * 8000}),
]

Trial = tuple[str, str, Callable[[], Awaitable[object]]]
"""What is being tried, with which arguments, and how to try it."""
Worst = dict[str, tuple[float, str]]
"""For each kind of request, the most that it cost, and with which arguments."""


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

    async def quiet(self) -> None:
        self.hall.events.deliver()
        await self.server.writer.flush()
        while self.connection.tasks or self.hall.events.backlog:
            await asyncio.sleep(0 if self.hall.events.backlog else 0.001)
        await self.server.writer.flush()

    async def type(self, line: str) -> None:
        # A new address each time, so that wrong passwords never have to wait.
        self.connection.address = str(hash(line))
        self.connection.data_received(f"{line}\nxxxx\nyyyy\n".encode())  # and for any prompts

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


async def requests(world: World, longest: int) -> AsyncIterator[Trial]:
    for name, command in COMMANDS.items():
        only_text = all(parameter.kind is Text for parameter in command.parameters)
        for arguments in ("", "a " * 200) if only_text else ARGUMENTS:
            yield name, arguments, partial(world.type, f"{name} {arguments}")
    for move in ("h2h3", "Nf3", "e9"):
        yield "a move", move, partial(world.type, move)
    cookie = await world.fetch("POST", "/login", BODIES[1])
    live = next(reversed(world.hall.games.live), longest)
    # A route with a new kind of parameter is tried with all of these.
    known: dict[str, list[object]] = {
        "id": [longest, live],
        "name": [ME, "BachChoy"],
        "category": ["211"],
        "number": [1],
        **{word: ["bot"] for word in ("api", "uci", "kind", "answer", "claim", "side")},
    }
    anything = [value for values in known.values() for value in values]
    for route in world.server.website.router.routes():
        pattern = route.resource.canonical if route.resource else ""
        values = [known.get(name, anything) for name in re.findall(r"{(\w+)}", pattern)]
        extras = {"GET": QUERIES, "POST": BODIES}.get(route.method, [""])
        for filling, extra in itertools.product(itertools.product(*values), extras):
            path = re.sub(r"{\w+}", "{}", pattern).format(*filling)
            query, body = (extra, "") if route.method == "GET" else ("", extra)
            fetch = partial(
                world.fetch,
                route.method,
                path + query,
                body,
                cookie * (not body and route.method == "GET"),
            )
            if route.method != "HEAD":
                yield f"{route.method} {pattern}", f"{path} {extra}", fetch
    fields = dict.fromkeys(("id", "student", "account", "assistant", "player"), RIVAL)
    fields |= {"game": str(longest), "item": "1", "reason": "a" * 400, "news": "a" * 400}
    # Without a name for it, no new term begins, which would empty the roster.
    for action in ACTIONS:
        body = urlencode(fields | {"do": action})
        yield f"POST /staff {action}", "", partial(world.fetch, "POST", "/staff", body, cookie)
    pages = [*(f"lobby={name}" for name in world.server.website.site.lobby), f"game={longest}"]
    for query in [*pages, f"game={live}"]:
        yield "WebSocket", query, partial(world.open_a_page, query, "", {"do": "arrive"})
    for action in typing.get_args(Message.model_fields["do"].annotation):
        for text in ("a" * 400, "h2h3", RIVAL, "1 " * 2000):
            game = world.me.game.record.id if world.me.game else 1
            message = {"do": action, "text": text, "number": 2}
            yield (
                f"WebSocket {action}",
                text,
                partial(world.open_a_page, f"game={game}", cookie, message),
            )
    if world.playing:
        async for call in calls_with_a_token(world, longest):
            yield call
    world.deafen()
    yield "the pool's wave", "", world.wave


async def calls_with_a_token(world: World, longest: int) -> AsyncIterator[Trial]:
    """The routes of the lichess API again, as the player of the longest game, among bots."""
    token = await world.server.services.store.tokens.add(1, "", True, 0)
    for player in world.crowd:
        player.account.computer = True
    words = {"api": "bot", "name": RIVAL, "uci": "h2h3", "kind": "takeback", "answer": "yes"}

    async def call(method: str, pattern: str, game_id: int | None) -> None:
        game_id = game_id or (world.me.game.record.id if world.me.game else 1)
        path = pattern.format_map(defaultdict(str, words, id=str(game_id)))
        body = f"text={'a' * 4000}&time=5&variant=chess960" * (method == "POST")
        await world.fetch(method, f"{path}?ids={f'{RIVAL},' * 99}", body, token=token)

    for route in world.server.website.router.routes():
        if route.resource and route.handler.__module__.startswith("ics.lichess"):
            pattern = route.resource.canonical
            for game_id in (longest, None) * (route.method != "HEAD"):
                trial = partial(call, route.method, pattern, game_id)
                yield f"{route.method} {pattern}", "with a token", trial


class Meter(selectors.DefaultSelector):
    """The event loop's selector, which it calls between any two turns."""

    def __init__(self, *, count: bool) -> None:
        super().__init__()
        self._count, self._calls = count, itertools.count()
        self._before = self._most = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        self._most = max(self._most, self._spent() - self._before)
        ready = super().select(timeout)
        self._before = self._spent()
        return ready

    async def longest_turn(self, request: Callable[[], Awaitable[object]], world: World) -> float:
        """From the request to the end of its effects."""
        await asyncio.sleep(0)
        self._most, calls = 0, self._calls
        sys.setprofile((lambda *_: next(calls)) if self._count else None)
        await request()
        await world.quiet()
        await asyncio.sleep(0)
        sys.setprofile(None)
        return self._most

    def _spent(self) -> float:
        # The profiler is told of each call and of its return.
        return next(self._calls) / 2 if self._count else time.thread_time() * 1000


async def walk(
    folder: Path, longest: int, args: argparse.Namespace, meter: Meter, playing: bool
) -> Worst:
    sections = {
        "server": {"port": 0, "data": folder},
        "web": {"port": 0},
        "pool": {"house_games": 0},
        "limits": {"commands_at_once": 10**6, "work_seconds": 86_400},
    }
    time_source, worst = StillTime(), Worst()
    settings, thinker = Settings.model_validate(sections), FirstMoveThinker()
    async with running(settings, time_source=time_source, thinker=thinker) as server:
        await server.house
        world = World(server, time_source, args.record, playing)
        async for what, arguments, request in requests(world, longest):
            if re.fullmatch(args.only, what):
                if what not in worst:
                    print(what, file=sys.stderr)
                await world.restore()
                cost = await meter.longest_turn(request, world)
                worst[what] = max(worst.get(what, (0, "")), (round(cost, 1), arguments[:60]))
    return worst


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1_000_000, help="to store first")
    parser.add_argument("--match-games", type=int, default=20, help="in a round robin of 64")
    parser.add_argument("--variant", choices=VARIANTS, default="suicide", help="of the long games")
    parser.add_argument("--plies", type=int, default=LONGEST_GAME, help="of the long games")
    parser.add_argument("--count", action="store_true", help="function calls, and not time")
    parser.add_argument("--only", default=".*", help="a pattern for the requests to try")
    args = parser.parse_args()
    args.record = shuffle(args.plies, Terms(300, 300, variant=VARIANTS[args.variant]))
    worst = Worst()
    workload.REST_SECONDS = 0  # which would only make this slower
    logging.disable(logging.WARNING)
    gc.disable()  # as in a server, which collects in small steps of its own
    with tempfile.TemporaryDirectory() as name:
        longest = fill(folder := Path(name, "data"), args.games, args.match_games, args.record)
        for playing in (False, True):
            meter = Meter(count=args.count)
            with asyncio.Runner(loop_factory=partial(asyncio.SelectorEventLoop, meter)) as runner:
                found = runner.run(walk(folder, longest, args, meter, playing))
            with database(folder) as connection:  # or its games would resume in the next walk
                connection.executescript("""
                    UPDATE games SET status = 'aborted' WHERE status = 'interrupted';
                    UPDATE tournaments SET ended_at = 1;
                """)
            for what, cost in found.items():
                worst[what] = max(worst.get(what, cost), cost)
    limit = MOST_CALLS if args.count else MOST_MS
    ranked = dict(sorted(worst.items(), key=lambda entry: entry[1], reverse=True))
    over = [what for what, (cost, _) in ranked.items() if cost > limit]
    print(json.dumps({"limit": limit, "over": over, "worst": ranked}))
    return int(bool(over))


if __name__ == "__main__":
    raise SystemExit(main())
