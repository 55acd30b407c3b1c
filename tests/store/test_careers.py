import pytest

from ics.core.account import Series
from ics.rules.variants import Category
from ics.store import careers
from tests.course.school import School
from tests.store.postgres import on_both

pytestmark = on_both


@pytest.fixture
async def school(house):
    await house.register("Ann"), await house.register("Bob")
    return School(house)


async def test_a_curve_takes_even_steps_in_one_category_up_to_the_last_game(school, monkeypatch):
    monkeypatch.setattr(careers, "POINTS_IN_A_CURVE", 4)
    store, ratings = school.server.store, {}
    ann = await store.accounts.named("Ann")
    for count, result in enumerate("+-+=++--+=", 1):
        await school.games("Ann", "Bob", result)
        await school.games("Ann", "Bob", "+", pool=True)
        ratings[count] = ann.ratings[Category.BLITZ].points
    curve = await store.careers.curve(ann, Category.BLITZ)
    assert [point[:2] for point in curve] == [(n, ratings[n]) for n in (1, 4, 7, 10)]
    assert await store.careers.curve(ann, Category.WILD) == []


async def test_pages_of_games_and_the_tally_against_the_house(school):
    own = await school.games("Ann", "BachChoy", "++=-")
    others = await school.games("Bob", "BachChoy", "+")
    await school.games("Ann", "BachChoy", "a")
    own += await school.games("Ann", "BachChoy", "+", rated=False)
    own += await school.games("Ann", "JackBach", "-") + await school.games("Ann", "Bob", "+")
    store = school.server.store
    ann = await store.accounts.named("Ann")
    for whose, ids in ((ann, own), (None, sorted(own + others))):
        pages = [await store.careers.games(whose, skip, 3) for skip in range(0, 12, 3)]
        assert [record.id for page in pages for record in page] == ids[::-1]
    tallies = await store.careers.against_the_house(ann)
    assert {bot: +tally for bot, tally in tallies.items()} == {
        "BachChoy": {1: 2, 0.5: 1, 0: 1},
        "JackBach": {0: 1},
    }


async def test_a_house_bots_tally_keeps_up_and_counts_no_game_twice(school):
    store = school.server.store
    for results, expected in (("+=", {1: 1, 0.5: 1}), ("", {1: 1, 0.5: 1}), ("+", {1: 2, 0.5: 1})):
        await school.games("JackBach", "BachChoy", results)
        tallies = await store.careers.against_the_house(await store.accounts.named("JackBach"))
        assert +tallies["BachChoy"] == expected


async def test_the_last_colours_are_read_back_even_after_a_look_at_the_player(school):
    await school.games("Ann", "BachChoy", "+++")  # White, Black, White, and so on
    await school.games("Ann", "BachChoy", "+", minutes=5)
    await school.games("Ann", "Bob", "+")
    await school.games("Ann", "BachChoy", "+", colors_picked=True)
    await school.server.restart()
    accounts = school.server.store.accounts
    ann = await accounts.named("Ann")
    assert await accounts.load(ann.id) is ann
    assert ann.last_color == {
        "Bob": True,
        "BachChoy": False,
        Series("BachChoy", "chess", 3, 2): True,
        Series("BachChoy", "chess", 5, 2): False,
    }
