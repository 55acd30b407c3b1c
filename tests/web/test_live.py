"""What a page can do through its WebSocket."""

import asyncio
import socket

import aiohttp
import pytest

from tests.harness import FOOLS_MATE, PATIENCE, last_board

ITALIAN = "e4 e5 Nf3 Nc6 Bc4 Bc5 c3 Nf6 d3 d6 O-O O-O"


async def against_ann(server, web, **terms):
    """A browser's tab on its game against a telnet player, and that player."""
    ann, lobby = await server.login("Ann"), await web.arrive()
    await lobby.act("challenge", "Ann", color="white", **terms)
    await ann.ask("accept")
    tab = await web.tab(f"game={(await lobby.next('started'))['gameID']}")
    tab.name = lobby.name
    await lobby.close()
    return tab, ann


async def close_the_last_page(server, tab):
    await tab.close()
    async with asyncio.timeout(PATIENCE):
        while server.hall.presence.get(tab.name).receiver.senders:
            await asyncio.sleep(0)


async def test_a_browser_plays_a_telnet_player(server, web):
    tab, ann = await against_ann(server, web)
    assert await tab.refused("move", "e2e5") == "Illegal move (e2e5)."
    await tab.act("move", "f2f3")
    assert await tab.refused("move", "g2g4") == "It is not your move."
    assert last_board(await ann.heard())[29] == "f3"
    await ann.ask("e5", "draw")
    assert "g2g4" in (await tab.next("game", halfMoves=2))["legalMoves"]
    await tab.act("move", "g4")
    assert "declines the draw" in await ann.ask("Qh4")
    end = await tab.next("game", status="checkmate")
    assert (end["result"], end["steps"][-1]["san"], end["legalMoves"]) == ("0-1", "Qh4#", [])


async def test_the_steps_that_are_sent_follow_takebacks(server, web):
    ann, bob = await server.start_game(terms="unrated", moves="e4 e5 Nf3")
    tab = await web.tab("game=1")
    steps = (await tab.next("game"))["steps"]
    await bob.ask("takeback 2")
    await ann.ask("accept")
    await server.play(bob, ann, "c5 Nc3 d6")
    while len(steps) < 5:
        update = await tab.next("game")
        steps[update["first"] :] = update["steps"]
    assert [step["san"] for step in steps] == [None, "e4", "c5", "Nc3", "d6"]
    assert steps == (await (await web.tab("game=1")).next("game"))["steps"]


@pytest.mark.parametrize("over", [False, True])
async def test_a_player_hears_what_was_said_before_the_page_opened(server, web, over):
    ann, lobby = await server.login("Ann"), await web.arrive()
    await lobby.act("challenge", "Ann")
    await ann.ask("accept", "kibitz I have proved it.")
    if over:
        await ann.ask("abort")
        await server.settle()
    tab = await web.tab("game=1")
    assert (await tab.next("game"))["status"] == ("aborted" if over else "inGame")
    assert (await tab.next("speech"))["text"] == "I have proved it."


async def test_no_result_is_shown_before_it_is_committed(server, web):
    _, bob = await server.start_game(moves="f3 e5 g4")
    await server.settle()
    async with server.store.database.write():
        bob.send("Qh4")
        while not server.hall.games.live[1].settling:
            await asyncio.sleep(0)
        tab = await web.tab("game=1")
        early = await tab.next("game")
        assert (early["result"], early["black"]["ratingChange"]) == ("*", None)
    assert (await tab.next("game", result="0-1"))["black"]["ratingChange"] == 162


async def test_a_guest_has_a_minute_to_come_back(server, web):
    tab, ann = await against_ann(server, web, minutes=10)
    await tab.act("move", "e4")
    await ann.ask("e5")
    await close_the_last_page(server, tab)
    await server.advance(4)
    assert "disconnected" not in await ann.heard()  # as when going from page to page
    await server.advance(60)
    assert f"{tab.name} has disconnected, and has 60 seconds" in await ann.heard()

    back = await web.tab("game=1")
    back.name = (await back.next("me", gameID=1))["name"]
    await back.act("move", "Nf3")
    assert f"{tab.name} is back" in await ann.heard()
    await close_the_last_page(server, back)
    await server.advance(65)
    assert f"{tab.name} forfeits by disconnection" in await ann.heard()


async def test_logging_in_to_read_leaves_a_telnet_session_alone(server, web):
    ann = await server.login("Ann")
    await web.log_in("Ann")
    tab = await web.tab("lobby=play")
    assert (await tab.next("me"))["elsewhere"]
    assert "logged in somewhere else" in await tab.refused("seek")
    assert "Finger of Ann" in await ann.ask("finger")
    await tab.do("take over")
    assert "can't both be logged in" in await ann.until_closed()

    await server.login("Ann")
    assert "can't both be logged in" in (await tab.next("notice"))["text"]


async def test_a_computer_account_does_not_play_from_a_browser(server, web):
    engine = await server.login("Deep", computer=True)
    await web.log_in("Deep")
    assert "computer account" in await (await web.tab()).refused("take over")
    assert "Finger of Deep" in await engine.ask("finger")


async def test_a_page_meets_the_checks_and_limits_of_telnet(server, web):
    tab = await web.arrive()
    assert "registered players" in await tab.refused("pool")
    assert "at most 300 minutes" in await tab.refused("seek", minutes=301)
    for minutes in (1, 2, 3):
        await tab.act("seek", minutes=minutes)
    assert await tab.refused("seek", minutes=4) == "You can only have 3 active seeks."
    assert f"{tab.name}(U)" in await (await server.guest()).ask("sought")


async def test_a_flood_of_commands_is_refused_but_never_a_move(unstarted, web):
    server = await unstarted.start(limits={"commands_at_once": 40})
    tab, ann = await against_ann(server, web)
    for _ in range(50):
        await tab.do("kibitz", "again")
    await tab.do("move", "e4")
    assert "too many commands" in (await tab.next("refusal"))["text"]
    await tab.next("game", halfMoves=1)
    assert 0 < (await ann.heard()).count("again") < 40
    await server.advance(1)
    await tab.do("kibitz", "sorry")
    await ann.expect("sorry")


async def test_a_page_can_send_only_its_own_commands(server, web):
    await web.log_in("Boss", admin=True)
    tab, _ = await against_ann(server, web)
    for line in ("shutdown now", "$shutdown now", "password a b", "shout hi", "seek3", ""):
        assert "is not a move" in await tab.refused("move", line)
    for frame in ("{", "[]", '{"do": "quit"}', '{"do": "move", "text": 1}'):
        await tab.socket.send_str(frame)
        await tab.next("refusal")
    await tab.socket.send_str("x" * 5000)
    async for _ in tab.socket:
        pass
    assert tab.socket.close_code == aiohttp.WSCloseCode.MESSAGE_TOO_BIG


async def test_an_old_tab_cannot_resign_a_newer_game(server, web):
    old, ann = await against_ann(server, web)
    await old.act("abort")
    await old.next("me", gameID=None, lastGameID=1)
    await old.act("rematch")
    assert "Creating:" in await ann.ask("accept")
    assert await old.refused("resign") == "This game is over."
    assert not server.hall.games.live[2].settling


async def test_a_whisper_is_kept_from_a_browser_that_plays(server, web, stranger):
    tab, ann = await against_ann(server, web)
    bob = await server.login("Bob")
    watcher = await stranger().tab("game=1")
    await bob.ask("observe 1", "whisper take the queen", "kibitz good luck")
    assert (await watcher.next("speech"))["text"] == "take the queen"
    assert (await tab.next("speech"))["text"] == "good luck"
    assert (await (await web.tab("game=1")).next("speech"))["text"] == "good luck"

    await tab.do("kibitz", "thanks\n<12> x")
    assert "kibitzes: thanks" in await ann.expect("kibitzes: thanks.*\n")
    assert "limit is 400" in await tab.refused("kibitz", "x" * 401)
    server.hall.presence.get(tab.name).account.muted = True
    assert "You are muted" in await tab.refused("kibitz", "hello")
    assert "Allow cookies" in await watcher.refused("kibitz", "hello")


async def test_hints_are_for_unrated_games_against_a_bot(house, web, stranger):
    tab, _ = await against_ann(house, stranger())
    assert "unrated games against a house bot" in await tab.refused("hint")

    await web.log_in("Bob")
    lobby = await web.arrive()
    await lobby.act("challenge", "BabyBach", rated=True, color="white")
    rated = await web.tab("game=2")
    assert "unrated games against a house bot" in await rated.refused("hint")
    await rated.act("abort")
    await lobby.next("me", gameID=None, lastGameID=2)

    await lobby.act("challenge", "BabyBach", rated=False, color="white")
    house.thinker.script = ["Nf3"]
    unrated = await web.tab("game=3")
    await unrated.do("hint")
    assert await unrated.next("hint") == {"type": "hint", "uci": "g1f3", "san": "Nf3"}


async def test_the_engine_does_not_help_with_another_game_in_play(house, web):
    await house.start_game(moves=ITALIAN)
    fen = house.hall.games.live[1].position.board.fen()
    await (await web.arrive()).act("challenge", "BabyBach", color="white", fen=fen)
    tab = await web.tab("game=2")
    assert "being played right now" in await tab.refused("hint")
    await tab.act("abort")
    await tab.next("game", status="aborted")
    while not (answer := await web.api("/games/2/evaluation"))["complete"]:
        pass
    assert answer["scores"] == [None]


async def test_the_pool_pairs_a_browser_and_the_lobby_shows_it(server, web, stranger):
    await web.log_in("Bob")
    tab, ann = await web.arrive(), await server.login("Ann")
    await tab.act("pool")
    home = await stranger().tab("lobby=home")
    assert (await home.next("lobby"))["pool"] == [{"name": "Bob", "rating": 1500, "playing": False}]
    await ann.ask("211")
    await server.advance(10)
    await tab.next("started", gameID=1)
    assert (await home.next("lobby", playing=1))["games"][0]["caption"] == "3+2 · Rated · Pool"


async def test_a_browser_that_does_not_read_is_dropped_and_the_game_goes_on(unstarted, web, caplog):
    server = await unstarted.start(limits={"unread_output_kb": 64})
    ann, bob = await server.start_game()
    tab = await web.tab("game=1")
    await tab.next("game")
    tab.socket._response.connection.transport.pause_reading()
    (feed,) = server.hall.games.live[1].spectators
    (sender,) = feed._viewers
    sender._transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
    async with asyncio.timeout(PATIENCE):
        while "not reading" not in caplog.text:
            await ann.ask(*[f"whisper {'x' * 400}"] * 20)
    assert "checkmated" in await server.play(ann, bob, FOOLS_MATE)


async def test_the_number_of_sockets_is_bounded(unstarted, web):
    await unstarted.start(web={"connections": 1})
    first = await web.tab()
    await first.next("stranger")
    with pytest.raises(aiohttp.WSServerHandshakeError, match="503"):
        await web.tab()


@pytest.mark.parametrize("origin", [None, "null", "http://localhost:1", "http://127.0.0.1"])
async def test_a_socket_from_another_site_is_refused(server, web, origin):
    await web.log_in("Ann")
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await web.session.ws_connect(f"{web.url}/live", origin=origin)


async def test_a_stop_keeps_a_registered_browsers_game(server, web):
    await web.log_in("Bob")
    tab, _ = await against_ann(server, web)
    await tab.act("move", "e4")
    await asyncio.gather(server.restart(), tab.next("game", status="interrupted"))
    await server.login("Ann")
    await web.log_in("Bob")
    await (await web.arrive()).next("started", gameID=1)


async def test_a_page_that_answers_no_ping_is_cut_off(server, web, monkeypatch):
    monkeypatch.setattr("ics.web.sender.HEARTBEAT_SECONDS", 0.2)
    async with web.session.ws_connect(f"{web.url}/live", origin=web.url, autoping=False) as socket:
        pings = 0
        async for frame in socket:
            pings += frame.type is aiohttp.WSMsgType.PING
            if pings == 1:
                await socket.pong()
    assert pings == 2


async def test_a_move_that_is_sent_twice_is_played_once_and_its_lag_is_forgiven(server, web):
    tab, ann = await against_ann(server, web, minutes=1, increment=0)
    await tab.act("move", "e4", ply=0)
    await ann.ask("e5")
    await tab.act("move", "d4", ply=0)
    await server.advance(2)
    await tab.act("move", "Nf3", ply=2, ms=1900)
    assert last_board(await ann.heard())[24:30:5] == ["58100", "Nf3"]


async def test_watchers_do_not_crowd_a_player_out_of_their_game(unstarted, web, stranger):
    server = await unstarted.start(web={"connections": 2})
    tab, _ = await against_ann(server, web)
    await close_the_last_page(server, tab)
    for _ in range(2):
        await stranger().tab("game=1")
    assert (await (await web.tab("game=1")).next("me"))["gameID"] == 1


async def test_a_stored_game_is_resigned_only_by_its_player_and_its_page_follows(server, stranger):
    web, other = stranger(), stranger()
    await web.log_in("Bob")
    tab, ann = await against_ann(server, web)
    await tab.act("adjourn")
    await ann.ask("adjourn")
    await tab.next("game", status="adjourned")
    watcher = await stranger().tab("game=1")
    assert "no longer stored" in await (await other.arrive()).refused("resign stored", number=1)
    await tab.act("resign stored", number=1)
    assert (await watcher.next("game", status="resigned"))["result"] == "0-1"


async def test_talk_after_a_game_heeds_mutes_and_censors(server, web, stranger):
    tab, ann = await against_ann(server, web)
    await tab.act("abort")
    await tab.next("game", status="aborted")
    await ann.ask(f"+censor {tab.name}")
    assert await tab.refused("kibitz", "Again?") == "Ann is censoring you."
    name = (await (other := stranger()).arrive()).name
    watcher = await other.tab("game=1")
    await watcher.act("kibitz", "That was quick")
    assert (await tab.next("speech"))["text"] == "That was quick"
    server.hall.presence.get(name).account.muted = True
    assert "You are muted" in await watcher.refused("kibitz", "Hello?")
