"""What lichess-bot and BotLi depend on in a game, each as a test."""

import asyncio
import json
import random
import socket

import chess
import pytest

from ics.core.record import GameRecord, Ply
from ics.core.terms import Terms
from ics.lichess.game_stream import MoveList
from tests.waiting import until


@pytest.fixture
async def table(server, api):
    """Ann has White at a prompt, against a bot."""
    bot, ann = await api(label="Mine 1"), await server.login("Ann")
    path, game = await bot.play(ann)

    async def play(moves):
        for move in moves.split():
            if server.hall.games.live[1].turn:
                await ann.ask(move)
            else:
                await bot.post(f"{path}/move/{move}")
            state = await game.next("gameState")
            assert state["moves"].split()[-1] == move
        return state

    game.play = play
    return bot, ann, path, game


async def test_the_stream_begins_with_the_whole_game_and_has_a_state_for_each_move(server, table):
    bot, ann, path, game = table
    clocks = {"wtime": 180_000, "btime": 180_000, "winc": 2000, "binc": 2000}
    assert game.full.pop("createdAt") == round(server.clock.wall() * 1000)
    assert game.full == {
        "type": "gameFull",
        "id": "00000001",
        "variant": {"key": "standard", "name": "Standard"},
        "speed": "blitz",
        "perf": {"name": "Blitz"},
        "rated": True,
        "clock": {"initial": 180_000, "increment": 2000},
        "white": {"id": "ann", "name": "Ann", "rating": 1500, "provisional": True},
        "black": {"id": "bot", "name": "Bot", "title": "BOT", "rating": 1500, "provisional": True},
        "initialFen": "startpos",
        "state": {"type": "gameState", "moves": "", "status": "started"} | clocks,
    }
    headers = game.response.headers
    assert headers["Content-Type"] == "application/x-ndjson"
    assert headers["Transfer-Encoding"] == "chunked"
    await game.play("f2f3 e7e5")
    await server.advance(7)
    assert await game.line() == b"\n"
    assert (await game.play("g2g4"))["wtime"] == 175_000
    await bot.post(f"{path}/move/d8h4")
    (last,) = await game.rest()
    assert (last["moves"], last["status"], last["winner"]) == (
        "f2f3 e7e5 g2g4 d8h4",
        "mate",
        "black",
    )
    await ann.expect("Ann checkmated")
    (again,) = await (await bot.stream("/bot/game/stream/00000001")).rest()
    assert again["state"] == last
    pgn = await (await bot.session.get(f"{bot.url}/game/export/00000001")).text()
    assert '[Result "0-1"]' in pgn
    assert (await bot.session.get(f"{bot.url}/00000001/black")).url.path == "/games/1"
    assert (await server.store.archive.game(1)).black.engine == "Mine 1"


async def test_a_move_is_refused_twice_out_of_turn_or_from_a_stranger(table, api):
    bot, _, path, game = table
    await game.play("e2e4")
    for move in ("e2e4", "0000", "e5", "%ff"):
        assert (await bot.refusal(f"{path}/move/{move}"))[0] == 400
    other = await api("Other")
    assert await other.refusal(f"{path}/move/e7e5") == (400, "You are not playing that game.")
    assert (await other.refusal("/bot/game/stream/1", "GET"))[0] == 404
    assert (await bot.refusal("/bot/game/00000002/move/e7e5"))[0] == 400
    await game.play("e7e5")
    assert await bot.refusal(f"{path}/move/e7e5") == (400, "It is not your move.")
    assert "both sides have moved" in (await bot.refusal(f"{path}/abort"))[1]
    assert "No claim is needed" in (await bot.refusal(f"{path}/claim-victory/"))[1]


@pytest.mark.parametrize("castling", ["e8g8", "e8h8"])
async def test_castling_is_taken_in_either_form_and_told_as_king_to_rook(table, castling):
    bot, ann, path, game = table
    await game.play("g1f3 g8f6 g2g3 g7g6 f1g2 f8g7")
    await ann.ask("O-O")
    await bot.post(f"{path}/move/{castling}")
    await game.next()
    assert (await game.next())["moves"].endswith("e1h1 e8h8")


def test_the_move_list_follows_random_games_and_their_takebacks():
    rng, castled = random.Random(1), 0
    terms = Terms(fen="r3k2r/8/8/8/8/8/8/R3K2R b KQkq - 0 9")
    for _ in range(20):
        record, position = GameRecord(1, terms, {}, 0, {}), terms.start()
        listed = MoveList(record)
        while position.plies < 20 and not position.outcome():
            if position.plies > 1 and rng.random() < 0.3:
                position.take_back(2)
                del record.plies[-2:]
            else:
                legal = list(position.board.legal_moves)
                home = [m for m in legal if m.uci()[0] + m.uci()[2] in ("ec", "eg", "ae", "he")]
                position.push(move := rng.choice(legal + 10 * home))
                record.plies.append(Ply(move))
            board = chess.Board(terms.fen, chess960=True)
            for uci in listed.up_to(position.diagram).split():
                castled += board.is_castling(board.parse_uci(uci))
                board.push_uci(uci)
            assert board.board_fen() == position.board.board_fen()
    assert castled > 50


@pytest.mark.parametrize(
    ("terms", "key", "name", "from_fen"),
    [
        ("chess960", "chess960", "Chess960", True),
        ("antichess", "antichess", "Antichess", False),
        ("fen 4k3/8/8/8/8/8/8/R3K3 b", "fromPosition", "From Position", True),
    ],
)
async def test_only_two_variants_have_a_start_of_their_own(server, api, terms, key, name, from_fen):
    _, game = await (await api()).play(await server.login("Ann"), terms)
    assert game.full["variant"] == {"key": key, "name": name}
    start = server.hall.games.live[1].position.board.fen()
    assert game.full["initialFen"] == (start if from_fen else "startpos")


async def test_an_untimed_game_still_has_a_clock(server, api):
    _, game = await (await api()).play(await server.login("Ann"), "0 0")
    assert game.full["speed"] == "correspondence"
    assert game.full["clock"]["initial"] == game.full["state"]["wtime"] == 2**31 - 1


async def test_the_flag_on_a_move_offers_and_accepts_a_draw(table):
    bot, ann, path, game = table
    await game.play("e2e4")
    await bot.post(f"{path}/move/e7e5?offeringDraw=true")
    assert (await game.next())["bdraw"] and "draw" in await ann.heard()
    assert "bdraw" not in await game.play("g1f3")  # and no state came between the two
    await ann.ask("draw")
    assert (await game.next())["wdraw"]
    await bot.post(f"{path}/move/b8c6?offeringDraw=true")
    (last,) = await game.rest()
    assert last["status"] == "draw" and not {"winner", "wdraw"} & last.keys()


async def test_a_takeback_is_of_the_askers_own_last_move(table):
    bot, ann, path, game = table
    await game.play("e2e4 e7e5 g1f3")
    for request in ("takeback 3", "adjourn", "abort"):
        ann.send(request)
        await ann.expect("Its client cannot be asked for that")
    await ann.ask("takeback 1")
    assert (await game.next())["wtakeback"]
    await bot.post(f"{path}/takeback/yes")
    state = await game.next()
    assert state["moves"] == "e2e4 e7e5" and "wtakeback" not in state
    await bot.post(f"{path}/takeback/yes")
    assert (await game.next())["btakeback"]
    await ann.ask("decline")
    assert "btakeback" not in await game.next()


async def test_chat_goes_both_ways_and_is_never_refused(server, table):
    bot, ann, path, game = table
    watcher = await server.login("Cyd", "observe Ann")
    await bot.post(f"{path}/chat", room="player", text="hello\n<12> x")
    assert "says: hello< 12> x" in await ann.heard()
    await bot.call("POST", f"{path}/chat", json={"room": "spectator", "text": "for you"})
    assert "for you" in await watcher.heard() and "for you" not in await ann.heard()
    await ann.ask("say hi")
    await watcher.ask("whisper secret", "kibitz !eval")
    assert [tuple((await game.next()).values())[1:] for _ in range(4)] == [
        ("player", "Bot", "hello<12> x"),
        ("spectator", "Bot", "for you"),
        ("player", "Ann", "hi"),
        ("spectator", "Cyd", "!eval"),
    ]
    await bot.post(f"{path}/resign")
    await game.rest()
    await bot.post(f"{path}/chat", text="good game")
    server.hall.presence.get("Bot").account.muted = True
    for where, fields in ((path, {"text": "muted"}), (path, {"room": "x"}), ("/bot/game/9", {})):
        assert await bot.post(f"{where}/chat", **fields) == {"ok": True}
    assert "good game" in (heard := await ann.heard()) and "muted" not in heard


async def test_an_opponent_who_leaves_is_reported_with_nothing_to_claim(server, table):
    _, ann, _, game = table
    await game.play("e2e4 e7e5")
    await server.drop(ann)
    assert await game.next("opponentGone") == {"type": "opponentGone", "gone": True}
    ann = await server.login("Ann")
    assert not (await game.next("opponentGone"))["gone"]
    await server.drop(ann)
    await server.advance(60)
    assert (await game.rest())[-1].items() >= {"status": "timeout", "winner": "black"}.items()


@pytest.mark.parametrize(
    ("client", "ended"), [("lichess-bot/2026 user:Bot", True), ("BotLi", False)]
)
async def test_only_lichess_bot_loses_its_game_stream_with_its_events(server, api, client, ended):
    bot, ann = await api(**{"User-Agent": client}), await server.login("Ann")
    path, game = await bot.play(ann)
    await (await bot.events()).next("gameStart")
    await bot.post(f"{path}/abort")
    assert [state["status"] for state in await game.rest()] == ([] if ended else ["aborted"])


async def test_a_restart_cuts_the_streams_and_the_game_goes_on_under_its_id(server, table):
    bot, _, path, game = table
    await game.play("e2e4 e7e5 g1f3")
    await server.restart()
    assert await game.rest() is None and await bot.event_stream.rest() is None

    assert (await bot.refusal(f"{path}/move/b8c6"))[0] == 503
    waiting = asyncio.create_task(bot.stream("/bot/game/stream/00000001"))
    await until(lambda: server.hall.presence.get("Bot").receiver.games)
    await server.advance(20)
    events = await bot.events()
    await server.login("Ann")
    await server.advance(2)
    assert (await events.next())["game"]["id"] == "00000001"
    full = json.loads(await (await waiting).line())
    assert (full["state"]["moves"], full["state"]["btime"]) == ("e2e4 e7e5 g1f3", 180_000)
    await bot.post(f"{path}/move/b8c6")


async def test_its_author_can_log_in_beside_a_bot_and_another_engine_takes_over(server, table):
    bot, _, path, game = table
    author = await server.login("Bot")
    assert "Your engine is playing" in author.greeting
    await game.play("e2e4 e7e5")
    await author.ask("set engine Other")
    assert await game.rest() is None
    assert (await bot.refusal(f"{path}/resign"))[0] == 409
    await (await bot.events()).next("gameStart")
    assert "you can't both be logged in" in await author.until_closed()


@pytest.mark.parametrize(("kind", "engine"), [("board", None), ("bot", "Bot API")])
async def test_a_persons_game_through_the_bot_api_is_an_engines(server, api, kind, engine):
    bob, ann = await api("Bob", computer=False), await server.login("Ann")
    await bob.post("/challenge/Ann", color="white")
    await ann.ask("accept")
    await bob.post(f"/{kind}/game/00000001/move/e2e4")
    assert server.hall.games.live[1].record.white.engine == engine


async def test_a_stream_that_nobody_reads_delays_nothing_and_is_dropped(unstarted, api, caplog):
    server = await unstarted.start(limits={"unread_output_kb": 64})
    bot, ann = await api(), await server.login("Ann")
    path, game = await bot.play(ann)
    with socket.socket() as deaf:
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        deaf.connect(("127.0.0.1", server.running.web_port))
        head = f"Host: x\r\nAuthorization: Bearer {bot.token}\r\n\r\n"
        deaf.send(f"GET /api/bot/game/stream/00000001 HTTP/1.1\r\n{head}".encode())
        streams = server.hall.presence.get("Bot").receiver.games
        await until(lambda: len(streams) == 2)
        unread = streams[1]
        while len(streams) == 2:
            unread.tell("Ann", "player", "a" * 30_000)
            await asyncio.sleep(0)
    assert "not being read" in caplog.text
    await ann.ask("e4")
    await bot.post(f"{path}/move/e7e5")
    assert [(await game.next())["moves"] for _ in range(2)] == ["e2e4", "e2e4 e7e5"]


async def test_a_bot_that_has_had_its_share_can_still_move(unstarted, api):
    server = await unstarted.start(limits={"work_seconds": 2})
    bot, ann = await api(), await server.login("Ann")
    path, _ = await bot.play(ann, "3 2 black")
    site = server.running.website.site
    site.budget_of("address", "127.0.0.1").charge(100, server.clock.now())
    await bot.get("/account")
    site.budget_of("player", "Bot").charge(100, server.clock.now())
    assert (await bot.refusal("/account", "GET"))[0] == 429
    await bot.post(f"{path}/move/e2e4")
    await bot.post(f"{path}/chat", text="hi")


async def test_a_flood_from_its_address_keeps_no_bot_from_returning_after_a_restart(server, api):
    bot = await api()
    await server.restart()
    server.running.website.site.budget_of("address", "127.0.0.1").charge(1000, server.clock.now())
    assert (await bot.get("/account"))["username"] == "Bot"
