import random

from ics.core.ratings import Rating
from ics.rules.variants import Category
from ics.store import rows, tables
from ics.store.accounts import insert_account
from tests.store.postgres import on_both


@on_both
async def test_any_part_of_a_list_is_that_part_of_the_whole(server):
    rng, now, rankings = random.Random(1), server.clock.wall(), server.store.rankings
    async with server.store.database.write() as connection:
        for n in range(80):  # on so few ratings that most are tied
            key = await insert_account(connection, f"P{n}", now, computer=n % 3 == 0)
            games, idle = rng.choice([19, 20, 30]), rng.choice([0, 1e7])
            rating = Rating(
                rng.uniform(1500, 1512), rng.choice([50, 60]), wins=games, played_at=now - idle
            )
            await connection.execute(
                tables.ratings.insert(), rows.rating_row(key, Category.POOL, rating)
            )
    everyone = await rankings.standings(Category.POOL, now)
    for computer in (None, True, False):
        whole = [s for s in everyone if s.ranked and computer in (None, s.computer)]
        for first in range(-3, len(whole) + 3, 2):
            expected = {n: s for n, s in enumerate(whole, 1) if first <= n <= first + 4}
            assert await rankings.places(Category.POOL, now, first, first + 4, computer) == expected
    ranked = [standing.account_id for standing in everyone if standing.ranked]
    for standing in everyone[::3]:
        account = await server.store.accounts.load(standing.account_id)
        place = await rankings.place_of(account, Category.POOL, now)
        assert place == (ranked.index(account.id) + 1 if standing.ranked else None)
    pages = [await rankings.page(Category.POOL, now, skip, 7) for skip in range(0, 90, 7)]
    paged = [(place, standing.account_id) for page in pages for place, standing in page]
    assert paged[: len(ranked)] == list(enumerate(ranked, 1))
    assert sorted(paged[len(ranked) :], key=str) == sorted(
        ((None, s.account_id) for s in everyone if not s.ranked), key=str
    )
