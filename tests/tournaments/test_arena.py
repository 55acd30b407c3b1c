import random
from collections import Counter

from ics.tournaments.match import Result
from ics.tournaments.systems import system_of
from tests.tournaments.playing import (
    PAUSE,
    copying_each_commit,
    draft,
    each_revived,
    finish,
    live,
    pairs,
    play_on,
    standings,
    start,
    wait,
)

WAVE = PAUSE + 2


async def test_it_pairs_by_standing_without_rematches_and_leaves_nobody_out_twice():
    rng, event = random.Random(1), draft("arena", map(str, range(41)), games=1, duration=60)
    waited, gaps = dict.fromkeys(event.entrants, 0), []
    for _ in range(30):
        seats = await system_of(event).pair(event, waited)
        assert len(seats) >= 19
        waited = {name: ms + 1000 for name, ms in waited.items()}
        for white, black in seats:
            assert event.tally.last_opponent.get(white) != black
            gaps.append(abs(event.tally.points[white] - event.tally.points[black]) / 2)
            event.add(Result(0, white, black, rng.choice([0, 1, float(int(white) < int(black))])))
            waited[white] = waited[black] = 0
        assert max(waited.values()) <= 1000
    assert sorted(gaps)[len(gaps) // 2] <= 1
    assert all(abs(2 * event.tally.whites[n] - event.tally.games[n]) <= 4 for n in event.entrants)


async def test_players_join_pause_and_leave_until_the_time_is_up(server):
    boss, *_ = await start(server, "arena 1 0 unrated minutes 3")
    ann, bob, cyd = [await server.login(name, "jointournament 1") for name in ("Ann", "Bob", "Cyd")]
    await cyd.ask("pausetournament 1")
    await wait(server, WAVE)
    assert pairs(server) == ["Ann-Bob"]
    assert "Paused: Cyd" in await boss.ask("tournament 1")
    await finish(server, max)
    assert "about to play a tournament game" in await cyd.ask("match Ann")
    await wait(server, WAVE)
    assert pairs(server) == ["Bob-Ann"]  # since there is nobody else

    await cyd.ask("jointournament 1")
    await wait(server, 1)
    await finish(server, max)
    await wait(server, WAVE)
    assert pairs(server) == ["Cyd-Bob"]
    await ann.ask("leavetournament 1")
    await wait(server, 30)
    assert "you made no move, and are paused" in await cyd.heard()
    await wait(server, 100)
    assert not live(server) and "Issuing" in await cyd.ask("match Ann")

    await ann.ask("jointournament 1")
    await wait(server, WAVE)
    await server.play(bob, ann, "e4 e5")
    await wait(server, 30)
    assert "running" in await boss.ask("tournaments")  # its last game counts
    event = await play_on(server)
    assert [place[:3] for place in await standings(event)] == [
        *((1, "Ann", 2.5), (2, "Bob", 1.5), (3, "Cyd", 0))
    ]


async def test_a_crash_after_any_commit_leaves_the_standings_of_the_stored_games(server, tmp_path):
    present = ["Ann", "Bob", "Cyd", "Dee"]
    await start(server, "arena minutes 1", present)
    with copying_each_commit(server, tmp_path) as copies:
        whole = await play_on(server, max)
    assert len(copies) >= 6

    async for revived in each_revived(copies, present):
        event = await play_on(revived, max)
        games = await revived.sql("SELECT white_name, black_name, status FROM games")
        assert {status for *_, status in games} == {"finished"}
        wins = Counter(min(white, black) for white, black, _ in games)
        assert {place.handle: place.points for place in await standings(event)} == {
            name: wins[name] for name in present
        }
        assert (await standings(event))[0].handle == (await standings(whole))[0].handle == "Ann"


async def test_a_game_whose_player_does_not_return_after_a_restart_holds_nobody(server):
    await start(server, "arena minutes 10", ["Ann", "Bob"])
    await wait(server, WAVE)
    await server.restart()
    await server.login("Ann"), await server.login("Cyd", "jointournament 1")
    await (await server.login("Boss")).ask("jointournament 1 Cyd")
    await wait(server, 60 + WAVE)
    assert pairs(server) == ["Cyd-Ann"] and not server.hall.adjournments.all()
