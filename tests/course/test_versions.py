"""An account's engine versions, as its owner and its rivals see them."""

from ics.rules.variants import Category


async def test_a_new_version_widens_the_deviation_and_is_listed(school, web):
    server = school.server
    await server.register("Ann")
    ann = await server.login("Ann", "style 1")
    account = server.hall.presence.get("Ann").account
    await school.games("Ann", "BachChoy", "+-" * 15, pool=True, engine="Mine 1")
    settled = account.rating(Category.POOL).rd
    await school.games("Ann", "BachChoy", "+", pool=True, engine="<Mine> 2")
    assert account.rating(Category.POOL).rd > 2 * settled

    rows = [line.split() for line in (await ann.ask("finger")).splitlines()[-3:] if "Mine" in line]
    assert [(games, score, name) for games, score, _, name, _ in rows] == [
        ("1", "1", "<Mine>"),
        ("30", "15", "Mine"),
    ]
    assert "&lt;Mine&gt; 2" in (await web.get("/players/Ann")).page
