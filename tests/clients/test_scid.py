import asyncio
import re

from tests.harness import PATIENCE


async def ask(scid, tcl):
    scid.send(tcl)
    return (await scid.expect(r"(?m)^answer .*\n")).rpartition("answer ")[2].strip()


async def shows(scid, tcl, pattern):
    """Waits until Scid has read what the server sent, and the command's value matches."""
    async with asyncio.timeout(PATIENCE):
        while not re.search(pattern, answer := await ask(scid, tcl)):
            await asyncio.sleep(0.05)
    return answer


async def test_a_registered_player_logs_in_lists_the_players_and_plays(server, desktop):
    bob = await server.login("Bob", "style 12", "set pin 1", computer=True)
    scid = await desktop.scid(server, "Ann")
    await bob.expect("Ann has connected")
    console = await shows(scid, ".fics.f.top.fconsole.f1.console get 1.0 end", "cshout set to 0")
    assert "There is no" not in console and "not found" not in console
    assert server.hall.presence.get("Ann").interface.startswith("Scid/")

    await ask(scid, ".fics.f.top select .fics.f.top.fplayer")
    await shows(scid, ".fics.f.top.fplayer.plist children {}", "^1 2$")
    rows = "lmap row {1 2} {lrange [.fics.f.top.fplayer.plist item $row -values] 0 1}"
    assert await ask(scid, rows) == "{{} Ann} {{C } Bob}"

    bob.send("match Ann 5 0 black")
    await scid.expect(r"dialog Challenge: Bob")
    for own, answer in ("f3", "e5"), ("g4", "Qh4#"):
        await shows(scid, "list $::fics::playing [sc_pos side]", "^1 white$")
        await ask(scid, f"addSanMove {own}")
        await bob.expect(rf"\) {own} ")
        bob.send(answer)
    await scid.expect("dialog 0-1 Ann checkmated")
    game = await shows(scid, "sc_game pgn -comments 0", r'Result "0-1"')
    assert re.search(r'White "Ann".*Black "Bob".*1\. ?f3 e5 2\. ?g4 Qh4#', game)
