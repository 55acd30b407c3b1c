import re

from tests.harness import FOOLS_MATE, boards


async def test_a_pool_game_is_played_watched_and_still_there_after_a_restart(server):
    ann, bob, cy = await server.login("Ann"), await server.login("Bob"), await server.guest()
    await ann.ask("211"), await bob.ask("211")
    await server.advance(10)
    start = re.search(r"Creating: (\w+) \(----\) (\w+) \(----\) rated blitz 3 2", await ann.heard())
    white, black = (ann, bob) if start[1] == "Ann" else (bob, ann)

    assert "You are now observing game 1." in await cy.ask("observe ann")
    heard = await server.play(white, black, FOOLS_MATE)
    end = f"{{Game 1 ({white.name} vs. {black.name}) {white.name} checkmated}} 0-1\n"
    assert end + "211 rating adjustment: 1500 --> 1662" in heard
    watched = await cy.heard()
    assert [board[29] for board in boards(watched)] == FOOLS_MATE.split()
    assert watched.index("Qh4#") < watched.index(end) < watched.index("Removing game 1")

    await server.restart()
    dee = await server.guest()
    assert (
        f" 1: + 1500 B 1500 {white.name}           [ br  3   2] A00 Mat Fri Dec 25, 05:10 UTC 2026"
    ) in await dee.ask(f"history {black.name}")
    assert re.search(r"211 +1662 +290\.3 +1 +0 +0 +1\n", await dee.ask(f"finger {black.name}"))
    assert re.search(r"211 +1338 +290\.3 +0 +1 +0 +1\n", await dee.ask(f"finger {white.name}"))
