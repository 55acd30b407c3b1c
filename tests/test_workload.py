"""Each client pays for its own requests, and none can make another's moves wait."""

import asyncio
import contextlib
import itertools
import json
import logging
import math
import subprocess
import sys
import types
from pathlib import Path

import pytest

from ics.commands.registry import COMMANDS
from ics.core import delivery
from ics.core.events import Notice
from ics.core.formula import set_formulas
from ics.core.offer import Seek
from ics.core.seeks import MOST_SCREENED
from ics.core.terms import Terms
from ics.runtime import workload
from ics.runtime.logs import MOST_REPEATS, RepeatFilter
from tests.core.bare import BareHall
from tests.harness import PATIENCE

BENCH = Path(__file__).parents[1] / "bench"
WALK = ["--count", "--games", "1000", "--plies", "2000", "--match-games", "2", "--variant", "chess"]
SHARE = "share of the server's time"
# Lines whose cost the walk's own arguments do not reach, tried while everyone has a long formula.
PARTICULAR_LINES = """
from ics.core.formula import set_formulas
async def requests(world, longest, usual=worst_case.requests):
    set_formulas(world.me.account, {"formula": "assesswin+" + "+".join(["inc"] * 59)})
    for player in world.crowd:
        player.account.formula, player.account.computer = world.me.account.formula, True
    lines = ["who v", "who n", "who A", "rank 1-100", "hbest lbsSw2", "=computer", "follow /b"]
    for line in [*lines, "seek 4 0 f", "bsetup kingofthehill", "bsetup start", "unexamine"]:
        yield line, "", lambda: world.type(line)
    for player in (world.me, *world.crowd):
        player.account.formula = None
    async for each in usual(world, longest):
        yield each
worst_case.requests = requests
"""


def worst_case(*options, first=""):
    program = f"import worst_case\n{first}\nraise SystemExit(worst_case.main())"
    done = subprocess.run(
        [sys.executable, "-c", program, *WALK, *options], cwd=BENCH, capture_output=True, text=True
    )
    assert done.stdout, done.stderr[-2000:]
    return json.loads(done.stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmarks need Linux")
@pytest.mark.timeout(900)
def test_no_command_route_or_message_holds_the_event_loop():
    careless = (
        "from ics.commands.registry import command\n"
        "command(name='careless')(lambda caller: [repr(p.account) for p in caller.hall.presence])"
    )
    report = worst_case(first=PARTICULAR_LINES + careless)
    assert report["over"] == ["careless"], list(report["worst"].items())[:5]
    assert report["worst"].keys() > {
        *COMMANDS,
        "who v",
        "a review",
        "GET /api/games/{id}/pgn",
        "WebSocket hint",
    }


@pytest.fixture
async def frugal(unstarted):
    return await unstarted.start(limits={"work_seconds": 2})


def spend(server, budget, seconds):
    budget.charge(seconds, server.clock.now())


async def test_a_connection_that_has_had_its_share_can_only_move_until_it_has_waited(frugal):
    ann, bob = await frugal.start_game()
    spend(frugal, frugal.hall.presence.get("Ann").receiver._connection.budget, 4.1)
    ann.send("who", "e4")
    assert f"{SHARE}. Try again in 8 s." in await ann.expect("<12>")
    assert "2 players displayed" in await bob.ask("who")
    await frugal.advance(9)
    assert "2 players displayed" in await ann.ask("who")


async def test_costly_requests_use_up_the_budget_of_their_address_alone(unstarted, stranger):
    server = await unstarted.start(
        limits={"work_seconds": 2}, web={"trusted_proxies": ["127.0.0.1"]}
    )
    web, budget = stranger(), server.running.website.site.budget_of("address", "192.0.2.1")
    # A tiny limit would do too, but one slow request on a busy machine would use it up again.
    spend(server, budget, budget.limit - 0.02)

    async def get(path, address):
        return await web.request("GET", path, headers={"X-Forwarded-For": address})

    for _ in range(1000):
        if (response := await get("/rankings", "192.0.2.1")).status != 200:
            break
    assert response.status == 429 and SHARE.replace("'", "&#39;") in response.page
    assert (await get("/healthz", "192.0.2.1")).status == 200
    assert (await get("/api/games", "192.0.2.2")).status == 200
    await server.advance(int(response.headers["Retry-After"]) + 1)
    assert (await get("/api/games", "192.0.2.1")).status == 200


async def test_a_flood_from_their_own_address_stops_no_players_moves(frugal, stranger):
    api, browser, ann = stranger(), stranger(), await frugal.login("Ann")
    path = f"/games/{(await api.api('/games', {}))['gameID']}"
    seat = {"playerID": (await api.api(f"{path}/join", {}))["playerID"]}
    await api.api(f"{path}/join", {})
    tab = await browser.arrive()
    await tab.act("challenge", "Ann", color="white")
    await ann.ask("accept")
    spend(frugal, frugal.running.website.site.budget_of("address", "127.0.0.1"), 100)
    assert (await api.refusal(path))[0] == 429
    assert (await api.refusal(f"{path}/moves", {"playerID": "0" * 32, "move": "e2e4"}))[0] == 429
    assert (await api.api(f"{path}/moves", seat | {"move": "e2e4"}))["gameState"]["halfMoves"] == 1
    await (await browser.tab("game=2")).do("move", "d4")
    await ann.expect("d2-d4")


async def test_under_overload_the_heavy_are_turned_away_first_and_players_last(frugal, web):
    ann, _ = await frugal.start_game()
    light, heavy = await frugal.login("Light"), await frugal.login("Heavy")
    await frugal.advance(25)
    spend(frugal, frugal.hall.presence.get("Heavy").receiver._connection.budget, 1)
    load = frugal.running.services.workload

    async def served():
        return ["too busy" not in await each.ask("history") for each in (heavy, light, ann)]

    load.long_requests += workload.ROOM_FOR_HEAVY
    assert await served() == [False, True, True]
    load.long_requests += workload.ROOM_FOR_LIGHT
    assert await served() == [False, False, True]
    assert "Server time" in await heavy.ask("date")
    response = await web.get("/api/rankings/211")
    assert (response.status, response.headers["Retry-After"]) == (503, "1")
    assert (await frugal.login("Cyd")).name == "Cyd"
    assert "chess_ics_refused_requests_total 4" in (await web.get("/metrics")).page


async def test_a_login_waits_for_no_other_requests_queries(frugal):
    load, database, release = (
        frugal.running.services.workload,
        frugal.store.database,
        asyncio.Event(),
    )

    async def query():
        workload.admit()
        async with database.read():
            await release.wait()

    flood = asyncio.gather(*(load.run(workload.Budget(2), query) for _ in range(12)))
    assert "1 players displayed" in await (await frugal.login("Bob")).ask("who")
    assert load.long_requests == 12
    release.set()
    await flood


async def test_a_guests_login_needs_no_database_and_has_the_news(server, monkeypatch):
    for text in ("Withdrawn", "Round two"):
        await server.store.news.add("Prof", server.clock.wall(), text)
    await server.store.news.remove(1)
    monkeypatch.setattr(server.store.database, "read", None)
    guest = await server.connect()
    guest.send("guest", "")
    greeting = await guest.expect("fics% ")
    assert "Round two" in greeting and "Withdrawn" not in greeting


async def test_whoever_has_used_least_goes_first(frugal):
    load, order = frugal.running.services.workload, []

    async def request(used):
        async def note():
            order.append(used)

        spend(frugal, budget := workload.Budget(2), used)
        await load.run(budget, note)

    load.spent = workload.SLICE_SECONDS
    await asyncio.gather(*map(request, [1.5, 0.1, 1.0, 0]))
    assert order == [0, 0.1, 1.0, 1.5]


@contextlib.asynccontextmanager
async def flooded_by_light_clients(server, monkeypatch, heavy):
    monkeypatch.setattr(workload, "SLICE_SECONDS", 1e-9)  # one request in each turn
    spend(server, server.hall.presence.get(heavy).receiver._connection.budget, 1)
    load, flooding = server.running.services.workload, True

    async def flood():
        while flooding:
            await load.run(workload.Budget(2), workload.pause)

    floods = asyncio.gather(*(flood() for _ in range(40)))
    try:
        yield
    finally:
        flooding = False
        await floods


async def test_a_move_behind_its_players_own_command_goes_before_a_flood(frugal, monkeypatch):
    monkeypatch.setattr(workload, "SECOND_LOOK_SECONDS", math.inf)
    ann, bob = await frugal.start_game(moves="e4")
    async with flooded_by_light_clients(frugal, monkeypatch, "Bob"):
        bob.send("date", "date", "e5")
        assert "e5" in await ann.expect("e7-e5")


async def test_a_flood_of_lighter_clients_starves_no_player(frugal, monkeypatch):
    ann = await frugal.login("Ann")
    async with flooded_by_light_clients(frugal, monkeypatch, "Ann"):
        assert "Server time" in await ann.ask("date")


async def test_requests_that_are_promoted_again_and_again_all_run(frugal, monkeypatch):
    monkeypatch.setattr(workload, "SLICE_SECONDS", 1e-9)
    monkeypatch.setattr(workload, "SECOND_LOOK_SECONDS", 0)
    load = frugal.running.services.workload
    player = types.SimpleNamespace(playing=True, due=None)
    requests = [load.run(workload.Budget(2), workload.pause, player) for _ in range(100)]
    waiting = asyncio.gather(*requests)
    await asyncio.sleep(0)
    player.due = 1
    assert len(await asyncio.wait_for(waiting, PATIENCE)) == 100


async def test_boards_wait_for_the_end_of_a_long_move_list(server, monkeypatch):
    monkeypatch.setattr(workload, "SLICE_SECONDS", 1e-9)  # a pause after every line
    ann, _ = await server.start_game(moves="a3 a6 b3 b6 c3 c6 d3 d6 e3 e6 f3 f6 g3 g6")
    cyd = await server.login("Cyd", "style 12", "observe 1")
    cyd.send("moves")
    while server.hall.presence.get("Cyd").receiver._held is None:
        await asyncio.sleep(0)
    ann.send("h3")
    listed, _, after = (await cyd.expect("h2-h3")).partition("Still in progress")
    assert "g6" in listed and "h3" not in listed and "<12>" in after


def test_a_broadcast_goes_out_in_parts_and_in_order():
    hall, names = BareHall(), itertools.product("abcdefghij", repeat=3)
    crowd = [hall.enter("".join(letters)) for letters in names]
    first, second, third = Notice("1"), Notice("2"), Notice("3")
    hall.broadcast(crowd, first)
    hall.send(crowd[0], second)
    hall.broadcast(crowd, third)
    hall.events.deliver()
    assert [player.receiver for player in crowd[:2]] == [[first, second], []]
    next(hall.clock.ticks(0))
    assert 0 < sum(len(player.receiver) for player in crowd) < 2 * delivery.AT_ONCE
    hall.advance(0)
    assert crowd[0].receiver == [first, second, third]
    assert all(player.receiver == [first, third] for player in crowd[1:])


def test_a_seek_meets_the_formulas_of_only_so_many_others():
    hall, names = BareHall(), itertools.product("abcdefghij", repeat=2)
    for letters in itertools.islice(names, MOST_SCREENED + 1):
        choosy = hall.enter("".join(letters))
        set_formulas(choosy.account, {"formula": "computer"})
        hall.seeks.add(Seek(next(hall.seeks.numbers), choosy, Terms(), formula=True))
    set_formulas(choosy.account, {})
    mine = Seek(0, hall.enter("Ann"), Terms())
    assert hall.seeks.counterpart(mine) is None
    hall.seeks.remove([hall.seeks.get(1)])
    assert hall.seeks.counterpart(mine).seeker is choosy


def test_a_crowd_in_the_pool_is_all_paired_in_one_wave():
    hall, names = BareHall(), itertools.product("abcdefghij", repeat=3)
    for rating, letters in enumerate(names, 1000):
        hall.pool.enter(hall.enter("".join(letters), rating), stay=False)
    hall.advance(3)
    assert len(hall.pool.live) == 500
    assert all(abs(g.record.white.rating - g.record.black.rating) < 40 for g in hall.pool.live)


def test_a_repeated_error_is_counted_and_not_logged():
    only_some, passed = RepeatFilter(), []
    for second in [*[0] * 1000, 61]:
        record = logging.LogRecord("ics", logging.ERROR, "file", 1, "failed %d", (second,), None)
        record.created = second
        if only_some.filter(record):
            passed.append(record.getMessage())
    assert passed == [*["failed 0"] * MOST_REPEATS, "failed 61 [990 more like this were left out]"]
