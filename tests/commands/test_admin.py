import re

import pytest

from ics.commands.registry import COMMANDS, Rank
from tests.harness import PASSWORD


@pytest.fixture
async def admin(server):
    return await server.login("Root", admin=True)


async def deeds(admin):
    return re.findall(r"2026  Root: (.*)", await admin.ask("audit"))


async def try_login(server, name, password):
    client = await server.connect()
    client.send(name, password)
    return await client.expect(r"Invalid password|Starting FICS session|is banned")


async def test_each_is_refused_to_others(server, admin):
    who = {Rank.ADMIN: "an administrator", Rank.STAFF: "an administrator or an assistant"}
    names = {name: who[command.rank] for name, command in COMMANDS.items() if command.rank in who}
    assert {"addplayer", "resetpassword", "kick", "ban", "mute", "announce"} <= set(names)
    assert {"postnews", "adjudicate", "pausepool", "shutdown"} <= set(names)
    for client in (await server.login("Ann"), await server.guest()):
        for name, allowed in names.items():
            assert f'Only {allowed} can use "{name}".' in await client.ask(f"{name} Ann")
        assert "shutdown" not in await client.ask("help")
    assert await deeds(admin) == []


async def test_accounts_are_made_and_reset_without_a_password_in_the_audit_log(server, admin):
    first = re.search(r"the password (\w+)", await admin.ask("addplayer Ann computer"))[1]
    assert "Starting" in await try_login(server, "Ann", first)
    assert "Finger of Ann(C):" in await admin.ask("finger Ann")
    second = re.search(r"the password (\w+)", await admin.ask("resetpassword ann"))[1]
    assert "Invalid" in await try_login(server, "Ann", first)
    assert "Starting" in await try_login(server, "Ann", second)
    assert await deeds(admin) == ["addplayer Ann computer", "resetpassword Ann"]


async def test_kick_needs_the_whole_name_and_spares_administrators(server, admin):
    ann = await server.login("Ann")
    assert "typed in full" in await admin.ask("kick an")
    assert "Root is an administrator;" in await admin.ask("kick root")
    await admin.ask("kick ann flooding")
    assert "You have been disconnected by an administrator." in await ann.until_closed()
    assert "Starting" in await try_login(server, "Ann", PASSWORD)
    assert await deeds(admin) == ["kick Ann flooding"]


async def test_a_ban_outlasts_a_restart(server, admin):
    ann = await server.login("Ann")
    await admin.ask("ban Ann")
    assert "You have been banned" in await ann.until_closed()
    await server.restart()
    assert "Ann is banned" in await try_login(server, "Ann", PASSWORD)
    admin = await server.login("Root")
    await admin.ask("unban Ann")
    assert "Starting" in await try_login(server, "Ann", PASSWORD)
    assert await deeds(admin) == ["ban Ann", "unban Ann"]


async def test_a_muted_player_can_play_and_appeal_but_not_talk(server, admin):
    ann, bob = await server.start_game()
    await admin.ask("mute Ann")
    talk = [
        "tell bob a",
        "say b",
        "shout c",
        "it d",
        "kibitz e",
        "tell 1 f",
        "message bob g",
        "set 1 h",
    ]
    assert (await ann.ask(*talk)).count("You are muted") == len(talk)
    assert await bob.heard() == ""
    assert "<12>" in await ann.ask("e4", "tell root sorry")
    assert "Ann tells you: sorry" in await admin.ask("unmute Ann")
    assert "(told Bob)" in await ann.ask("say hi")


async def test_announcements_reach_everyone_and_news_each_login_once(server, admin):
    ann = await server.login("Ann", "set shout 0", "+censor root")
    await admin.ask("announce Pizza is here", "postnews Deadline on Friday")
    assert "**ANNOUNCEMENT** from Root(*): Pizza is here" in await ann.heard()
    await server.advance(1)
    assert "1 (Fri, Dec 25) Deadline on Friday" in (await server.login("Bob")).greeting
    await server.drop(await server.login("Bob"))
    assert "Deadline" not in (await server.login("Bob")).greeting
    assert "Deadline on Friday" in await ann.ask("news 1")
    await admin.ask("removenews 1")
    assert "There is no news." in await ann.ask("news")


@pytest.mark.parametrize(
    ("typed", "ending"),
    [
        ("1 0-1", "Bob wins by adjudication} 0-1"),
        ("ann bob white", "Ann wins by adjudication} 1-0"),
        ("1 draw", "Game drawn by adjudication} 1/2-1/2"),
        ("1 abort", "Game aborted by adjudication} *"),
    ],
)
async def test_a_live_game_is_adjudicated(server, admin, typed, ending):
    ann, _ = await server.start_game(moves="e4 e5")
    await admin.ask(f"adjudicate {typed}")
    await server.settle()
    assert ending in await ann.heard()
    assert (await deeds(admin))[0].startswith("adjudicate game 1 (Ann vs. Bob)")


async def test_a_stored_game_is_adjudicated_in_its_players_absence(server):
    await server.start_game(moves="e4 e5")
    await server.restart()
    admin = await server.login("Root", admin=True)
    assert "Name White first." in await admin.ask("adjudicate Bob Ann 1-0")
    await admin.ask("adjudicate Ann Bob 1-0")
    assert re.search(r" 1: \+ 1500 W 1500 Bob .* Adj ", await admin.ask("history Ann"))
    assert " 1338 " in await admin.ask("finger Bob")


async def test_a_paused_pool_keeps_its_entrants(server, admin):
    await admin.ask("pausepool")
    ann, _ = await server.login("Ann", "211"), await server.login("Bob", "211")
    await server.advance(60)
    assert "paused" in ann.greeting and await ann.heard() == ""
    await admin.ask("resumepool")
    await server.advance(3)
    assert "Creating:" in await ann.heard()
    assert await deeds(admin) == ["pausepool", "resumepool"]


async def test_a_shutdown_counts_down_and_can_be_cancelled(server, admin):
    ann = await server.login("Ann")
    await admin.ask("shutdown 20", "shutdown cancel")
    await server.advance(100)
    await admin.ask("shutdown 45")
    await server.advance(44.9)
    assert re.findall(r"shuts down in (\d+)", await ann.heard()) == ["20", "45", "30", "10"]
    assert not server.running.stopping.is_set()
    await server.advance(0.1)
    assert server.running.stopping.is_set()


async def test_a_guest_does_not_shed_a_mute_or_a_ban_with_the_name(server, admin):
    await server.guest("Troll")
    assert "(shown to administrators): 127.0.0.1, muted" in await admin.ask("mute troll", "f troll")
    again = await server.guest("Ogre", "set busy rude")
    assert "You are muted" in await again.ask("shout rude")
    ann = await server.login("Ann")
    assert not re.search("rude|127", await ann.ask("finger ogre", "variables ogre"))

    await admin.ask("ban Ogre")
    refused = await server.connect()
    refused.send("guest")
    await refused.expect("guest connections have been prevented")
    assert "(shouted to" in await (await server.login("Ann")).ask("shout hi")
    await admin.ask("unban ogre", "unmute ogre")
    assert "(shouted to" in await (await server.guest()).ask("shout sorry")


async def test_a_guest_gives_way_to_an_account_of_that_name(server, admin):
    guest = await server.guest("Troll")
    await admin.ask("addplayer Troll")
    assert "has just been registered" in await guest.until_closed()
