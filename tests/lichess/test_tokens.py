import logging
import re

import pytest

from ics.store.tokens import MOST_TOKENS
from tests.cli.shell import shell
from tests.lichess.clients import Api
from tests.store.postgres import on_both
from tests.waiting import until


@on_both
async def test_the_shell_makes_lists_and_revokes_a_token(server, capsys, caplog):
    caplog.set_level(logging.DEBUG, "ics")
    await server.register("Bot", computer=True)
    status, out, _ = await shell(server, capsys, "token", "add", "bot", "--pool", "--label", "=v2")
    assert status == 0 and re.fullmatch(r"\w+\n", out)
    bot = Api(server, out.strip(), {})
    async with bot.session:
        events = await bot.events()
        assert [player.engine for player in server.hall.pool.entries] == ["=v2"]
        _, listed, _ = await shell(server, capsys, "token", "list", "--format", "csv")
        assert "1,Bot,'=v2,True" in listed.replace("true", "True").replace("yes", "True")
        assert (await shell(server, capsys, "token", "revoke", "1"))[0] == 0
        await server.running.services.upkeep.catch_up()
        await server.advance(5)
        assert await events.rest() is None
        assert await bot.refusal("/account", "GET") == (401, "No such token.")
        await until(lambda: not server.hall.pool.entries)
    status, _, error = await shell(server, capsys, "token", "revoke", bot.token)
    assert status == 1 and "no such token" in error
    stored = await server.sql("SELECT * FROM tokens"), await server.sql("SELECT * FROM audit")
    assert bot.token[4:] not in f"{stored}{listed}{error}{caplog.text}"
    assert [row[-1] for row in stored[1]] == ["token add Bot", "token revoke 1 of Bot"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["Nobody"], "there is no account"),
        (["BachChoy"], "is a house bot"),
        (["Ann", "--label", "x" * 41], "at most 40 characters"),
    ],
)
async def test_the_shell_says_why_it_makes_none(house, capsys, words, cause):
    await house.register("Ann")
    status, out, error = await shell(house, capsys, "token", "add", *words)
    assert (status, out) == (1, "") and cause in error


async def test_the_page_shows_a_token_once_and_revokes_only_ones_own(server, web, api):
    other = await api("Bob")
    assert (await web.get("/tokens")).headers["Location"] == "/login?next=/tokens"
    await web.log_in("Ann")
    for _ in range(2):  # a double click
        await web.post_form("/tokens", once="1", label="<b>v1", pool="on")
    page = (await web.get("/tokens")).page
    (secret,) = re.findall(r'id="secret">(\w+)', page)
    assert page.count("&lt;b&gt;v1") == 1 and secret not in (await web.get("/tokens")).page
    ann = Api(server, secret, {})
    async with ann.session:
        events = await ann.events()
        for number in ("1", "2"):
            await web.post_form("/tokens", revoke=number)
        await server.advance(5)
        assert await events.rest() is None
        assert (await ann.refusal("/bot/game/1/resign"))[0] == 401
    assert (await other.get("/account"))["username"] == "Bob"
    for once in range(MOST_TOKENS + 1):
        response = await web.post_form("/tokens", once=str(once + 2))
    assert response.status == 400 and "revoke one first" in response.page


async def test_a_token_is_tested_from_a_bare_body(server, api):
    bot = await api()
    status, answer = await bot.call("POST", "/token/test", data=f"{bot.token},wrong".encode())
    assert (status, answer.pop("wrong")) == (200, None)
    assert {"bot:play", "board:play"} < set(answer[bot.token]["scopes"].split(","))


async def test_a_call_needs_the_token_of_someone_who_is_not_banned(server, web, api):
    assert (await web.refusal("/stream/event"))[0] == 401
    bot, boss = await api(), await server.login("Boss", admin=True)
    events = await bot.events()
    await boss.ask("ban Bot")
    assert await events.rest() is None
    assert await bot.refusal("/stream/event", "GET") == (403, "Bot is banned from this server.")


async def test_only_an_account_without_games_becomes_a_bot(server, api):
    new = await api("New", computer=False)
    assert "title" not in await new.get("/account")
    await new.post("/bot/account/upgrade")
    await server.restart()
    assert (await new.get("/account"))["title"] == "BOT"
    ann, _ = await server.start_game(moves="e4 e5")
    await ann.ask("resign")
    await server.settle()
    assert "has played as a person" in (await (await api("Ann")).refusal("/bot/account/upgrade"))[1]
