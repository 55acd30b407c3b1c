import pytest


@pytest.mark.parametrize(
    ("asked", "key", "move"),
    [
        ("threeCheck", "threeCheck", "e2e4"),
        ("racingKings", "racingKings", "h2h3"),
        ("wild/5", "fromPosition", "b8c6"),
    ],
)
async def test_a_bot_asks_for_a_variant_and_plays_it(server, api, asked, key, move):
    bot, ann = await api(), await server.login("Ann")
    await bot.events()
    await bot.post("/challenge/Ann", variant=asked, color="white")
    await ann.ask("accept")
    game = await bot.stream("/bot/game/stream/00000001")
    full = await game.next("gameFull")
    assert full["variant"]["key"] == key
    assert full["initialFen"][:8] == ("RNBQKBNR" if key == "fromPosition" else "startpos")
    await bot.post(f"/bot/game/00000001/move/{move}")
    assert (await game.next("gameState"))["moves"] == move


async def test_a_bot_drops_and_is_kept_from_what_lichess_lacks(server, api):
    bot, ann = await api(), await server.login("Ann")
    path, game = await bot.play(ann, "3 2 white crazyhouse")
    for theirs, own in ("e4", "d7d5"), ("exd5", "d8d5"), ("P@e4", "P@e5"):
        await ann.ask(theirs), await game.next("gameState")
        await bot.post(f"{path}/move/{own}")
        state = await game.next("gameState")
    assert state["moves"].endswith("P@e4 P@e5")
    await ann.ask("resign")
    assert (await bot.get("/account"))["perfs"]["crazyhouse"]["games"] == 1
    for name in "losers", "wild 0", "antichess superqueen", "antichess scrambled 1":
        assert "cannot follow" in await ann.ask(f"match Bot {name}")
