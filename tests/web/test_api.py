import asyncio
import io
import logging
import shutil
import sqlite3

import chess
import chess.pgn
import pytest

from tests.harness import FOOLS_MATE, last_board

FOOLS_MOVES = ["f2f3", "e7e5", "g2g4", "d8h4"]


class Table:
    """A game of the API, with the playerID of each seat that has been taken."""

    def __init__(self, web, game_id):
        self.web, self.id, self.path, self.ids = web, game_id, f"/games/{game_id}", {}

    @classmethod
    async def create(cls, web, joins=0, **terms):
        table = cls(web, (await web.api("/games", terms))["gameID"])
        for _ in range(joins):
            await table.join()
        return table

    async def join(self, **body):
        seat = await self.web.api(f"{self.path}/join", body)
        self.ids[seat["player"]] = seat["playerID"]
        return seat["player"]

    async def state(self):
        return (await self.web.api(self.path))["gameState"]

    async def play(self, *moves):
        state = await self.state()
        for move in moves:
            body = {
                "playerID": self.ids[{"w": "white", "b": "black"}[state["active"]]],
                "move": move,
            }
            state = (await self.web.api(f"{self.path}/moves", body))["gameState"]
        return state

    async def refused(self, color, move):
        body = {"playerID": self.ids.get(color, color), "move": move}
        return await self.web.refusal(f"{self.path}/moves", body)


def has(state, **fields):
    assert {key: state[key] for key in fields} == fields


async def test_a_game_from_its_making_to_mate(server, web):
    table = await Table.create(web)
    state = await table.state()
    has(state, status="prepare", FEN=chess.STARTING_FEN, castle=list("KQkq"), halfMoves=0)
    assert [await table.join(), await table.join()] == ["white", "black"]
    started = await table.state()
    has(started, status="inGame", active="w", rated=False, clocks=None, result="*")
    assert started.keys() == state.keys() and len(started["legalMoves"]) == 20

    ended = await table.play(*FOOLS_MOVES)
    has(ended, status="checkmate", result="0-1", inCheck=True, halfMoves=4)
    has(ended, legalMoves=[], history=FOOLS_MOVES)
    assert await table.state() == ended
    game = chess.pgn.read_game(io.StringIO((await web.get(f"/api{table.path}/pgn")).page))
    assert game.end().board().is_checkmate() and game.headers["Result"] == "0-1"
    assert len(server.hall.presence) == 0


async def test_each_error_text(server, web):
    move = {"playerID": "x", "move": "e2e4"}
    for path, body in [
        ("7", None),
        ("x", None),
        ("9" * 30, None),
        ("7/join", {}),
        ("7/moves", move),
    ]:
        assert await web.refusal(f"/games/{path}", body) == (404, "game doesn't exist")

    table = await Table.create(web)
    assert await table.join(color="black") == "black"
    join = f"{table.path}/join"
    assert await web.refusal(join, {"color": "black"}) == (409, "player already joined")
    assert await table.refused("black", "e7e5") == (409, "game not full")
    assert await table.join() == "white"
    assert await web.refusal(join, {}) == (409, "game is full")
    for who in ("black", "guessed", "", "\ud800"):
        assert await table.refused(who, "e2e4") == (403, "wrong playerid provided")
    for text in ("e2e5", "e4", "0000", "", "e7e5", "e2e4q", "Q@e4", "é" * 5):
        assert await table.refused("white", text) == (400, "invalid move")
    await table.play(*FOOLS_MOVES)
    assert await table.refused("white", "a2a3") == (409, "game over")
    assert await web.refusal(join, {}) == (409, "game is full")


async def test_a_secret_works_only_in_its_own_game(server, web):
    one, other = await Table.create(web, joins=2), await Table.create(web, joins=2)
    await server.start_game()
    telnet = Table(web, other.id + 1)
    for table in (other, telnet):
        assert await table.refused(one.ids["white"], "e2e4") == (403, "wrong playerid provided")


async def test_of_many_who_join_at_once_two_get_a_seat(server, web):
    table = await Table.create(web)
    joins = [web.request("POST", f"/api{table.path}/join") for _ in range(8)]
    assert sorted(r.status for r in await asyncio.gather(*joins)) == [200] * 2 + [409] * 6


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        (b"{minutes: 3}", 400, "not valid JSON: Expecting property name"),
        (b"\xff\xfe{", 400, "not valid JSON"),
        (b"[" * 5000, 400, "not valid JSON"),
        (b"[]", 400, "should be a JSON object"),
        (b" " * 9000, 413, "over 8192 bytes"),
        (b'{"minutes": ' + b"9" * 5000 + b"}", 400, "not valid JSON"),
        ({"minutes": "3"}, 400, "minutes should be a valid integer"),
        ({"minutes": True}, 400, "minutes should be a valid integer"),
        ({"minutes": 301}, 400, "minutes should be less than or equal to 300"),
        ({"increment": -1}, 400, "increment should be greater than or equal to 0"),
        ({"minuts": 3}, 400, 'unknown field "minuts". Did you mean "minutes"?'),
        ({"variant": "bughouse"}, 400, "variant should be one of chess, chess960"),
        ({"opponent": "Ann"}, 400, "opponent should be a house bot"),
        ({"level": 3}, 400, "level needs an opponent"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_a_bad_body_is_refused_with_its_reason(server, web, body, status, reason):
    refusal = await web.refusal("/games", body)
    assert refusal[0] == status and reason in refusal[1]


async def test_other_faults_are_answered_in_json_too(server, web):
    assert await web.refusal("/games/1/moves", {"move": "e2e4"}) == (400, "playerID is required")
    assert (await web.refusal("/nothing"))[0] == 404
    assert (await web.refusal("/games/1/moves"))[0] == 405
    assert (
        (await web.refusal("/games?page=0"))[0] == (await web.refusal("/games?limit=201"))[0] == 400
    )
    assert await web.refusal("/players/Nobody") == (404, "player doesn't exist")
    assert "211, lightning" in (await web.refusal("/rankings/bullet"))[1]
    assert (await web.get("/healthz")).status == 200


async def test_a_body_may_be_absent_or_saved_with_a_byte_order_mark(server, web):
    for number, body in enumerate([b"", b"\xef\xbb\xbf{}\r\n", "{}".encode("utf-16")], 1):
        assert await web.api("/games", body) == {"gameID": number}


async def test_the_game_is_listed_and_observed_on_telnet(server, web):
    table, ann = await Table.create(web, joins=2), await server.login("Ann")
    white = (await table.state())["white"]["name"]
    assert white in await ann.ask("games")
    await ann.ask("observe 1")
    await table.play("e2e4")
    assert last_board(await ann.heard())[29] == "e4"
    assert "is playing a game" in await ann.ask(f"match {white}")
    ended = await web.api(f"{table.path}/resign", {"playerID": table.ids["white"]})
    has(ended["gameState"], status="resigned", result="0-1")
    assert f"{white} resigns}} 0-1" in await ann.heard()


async def test_a_house_bot_takes_the_other_seat(house, web):
    house.thinker.script = ["d4", "c4"]
    table = await Table.create(web, opponent="babybach", level=7)
    await table.join(color="black")
    assert await web.refusal(f"{table.path}/join", {}) == (409, "game is full")
    await house.settle()
    await table.play("d7d5")
    await house.settle()
    state = await table.state()
    assert (state["history"], state["white"]["name"]) == (["d2d4", "d7d5", "c2c4"], "BabyBach")
    assert {request.level for request in house.thinker.requests} == {7}


async def test_open_games_leave_a_house_bot_room_for_others(unstarted, web):
    server = await unstarted.start(bots=True, limits={"games_per_bot": 2})
    table = await Table.create(web, opponent="ReBach")
    assert (await web.refusal("/games", {"opponent": "ReBach"}))[0] == 429
    guests = [await server.guest() for _ in range(2)]
    for guest in guests:
        assert "Creating:" in await guest.ask("match ReBach")
    assert "its limit" in (await web.refusal(f"{table.path}/join", {}))[1]
    await guests[0].ask("abort")
    await server.settle()
    assert await table.join() == "white"


async def test_a_variant_shows_its_start_before_anyone_joins(server, web):
    table = await Table.create(web, variant="chess960")
    start = (await table.state())["FEN"]
    await server.restart()
    await table.join(), await table.join()
    assert (await table.state())["FEN"] == start != chess.STARTING_FEN

    losing = await Table.create(web, joins=2, variant="suicide")
    has(await losing.play("e2e4", "d7d5"), legalMoves=["e4d5"], castle=[])


async def test_a_timed_game_is_lost_on_time(server, web):
    table = await Table.create(web, joins=2, minutes=1, increment=2)
    await table.play("e2e4", "e7e5")
    await server.advance(10)
    has(await table.play("g1f3"), clocks={"white": 52_000, "black": 60_000})
    await server.advance(60)
    has(await table.state(), status="timeout", result="1-0")


@pytest.mark.parametrize("stop", ["restart", "crash"])
async def test_games_and_their_secrets_outlast_the_server(house, web, stop, tmp_path):
    playing = await Table.create(web, joins=2, minutes=5)
    with_bot = await Table.create(web, joins=1, opponent="BabyBach")
    half, empty = await Table.create(web, joins=1), await Table.create(web)
    before = await playing.play(*FOOLS_MOVES[:2])
    await with_bot.play("e2e4")
    await house.settle()
    if stop == "crash":  # the files as they are while the games are live
        house.folder = shutil.copytree(house.folder, tmp_path / "crashed")
    await house.restart()

    assert await playing.state() == before
    has(await playing.play(*FOOLS_MOVES[2:]), status="checkmate")
    has(await with_bot.play("a2a3"), status="inGame")
    assert await half.join() == "black"
    has(await half.play("e2e4"), halfMoves=1)
    has(await empty.state(), status="prepare")
    assert (await Table.create(web)).id == empty.id + 1


async def test_a_secret_is_in_no_state_log_or_table(server, web, caplog):
    caplog.set_level(logging.DEBUG)
    table = await Table.create(web, joins=2)
    shown = str([await table.play("e2e4"), await table.refused("white", "a2a3")])
    shown += str(await web.refusal(f"{table.path}/moves", {"playerID": [table.ids["white"]]}))
    await server.settle()
    with sqlite3.connect(server.store.database.path) as connection:
        stored = "".join(connection.iterdump())
    connection.close()
    assert "e2e4" in stored
    for secret in table.ids.values():
        assert len(secret) == 32 and secret not in shown + stored + caplog.text


async def test_abandoned_games_expire_and_their_number_is_bounded(unstarted, web):
    server = await unstarted.start(web={"api_games": 3})
    begun, unmoved = await Table.create(web, joins=2), await Table.create(web, joins=2)
    unjoined = await Table.create(web, joins=1)
    assert await web.refusal("/games", {}) == (429, "too many games are open")

    await server.advance(3600)
    assert await web.refusal(unjoined.path) == (404, "game doesn't exist")
    await begun.play("e2e4", "e7e5")
    await server.advance(23 * 3600)
    has(await unmoved.state(), status="aborted")
    has(await begun.state(), status="inGame")
    await server.advance(3600)
    has(await begun.state(), status="abandoned", result="0-1")
    assert len(server.hall.presence) == 0

    await server.restart()
    assert (await Table.create(web)).id == unjoined.id + 1


async def test_a_game_whose_bot_is_retired_expires(house, web):
    table = await Table.create(web, joins=1, opponent="BabyBach")
    await house.restart(bots=False)
    has(await table.state(), status="interrupted")
    assert (await table.refused("white", "e2e4"))[0] == 503
    await house.advance(24 * 3600)
    has(await table.state(), status="aborted")


async def test_a_server_without_guests_makes_no_games(unstarted, web):
    await unstarted.start(server={"guests": False})
    assert await web.refusal("/games", {}) == (403, "this server admits no guests")


async def test_rankings_players_and_paged_lists(server, web):
    ann, bob = await server.start_game(moves=FOOLS_MATE)
    await server.start_game(ann, bob, moves=FOOLS_MATE)
    await server.start_game(ann, bob)
    await bob.ask("set 1 <b>hello</b>")

    first = await web.api("/rankings/blitz?limit=1")
    has(first["rankings"][0], handle="Bob", rank=None, games=2, wins=2, ranked=False)
    last = await web.api(f"/rankings/blitz?limit=1&page={first['nextPage']}")
    assert ([row["handle"] for row in last["rankings"]], last["nextPage"]) == (["Ann"], None)

    player = (await web.api("/players/bob"))["player"]
    has(player, handle="Bob", online=True, playing=[3], notes=["<b>hello</b>"])
    assert player["ratings"]["blitz"]["rating"] == first["rankings"][0]["rating"]
    for path, ids in [
        ("/games", [3]),
        ("/games?status=finished", [2, 1]),
        ("/players/Ann/games?limit=1&page=2", [1]),
    ]:
        assert [game["gameID"] for game in (await web.api(path))["games"]] == ids


async def test_a_finished_game_is_evaluated_once_and_from_whites_side(house, web):
    house.thinker.score = 40
    table = await Table.create(web, joins=2)
    await table.play(*FOOLS_MOVES[:3])
    assert await web.refusal(f"{table.path}/evaluation") == (409, "game is not over")
    await table.play(FOOLS_MOVES[3])
    while not (answer := await web.api(f"{table.path}/evaluation"))["complete"]:
        pass
    assert answer["scores"] == [{"cp": 40}, {"cp": -40}] * 2 + [{"result": "0-1"}]
    house.thinker.requests.clear()
    assert await web.api(f"{table.path}/evaluation") == answer
    assert house.thinker.requests == []


async def test_only_listed_sites_may_call_from_a_page(unstarted, web):
    await unstarted.start(web={"api_origins": ["http://LOCALHOST:5173/"]})
    listed, other = {"Origin": "http://localhost:5173"}, {"Origin": "http://localhost:5174"}
    for method in ("OPTIONS", "POST"):
        allowed = await web.request(method, "/api/games", headers=listed)
        assert allowed.ok and allowed.headers["Access-Control-Allow-Origin"] == listed["Origin"]
        refused = await web.request(method, "/api/games", headers=other)
        assert refused.status == 403 and "Access-Control-Allow-Origin" not in refused.headers
    assert (await web.request("POST", "/logout", headers=listed)).status == 403
