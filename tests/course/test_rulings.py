"""Void games."""

import pytest

from ics.rules.variants import Category
from tests.harness import FOOLS_MATE
from tests.store.postgres import on_both

pytestmark = on_both


async def rating(server, name, category=Category.POOL):
    login = await server.store.accounts.login(name)
    found = (await server.store.accounts.find(login.id)).rating(category)
    return pytest.approx((found.value, found.rd, found.wins, found.draws, found.losses), abs=0.01)


async def test_a_void_game_leaves_the_grade_and_an_older_one_takes_its_place(school):
    await school.enrol("id\nann")
    first, *_, last = await school.games("ann", "BachChoy", "=" + "+" * 9 + "-")
    assert (await school.rows("grades"))["ann"]["total"] == 63

    assert (await school.run("void", str(last), "--reason", "a power cut"))[0] == 0
    row = (await school.rows("grades"))["ann"]
    assert (row["total"], row["BachChoy_games"][0], row["BachChoy_all_played"]) == (66.5, first, 10)
    assert (await school.run("export"))[1].count('[Void "1"]') == 1

    for words, cause in (
        ([str(last), "--reason", "again"], "already void"),
        ([str(first)], "give a reason"),
        ([str(first), "--undo"], "not void"),
        (["99999", "--reason", "x"], "no finished game"),
    ):
        assert (await school.run("void", *words))[0] == 1 and cause in school.said
    assert (await school.run("void", str(last), "--undo"))[0] == 0
    assert (await school.rows("grades"))["ann"]["total"] == 63


@pytest.mark.parametrize("index", [0, 2, 4])
async def test_the_rating_is_as_if_the_game_had_not_been_played(school, index):
    server, results, ids = school.server, "+-=++", []
    prof = await server.login("Prof", admin=True)
    for name in ("Ann", "Twin"):
        await server.register(name)
    for number, result in enumerate(results):
        ids.append(school.next_id)
        await school.pool_games("Ann", result)
        await school.pool_games("Twin", result * (number != index))
    before = await rating(server, "Ann")

    assert "is void" in await prof.ask(f"void #{ids[index]} a power cut")
    assert (await rating(server, "Ann")).expected == await rating(server, "Twin") != before.expected
    assert "counts again" in await prof.ask(f"unvoid #{ids[index]}")
    assert (await rating(server, "Ann")).expected == before

    await prof.ask(f"void #{ids[index]} a power cut")
    for name in ("Ann", "Twin"):
        await school.pool_games(name, "-+")
    await server.restart()
    assert (await rating(server, "Ann")).expected == await rating(server, "Twin")


async def test_a_ruling_from_the_shell_reaches_players_who_are_online(school):
    server = school.server
    ann, bob = await server.start_game(moves=FOOLS_MATE)
    await server.settle()
    after_one = await rating(server, "Bob", Category.BLITZ)
    await school.run("void", "1", "--reason", "a test")
    await server.running.services.upkeep.catch_up()

    await server.start_game(ann, bob, moves=FOOLS_MATE)
    await server.restart()
    assert (await rating(server, "Bob", Category.BLITZ)).expected == after_one
