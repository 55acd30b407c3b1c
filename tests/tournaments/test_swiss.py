import asyncio
import json
import random
import subprocess
import sys

import networkx
import pytest

from ics.tournaments import dutch, trf
from tests.cli.shell import shell
from tests.store.postgres import on_both
from tests.tournaments.playing import (
    ABSENT,
    PAUSE,
    draft,
    finish,
    pairs,
    play_on,
    play_out,
    play_round,
    standings,
    start,
    wait,
)


def names(count):
    return [f"P{number:02}" for number in range(count)]


async def test_the_pairings_are_those_of_an_independent_program(tmp_path):
    """Without byes or forfeits, over which the rules of py4swiss are a year older."""
    engines, files = map(pytest.importorskip, ("py4swiss.engines", "py4swiss.trf"))
    rng, event = random.Random(1), draft("swiss", names(20), games=1, rounds=5)
    for _ in range(5):
        (file := tmp_path / "t.trf").write_text(
            await trf.report(event, await trf.pairing_cards(event)), newline=""
        )
        theirs = engines.DutchEngine.generate_pairings(files.TrfParser.parse(file, strict=True))
        await play_round(event, lambda white, black: rng.choice([0, 0.5, 1, white < black]))
        seats = {(event.entrants[p.white - 1], event.entrants[p.black - 1]) for p in theirs}
        assert set(event.rounds[-1].seats) == seats


def test_the_faster_matching_is_that_of_networkx():
    pytest.importorskip("py4swiss")
    for seed in range(100):
        rng = random.Random(seed)
        graph = networkx.gnp_random_graph(rng.randint(2, 14), rng.random(), seed)
        bits = rng.choice([28, 29, 60, 61, 64, 700])
        for edge in graph.edges.values():
            edge["weight"] = rng.getrandbits(bits) - 2**27
        ours, theirs = dutch.min_weight_matching(graph), networkx.min_weight_matching(graph)
        assert set(map(frozenset, ours)) == set(map(frozenset, theirs))


@pytest.mark.parametrize("games", [1, 2])
async def test_the_tie_breaks_are_fides_with_byes_forfeits_and_withdrawals(games):
    rng, event = random.Random(games), draft("swiss", names(11), games=games, rounds=4)
    for number in range(4):
        await play_round(event, lambda white, black: rng.choice([0, 0.5, 1]))
        match = rng.choice(event.rounds[-1].matches)
        event.tally.count(match.results.pop(), -1)
        event.amend({"forfeits": event.forfeits | {match.pair: frozenset([match.first])}})
        event.withdrawn |= {match.first} if number % 2 else set()
        event.entrants += ["Late"] * (number == 1)
    report = await trf.report(event, await trf.pairing_cards(event))
    command = [sys.executable, "-m", "gacrux.tiebreakchecker", "-s", "-t", "PTS", "BH", "SB"]
    # The date says which year's rules apply.
    report = report.replace("1970", "2027").encode()
    done = await asyncio.to_thread(subprocess.run, command, input=report, capture_output=True)
    theirs = json.loads(done.stdout)["tiebreakResult"]["competitors"]
    assert {
        place.handle: [place.points, *place.tie_breaks] for place in await standings(event)
    } == {
        event.entrants[each["cid"] - 1]: list(map(float, each["tiebreakScore"])) for each in theirs
    }


async def test_it_ends_early_when_nobody_is_left_to_meet():
    event = await play_out(draft("swiss", "ABCD", games=1, rounds=5), lambda *_: 0.5)
    assert len(event.rounds) == 3


@on_both
async def test_a_swiss_with_a_bye_an_absentee_and_a_late_entry(server, web, capsys):
    words = 'swiss 1 0 games 1 rounds 3 open "Club [night]"'
    boss, ann, *_ = await start(
        server, words, ["Ann", "Bob", "Cyd", "Dee"], absent=["Eve", "Fay", "Gus"]
    )
    await wait(server, PAUSE)
    assert pairs(server) == ["Ann-Dee"]
    assert "Hal is in tournament 1" in await (await server.login("Hal")).ask("jointournament 1")
    await finish(server, max)
    await wait(server, ABSENT)
    shown = await ann.ask("tournament 1")
    assert "Called: Club__night_" in shown and "round 2 of 3" in shown
    assert "Eve" not in shown.partition("Round 2:")[2] and "Hal" in shown.partition("Round 2:")[2]
    await play_on(server, max)
    assert "No tournament 1" in await boss.ask("jointournament 1")

    await server.restart()
    told = (await web.api("/tournaments/1"))["tournament"]
    assert (told["status"], told["name"], told["round"]) == ("finished", "Club [night]", 3)
    assert told["standings"][0].items() >= {"handle": "Ann", "place": 1, "points": 3}.items()
    lines = (await web.get("/api/tournaments/1/trf")).page.splitlines()
    (eve,) = [line for line in lines if "Eve" in line]
    assert (eve[4:8], eve[14:17], eve[48:52], eve[80:84]) == ("   5", "Eve", "1500", " 0.0")
    assert eve[91:] == "   2 w -  0000 - Z  0000 - Z"
    await server.start_game()
    await finish(server)
    _, pgn, _ = await shell(server, capsys, "export", "--tournament", "1")
    assert pgn.count("[Event ") == pgn.count('[Event "Club (night)"]') > 3 and '[Round "3"]' in pgn
    assert "no tournament" in (await shell(server, capsys, "export", "--tournament", "2"))[2]
