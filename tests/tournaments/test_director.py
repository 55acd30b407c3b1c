import pytest

from tests.course.school import School
from tests.harness import FOOLS_MATE
from tests.tournaments.playing import (
    ABSENT,
    BUSY,
    FINISHED,
    PAUSE,
    copying_each_commit,
    each_revived,
    finish,
    live,
    pairs,
    play_on,
    standings,
    start,
    stored,
    wait,
    winners,
)


async def test_a_round_robin_is_played_in_colour_pairs_and_shown_as_a_crosstable(server):
    boss, ann, bob, cyd = await start(server, "roundrobin", ["Ann", "Bob", "Cyd"])
    assert "round 1: you have a bye" in await ann.heard()
    await wait(server, PAUSE)
    assert "playing game 1" in await ann.ask("tournament 1")
    assert "Bob checkmated" in await server.play(bob, cyd, FOOLS_MATE)
    await wait(server, PAUSE)
    assert pairs(server) == ["Cyd-Bob"]
    await finish(server)
    await play_on(server, max)
    shown = await boss.ask("tournament 1")
    assert "Tournament 1 is won by Ann." in shown
    assert (
        "No. Place  Player Points     SB    1    2    3\n"
        "  1     1  Ann         4      4    x    2    2\n"
        "  2     2  Cyd       1.5   0.75    0    x  1.5\n"
        "  3     3  Bob       0.5   0.75    0  0.5    x\n"
    ) in shown
    assert "round robin of 3, rated blitz 3 2; won by Ann." in await ann.ask("tournaments")
    assert "starttournament 1: roundrobin Ann Bob Cyd" in await boss.ask("audit")


async def test_a_knockout_of_draws_ends_with_a_decider_that_black_wins(server):
    _, ann, _ = await start(server, "knockout 1 0 unrated", ["Ann", "Bob"])
    event = await play_on(server)
    (games,) = event.results.values()
    assert [game.white for game in games[:6]] == ["Ann", "Bob"] * 3
    assert (len(games), await winners(event)) == (7, [games[6].black])
    heard = await ann.ask("tournament 1")
    assert "A draw wins it for Black" in heard and f"{games[6].black} wins the decider" in heard


async def test_house_bots_take_part_seeded_by_rating(house):
    boss, _ = await start(house, "knockout @bots", ["Ann"])
    await wait(house, PAUSE)
    assert pairs(house) == [
        *("Ann-PDQBach", "JSBach-BabyBach", "JackBach-ReBach", "StrongBach-BachChoy")
    ]
    assert await winners(await play_on(house, max)) == ["Ann"]
    assert "does not play ordinary" in await boss.ask("starttournament knockout Ann AntiBach")


async def test_the_class_and_the_pool_can_be_entered_whole(server):
    school = School(server)
    await school.enrol("id\nann1\nbob2\ngone")
    await school.rows("roster", "drop", "gone")
    await server.login("Cyd", "211"), await server.login("Dee", "211")
    await wait(server, 3)
    await server.login("Eve", "211"), await server.login("Idle")
    await start(server, "roundrobin @class @pool Eve")
    assert (await stored(server)).entrants == [
        "ann",
        "bob",
        "Cyd",
        "Dee",
        "Eve",
    ]


async def test_a_player_who_stays_in_the_pool_gets_the_tournament_game_first(server):
    names = ["Ann", "Cyd", "Bob", "Dee"]
    clients = [await server.login(name, "style 12", "211 stay") for name in names[:2]]
    await wait(server, 3)
    clients += [await server.login(name, "style 12", "211 stay") for name in names[2:]]
    await start(server, "roundrobin Ann Bob")
    await wait(server, 20)
    assert len(live(server)) == 1  # Bob waits for Ann, and is not paired with Dee
    assert "Bob is about to play a tournament game" in await clients[3].ask("match Bob")
    await finish(server)
    for pair in ("Ann-Bob", "Bob-Ann"):
        await wait(server, PAUSE)
        assert pair in pairs(server)
        await finish(server)
    await wait(server, 20)
    assert any("Ann" in pair for pair in pairs(server))
    assert not any(game.terms.tournament for game in live(server))


async def test_absentees_forfeit_after_a_wait_and_lose_no_rating(server):
    boss, _ = await start(server, "roundrobin", ["Ann"], absent=["Bob", "Cyd"])
    assert "Not logged in, and given 5 mins: Bob Cyd" in boss.answer
    await wait(server, ABSENT - 1)
    assert "waiting for Bob and Cyd" in await boss.ask("tournament 1")
    await wait(server, 2 + 2 * ABSENT)
    assert "  2     2  Bob         0      0   0f    x   0f" in await boss.ask("tournament 1")
    event = await stored(server)
    assert ((await standings(event))[0], await winners(event)) == ((1, "Ann", 4, (0,)), ["Ann"])
    assert not (await server.store.accounts.named("Bob")).ratings


async def test_a_latecomer_plays_and_one_who_leaves_forfeits_only_the_rest(server):
    await start(server, "roundrobin", ["Ann"], absent=["Bob"])
    await wait(server, ABSENT - 10)
    bob = await server.login("Bob")
    await wait(server, PAUSE)
    await finish(server, min)
    await server.drop(bob)
    await wait(server, ABSENT)
    assert [place.points for place in await standings(await play_on(server))] == [1, 1]


async def test_a_knockout_that_nobody_attends_has_no_winner(server):
    boss, *_ = await start(server, "knockout", absent=["Ann", "Bob", "Cyd"])
    await wait(server, 2 * ABSENT)
    assert "Tournament 1 ends with no winner" in await boss.heard()


async def test_one_who_hides_in_an_endless_game_forfeits(server):
    await server.start_game("Ann", "Cyd", "untimed")
    await start(server, "knockout Ann", ["Bob"])
    await wait(server, BUSY - 1)
    assert 1 in server.running.services.director.runs
    await wait(server, 1)
    assert await winners(await stored(server)) == ["Bob"]


async def test_an_aborted_game_is_played_again(server):
    boss, *_ = await start(server, "knockout", ["Ann", "Bob"])
    await wait(server, PAUSE)
    await boss.ask("adjudicate 1 abort")
    await wait(server, PAUSE)
    assert pairs(server) == ["Ann-Bob"]


async def test_a_game_resumes_after_a_restart_and_counts_once(server):
    _, ann, bob = await start(server, "knockout", ["Ann", "Bob"])
    await wait(server, PAUSE)
    await server.play(ann, bob, "f3 e5")
    await server.restart()
    ann, bob = await server.login("Ann"), await server.login("Bob")
    await wait(server, 2 * PAUSE)
    assert "Ann checkmated" in await server.play(ann, bob, "g4 Qh4#")
    event = await play_on(server)
    assert [game.game_id for games in event.results.values() for game in games] == [1, 2]
    assert await winners(event) == ["Bob"]


async def test_an_interrupted_game_is_aborted_if_a_player_does_not_come_back(server):
    _, ann, bob = await start(server, "knockout", ["Ann", "Bob"])
    await wait(server, PAUSE)
    await server.play(ann, bob, "e4 e5")
    await server.restart()
    bob = await server.login("Bob")
    await wait(server, ABSENT)
    assert "is won by Bob" in await bob.heard()
    assert server.hall.adjournments.of("Bob") == []
    assert not (await server.store.accounts.named("Ann")).ratings


@pytest.mark.parametrize(
    "words", ["knockout", "roundrobin games 1", "gauntlet games 1", "swiss games 1 rounds 2"]
)
async def test_a_crash_after_any_commit_leads_to_the_same_end(server, tmp_path, words):
    present = ["Ann", "Bob", "Cyd"]
    await start(server, f"{words} in 1", present, absent=["Abe"])
    with copying_each_commit(server, tmp_path) as copies:
        whole = await play_on(server, max)
    assert (await standings(whole))[0].handle == "Ann" and len(copies) >= 8

    async for revived in each_revived(copies, present):
        event = await play_on(revived, max)
        assert (await standings(event), event.forfeits) == (await standings(whole), whole.forfeits)
        assert [r.seats for r in event.rounds] == [r.seats for r in whole.rounds]
        assert await revived.sql(FINISHED) == await server.sql(FINISHED)
        assert not revived.hall.adjournments.all() and not live(revived)


async def test_withdrawing_and_cancelling(server):
    boss, ann, bob, cyd = await start(server, "roundrobin", ["Ann", "Bob", "Cyd"])
    await wait(server, PAUSE)
    assert "Only an administrator" in await ann.ask("leavetournament 1 Bob")
    assert "Bob has withdrawn" in await bob.ask("leavetournament 1")
    assert pairs(server) == ["Bob-Cyd"]
    await finish(server)
    await wait(server, PAUSE)
    assert pairs(server) == ["Ann-Cyd"]
    await boss.ask("canceltournament 1")
    await wait(server, ABSENT)
    assert "Game aborted" in await cyd.heard() and not live(server)
    await server.restart()
    shown = await (await server.guest()).ask("tournament 1")
    assert "; cancelled." in shown and "1.5f" in shown and "Withdrawn: Bob" in shown


async def test_mistakes_are_named(server):
    ann, boss = await server.login("Ann"), await server.login("Boss", admin=True)
    assert "Only an administrator" in await ann.ask("starttournament knockout Ann Boss")
    for words, complaint in {
        "starttournament ladder Ann Boss": "There are swiss, arena, roundrobin",
        "starttournament swiss minutes 5 Ann Boss": "a number of rounds",
        "starttournament swiss rounds 2 Ann Boss": "at most 1 round",
        "starttournament swiss rounds 3": "For players to sign up, give it a start",
        "starttournament swiss rounds 21 in 5": "rounds should be less than or equal to 20",
        "starttournament swiss games 4 rounds 11 in 5": "at most 40 games",
        "starttournament arena rounds 5": "a number of minutes",
        "starttournament knockout in 60 @top16": "takes 20 rated games to be ranked",
        "starttournament arena minutes 5 at 2020-01-01": "within the year to come",
        "starttournament arena minutes 5 at noon": "is not a time",
        "starttournament arena minutes 5 1800-1200": "the lower one first",
        "starttournament arena minutes 5 seed elo": "one of 211, lightning",
        "starttournament knockout minutes 5 Ann Boss": "only an arena its minutes",
        "starttournament gauntlet in 5": "Name first the player",
        "correctresult #1 1-0 why": "not a finished game of a tournament",
        "jointournament 1": "No tournament 1",
        "starttournament knockout Ann ann": "2 to 512 entrants, and that makes 1",
        "starttournament knockout Ann Bo": 'no registered player "Bo"',
        "starttournament knockout games 3 Ann Boss": "an even number",
        "starttournament knockout games": "N is a whole number",
        "starttournament knockout 0 0 Ann Boss": "not both 0",
        "starttournament knockout 999 0 Ann Boss": "at most 300 minutes",
        "starttournament knockout @all": "not @bots, @class, @pool",
        "canceltournament 1": "No tournament 1 is running",
        "tournament 1": "There is no tournament 1",
        "tournaments": "no tournament yet",
    }.items():
        assert complaint in await boss.ask(words), words


async def test_rematches_do_not_rewrite_a_tournament(server):
    boss, ann, bob = await start(server, "roundrobin", ["Ann", "Bob"])
    await play_on(server, max)
    for _ in range(3):
        await bob.ask("rematch")
        await ann.ask("accept", "resign")
    assert await server.sql("SELECT count(*), count(tournament_id) FROM games") == [(5, 2)]
    assert "won by Ann." in await boss.ask("tournament 1")

    await server.sql("UPDATE games SET tournament_id = 1")  # as older servers stored them
    await server.restart()
    assert "won by Ann." in await (await server.login("Ann")).ask("tournaments")
    assert (await server.store.archive.game(5)).terms.tournament is None
