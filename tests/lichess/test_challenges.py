import json

import pytest

from tests.waiting import until

CLOCK = {"clock.limit": "180", "clock.increment": "2"}


async def test_a_challenge_has_all_that_bots_read_and_its_game_takes_its_id(server, api):
    bot, ann = await api(), await server.login("Ann")
    await server.start_game("Cyd", "Dee")
    events = await bot.events()
    await ann.ask("match Bot 3 2")
    challenge = (await events.next("challenge"))["challenge"]
    assert (
        challenge.pop("challenger").items() >= {"id": "ann", "name": "Ann", "rating": 1500}.items()
    )
    assert challenge.pop("destUser")["title"] == "BOT"
    assert challenge == {
        "id": "00000002",
        "status": "created",
        "direction": "in",
        "rated": True,
        "speed": "blitz",
        "perf": {"name": "Blitz"},
        "variant": {"key": "standard", "name": "Standard"},
        "timeControl": {"type": "clock", "limit": 180, "increment": 2, "show": "3+2"},
        "color": "random",
        "finalColor": "white",
    }
    await server.start_game("Eve", "Fay")
    assert await bot.post("/challenge/00000002/accept") == {"ok": True}
    game = (await events.next())["game"]
    assert (game["id"], game["gameId"], game["fullId"][:8]) == ("00000002",) * 3
    assert "tournamentId" not in game and game["opponent"]["username"] == "Ann"
    assert (await bot.get("/account/playing"))["nowPlaying"] == [game]
    assert (await bot.refusal("/challenge/00000002/accept"))[0] == 404


async def test_a_new_event_stream_ends_the_old_and_replays_what_is_open(server, api):
    bot, ann = await api(), await server.login("Ann")
    first = await bot.events()
    await ann.ask("match Bot")
    second = await bot.events()
    replayed = await second.next()
    assert await first.rest() == [replayed]
    await bot.post(f"/challenge/{replayed['challenge']['id']}/accept")
    third = await bot.events()
    await bot.events()
    assert [each["type"] for each in await third.rest()] == ["gameStart"]


async def test_two_bots_hear_of_each_answer_with_its_reason(server, api):
    one, two, three = await api("One"), await api("Two"), await api("Three")
    sent, received, _ = await one.events(), await two.events(), await three.events()
    made = await one.post("/challenge/two", **CLOCK)
    assert made["challenger"]["title"] == "BOT" and not made["rated"]
    assert (await two.get("/challenge"))["in"][0]["id"] == made["id"]
    for client, verb in ((one, "accept"), (two, "cancel"), (three, "decline")):
        assert (await client.refusal(f"/challenge/{made['id']}/{verb}"))[0] == 404
    await two.call("POST", f"/challenge/{made['id']}/decline", json={"reason": "tooFast"})
    declined = (await sent.next("challengeDeclined"))["challenge"]
    assert (declined["declineReasonKey"], declined["destUser"]["name"]) == ("toofast", "Two")

    again = await one.post("/challenge/Two", **CLOCK)
    await one.post(f"/challenge/{again['id']}/cancel")
    assert (
        (await received.next("challengeCanceled"))["challenge"]["id"] == again["id"] != made["id"]
    )
    last = await one.post("/challenge/Two", **CLOCK)
    await server.advance(20)
    assert (await received.next("challengeCanceled"))["challenge"]["id"] == last["id"]


async def test_a_person_reads_why_a_bot_declines(server, api):
    bot, ann = await api(), await server.login("Ann")
    events = await bot.events()
    await ann.ask("match Bot")
    game_id = (await events.next())["challenge"]["id"]
    await bot.post(f"/challenge/{game_id}/decline", reason="casual")
    await ann.expect("Only an unrated game is wanted")


@pytest.mark.parametrize(
    "terms", ["suicide", "3 0 1 0", "antichess960", "antichess fen 8/8/8/p7/8/8/8/7R w"]
)
async def test_a_bot_is_offered_no_game_that_it_would_misread(server, api, terms):
    bot, ann = await api(), await server.login("Ann")
    events = await bot.events()
    ann.send(f"match Bot {terms}")
    await ann.expect("cannot follow")
    await bot.events()
    assert await events.rest() == []


@pytest.mark.parametrize(("answer", "done"), [("accept", "accepted"), ("decline", "declined")])
async def test_a_challenge_that_is_kept_alive_waits_for_its_answer(server, api, answer, done):
    bot, ann = await api(), await server.login("Ann")
    lines = await bot.stream("/challenge/Ann", keepAliveStream="true", **CLOCK)
    assert (await lines.next())["id"] == "00000001"
    await server.advance(60)
    await ann.ask(answer)
    assert await lines.rest() == [{"done": done}]


async def test_to_hang_up_withdraws_a_challenge_or_a_seek(server, api):
    bot, ann = await api(), await server.login("Ann")
    (await bot.stream("/challenge/Ann", keepAliveStream="true", **CLOCK)).hang_up()
    await ann.expect("withdraws")
    seek = await bot.stream("/board/seek", time="10.0", increment="5", ratingRange="")
    await ann.expect("seeking 10 5 unrated")
    seek.hang_up()
    await until(lambda: not list(server.hall.seeks))


async def test_a_seek_ends_when_it_is_met(server, api):
    bot, ann = await api(), await server.login("Ann")
    seek = await bot.stream("/board/seek", time="5", increment="0", ratingRange="1400-1600")
    await ann.ask("play Bot")
    assert await seek.rest() == [] and len(server.hall.games.live) == 1


async def test_to_ask_for_what_was_offered_starts_that_game(server, api):
    bot, ann = await api(), await server.login("Ann")
    events = await bot.events()
    await ann.ask("match Bot 3 2 unrated")
    offered = (await events.next())["challenge"]["id"]
    assert (await bot.post("/challenge/Ann", **CLOCK))["id"] == offered
    assert (await events.next("gameStart"))["game"]["id"] == offered


@pytest.mark.parametrize(
    ("name", "fields", "cause"),
    [
        ("An", {}, 'No player named "An"'),
        ("Bot", {}, "yourself"),
        ("Ann", {"clock.limit": "90"}, "whole minutes"),
        ("Ann", {"clock.limit": "-60"}, "clock.limit should be greater"),
        ("Ann", {"clock.limit": "6" + "0" * 400}, "at most 300 minutes"),
        ("Ann", {"days": "3"}, "no games by days"),
        ("Ann", {"variant": "bughouse"}, "The variants here are standard, chess960"),
        ("Ann", {"variant": "antichess", "fen": "8/8/8/p7/8/8/8/7R w"}, "cannot start from a FEN"),
        ("Ann", {"fen": "8/8"}, "not a FEN"),
        ("Ann", {"color": "green"}, "color should be"),
    ],
)
async def test_a_challenge_is_refused_with_its_cause(server, api, name, fields, cause):
    bot, _ = await api(), await server.login("Ann")
    status, reason = await bot.refusal(f"/challenge/{name}", **CLOCK | fields)
    assert status == 400 and cause in reason


async def test_matchmaking_finds_the_house_bots_and_gets_a_game(house, api):
    bot, _ = await api(), await house.login("Ann")
    events = await bot.events()
    listed = await (await bot.stream("/bot/online?nb=512")).rest()
    perfs = {each["username"]: each["perfs"] for each in listed}
    assert "Ann" not in perfs and list(perfs)[-1] == "Bot"
    assert perfs["BachChoy"]["blitz"]["games"] > 0 and list(perfs["AntiBach"]) == ["antichess"]
    assert (await bot.get("/user/bachchoy"))["perfs"] == perfs["BachChoy"]
    fields = {"rated": True, "clock.limit": 60, "clock.increment": 1, "fen": None, "days": None}
    _, made = await bot.call("POST", "/challenge/BachChoy", data=json.dumps(fields))
    assert (await events.next("gameStart"))["game"]["id"] == made["id"]
    await house.register("Away")
    assert await bot.get("/users/status?ids=bot,bachchoy,away,nobody") == [
        {"id": "bot", "name": "Bot", "title": "BOT", "online": True, "playing": True},
        {"id": "bachchoy", "name": "BachChoy", "title": "BOT", "online": True},
        {"id": "away", "name": "Away"},
    ]


async def test_a_pool_token_is_in_the_pool_while_its_event_stream_is_open(server, api):
    bot, ann = await api(pool=True), await server.login("Ann")
    await bot.get("/account")
    assert not server.hall.pool.entries
    events = await bot.events()
    await ann.ask("211")
    await server.advance(3)
    game = (await events.next("gameStart"))["game"]
    assert (game["source"], game["rated"]) == ("pool", True)
    assert "cannot be aborted" in (await bot.refusal(f"/bot/game/{game['id']}/abort"))[1]
    await bot.post(f"/bot/game/{game['id']}/resign")
    assert (await events.next())["game"]["status"] == {"name": "resign"}
    assert "Bot" in [player.name for player in server.hall.pool.entries]
    events.hang_up()
    await until(lambda: "Bot" not in [player.name for player in server.hall.pool.entries])
    await server.advance(10)
    assert not server.hall.presence.get("Bot")
