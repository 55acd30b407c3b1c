"""Hosted engines on this machine's slots: real sandboxes, against scripted house bots."""

import re
import signal
import time
from datetime import UTC, datetime

import psutil
import pytest

from ics.errors import Forbidden
from ics.rules.outcome import Ending
from tests.course.school import School
from tests.hosting.conftest import python_engine
from tests.store.postgres import on_both
from tests.waiting import until

# The test positions come with 3 s on the clock, and a game with more.
IN_A_GAME = "if my_time > 10 and board.fullmove_number > 1: "
GIVES_UP = python_engine(f"{IN_A_GAME}print('about to fail'); 1 / 0")
SLOW = python_engine(f"{IN_A_GAME}time.sleep(1)")


def job_of():
    (job,) = [p for p in psutil.Process().children() if "ics.hosting.runner" in p.cmdline()]
    return job


def opponents(games, name):
    return [game.opponent_of(name).name for game in games]


@on_both
async def test_it_plays_the_rubric_once_and_then_the_pool_through_a_restart(host, web):
    await host.start({"last_games": 2})
    version = await host.hand_in("Ann", GIVES_UP)
    assert (await host.account("Ann")).computer
    await host.games("Ann", 1)
    await host.server.restart()
    games = await host.games("Ann", 3)
    assert opponents(games, "Ann")[:2] == ["BachChoy"] * 2 and games[2].terms.binding
    assert "BachChoy" not in opponents(games, "Ann")[2:]  # though it lost both
    assert games[0].color_of("Ann") != games[1].color_of("Ann")
    side = games[0].sides[games[0].color_of("Ann")]
    assert (side.hosted, side.engine) == (1, f"Ann v1 {version.digest[:8]}")
    assert 'HostedVersion "1"' in (await web.get(f"/api/games/{games[0].id}/pgn")).page

    await web.log_in("Ann")
    log = (await web.get(f"/engines/Ann/games/{games[0].id}")).page
    assert "about to fail" in log and "ZeroDivisionError" in log and "FEN: " in log
    assert "3 failures" in (await web.get("/engine")).page


async def test_the_owner_can_pause_go_back_and_ask_for_games(host):
    await host.start()
    ann = await host.server.login("Ann")
    await host.hand_in("Ann", GIVES_UP)
    await host.games("Ann", 1)
    assert re.search("Your engine is (paused|playing|about)", await ann.ask("hosted pause"))
    await until(lambda: not host.hosting.turns.current)
    await host.hand_in("Ann", GIVES_UP + b"# better")
    assert (await host.hand_in("Ann", b"def compute_move(:")).status == "failed"
    assert "has not been accepted" in await ann.ask("hosted use 3")
    assert re.search(r"\* +2 .*accepted.*\n +3 .*failed", await ann.ask("hosted"))
    assert 'Did you mean "PDQBach"' in await ann.ask("hosted play pdqbac")
    assert "has 1 against PDQBach to play" in await ann.ask("hosted use 1", "hosted play pdqbach")
    had = host.hosting.entries["Ann"].had
    await ann.ask("hosted resume")
    asked, after = (await host.games("Ann", had + 2))[had : had + 2]
    assert opponents([asked], "Ann") == ["PDQBach"] and not asked.terms.binding
    assert asked.sides[asked.color_of("Ann")].hosted == 1 and after.terms.binding
    assert (await host.hand_in("Ann", GIVES_UP + b"# better")).number == 2


async def test_nobody_can_move_for_a_hosted_engine_and_it_cannot_use_the_account(host):
    await host.start()
    early = await host.server.login("Ann")
    talk = "send_command('set 1 hacked'); send_command('resign'); kibitz('Hello')"
    await host.hand_in(
        "Ann", python_engine(f"{IN_A_GAME}{talk}; time.sleep(0.3)", "from ics.client import *")
    )
    game = await host.in_a_game("Ann")
    await early.expect("this login can chat and watch")
    ann, bob = await host.server.login("Ann"), await host.server.login("Bob")
    assert "both be logged in" in await early.until_closed()
    for command in ("resign", "a3", "match Bob", "211", "seek", "draw"):
        assert "but not play" in await ann.ask(command), command
    await bob.ask("tell Ann Good luck")
    await ann.expect("Good luck")
    ann.send("observe Ann")
    await ann.expect("kibitzes: Hello")
    assert "Hosted engine: Ann_v1" in await bob.ask("finger Ann")
    assert not game.settling and not (await host.account("Ann")).notes

    await ann.ask("hosted pause")
    await (await host.server.login("Boss", admin=True)).ask(f"adjudicate {game.number} draw")
    await until(lambda: not host.hosting.turns.current)
    assert "Issuing" in await ann.ask("match Bob")


async def test_a_game_whose_machine_dies_or_hangs_costs_nothing_and_is_played_again(host):
    await host.start()
    await host.hand_in("Ann", SLOW)
    for fault in (signal.SIGKILL, signal.SIGSTOP):
        game, job = await host.in_a_game("Ann"), job_of()
        confined = job.children(recursive=True)
        job.send_signal(fault)
        outcome = await until(lambda game=game: game.record.outcome)
        assert outcome.ending is Ending.FAULT_ABORT
        if fault == signal.SIGSTOP:
            job.resume()
        await until(lambda confined=confined: not any(map(is_alive, confined)))
    again = await host.in_a_game("Ann")
    assert opponents([again.record], "Ann") == ["BachChoy"]
    assert not (await host.account("Ann")).games_finished


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


async def test_hosted_engines_wait_for_a_slot_in_a_tournament_and_do_not_forfeit(host):
    await host.start(
        {"bots": {}}, slots=1, tournaments={"pause_seconds": 0.1, "absent_seconds": 0.5}
    )
    host.server.hall.pool.paused = True
    for name in ("Ann", "Bob"):
        await host.hand_in(name, GIVES_UP)
    boss = await host.server.login("Boss", admin=True)
    boss.send("starttournament roundrobin Ann Bob")
    await boss.expect("Tournament 1 is won by")
    games = await host.games("Ann", 2)
    assert all(game.white.hosted and game.black.hosted and game.terms.tournament for game in games)


@on_both
async def test_the_version_at_the_deadline_is_graded_on_its_later_games(host, web):
    server = await host.server.start(bots=True)
    school = School(server)
    await school.enrol("id\nann")
    await school.games("ann", "BachChoy", "+")  # by some engine on her own machine
    await server.stop()
    await host.start()
    await host.hand_in("ann", GIVES_UP)
    (early,) = (await host.games("ann", 1))[:1]
    deadline = datetime.fromtimestamp(time.time(), UTC).isoformat()
    rubric = {"hosted_only": True, "deadline": deadline, "pool_games": 1}
    await host.hand_in("ann", python_engine())
    await server.stop()
    had = (await server.sql("SELECT count(*) FROM engine_logs"))[0][0]
    await host.start(rubric)
    graded, pooled = (await host.games("ann", had + 2))[had : had + 2]
    assert [g.sides[g.color_of("ann")].hosted for g in (graded, pooled)] == [1, 1]
    ann = await host.account("ann")
    with pytest.raises(Forbidden, match="the deadline has passed"):
        await host.hosting.pause(ann, ann, paused=True)

    school.configure(f"[course]\nhosted_only = true\ndeadline = {deadline}\npool_games = 1")
    row = (await school.rows("grades"))["ann"]
    assert (row["BachChoy_games"], row["place"]) == ([graded.id], 1)
    school.configure("[course]\nhosted_only = true")
    counted = (await school.rows("grades"))["ann"]["BachChoy_games"]
    assert early.id in counted and 1001 not in counted


async def test_where_confinement_fails_nothing_is_run_and_the_submission_is_kept(
    host, tmp_path, monkeypatch, caplog
):
    (tmp_path / "bin").mkdir()  # a PATH without bubblewrap
    (mine := tmp_path / "mine.py").write_bytes(python_engine(top=f"open('{tmp_path}/ran', 'w')"))
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path / "bin"))
        await host.start()
        await until(lambda: "hosting: nothing, since bubblewrap is not installed" in caplog.text)
        await host.account("Ann")
        status, output = await host.submit("Ann", mine)
    assert status == 1 and "it is kept" in output and not (tmp_path / "ran").exists()
    await host.server.restart()
    await until(lambda: "Ann" in host.hosting.entries or not host.hosting._unbuilt)
    assert "FileNotFoundError" in await host.server.store.versions.build_log(
        await host.hosting.version(await host.account("Ann"), 1)
    )
