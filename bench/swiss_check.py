"""Sets our Swiss pairings beside those of another program, on seeded tournaments.

They have 9 to 120 entrants, with byes, forfeits, absences, withdrawals and late entries. The other
program is one with JaVaFo's command line, such as bbpPairings. Prints each round that differs.

    python bench/swiss_check.py "bbpPairings.exe --dutch"
"""

import argparse
import asyncio
import random
import shlex
import subprocess
import tempfile
from pathlib import Path

from launch import handle
from tqdm import trange

from ics.tournaments import trf
from ics.tournaments.match import Result
from ics.tournaments.regulations import Regulations
from ics.tournaments.systems import system_of
from ics.tournaments.tournament import Seats, Stage, Tournament

FORFEIT, WITHDRAWAL, LATE_ENTRY, RETURN = 0.05, 0.02, 0.3, 0.5


def new_swiss(size: int, rounds: int) -> Tournament:
    names = [handle(number) for number in range(size)]
    rules = Regulations(system="swiss", games=1, rounds=rounds)
    ratings = {name: 2500 - place for place, name in enumerate(names)}
    return Tournament(1, rules, names, 1.8e9, Stage.RUNNING, ratings=ratings)


def play(tournament: Tournament, seats: Seats, rng: random.Random) -> None:
    tournament.add_round(seats)
    forfeits = dict(tournament.forfeits)
    for match in tournament.rounds[-1].matches:
        if absent := frozenset(name for name in match.players if rng.random() < FORFEIT / 2):
            forfeits[match.pair] = absent
        else:
            by_rating = float(match.first < match.second)
            tournament.add(Result(0, *match.players, rng.choice([0, 0.5, 1, by_rating, by_rating])))
    leaving = {name for name in tournament.entrants if rng.random() < WITHDRAWAL}
    tournament.amend({"forfeits": forfeits, "withdrawn": tournament.withdrawn | leaving})


async def their_seats(program: str, tournament: Tournament, out: set[str]) -> Seats:
    report = await trf.report(tournament, await trf.pairing_cards(tournament), sitting_out=out)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "swiss.trf")).write_bytes(report.encode())
        done = subprocess.run([*shlex.split(program), file, "-p"], capture_output=True, text=True)
    names = [None, *tournament.entrants]
    pairs = (map(int, line.split()) for line in done.stdout.splitlines()[1:])
    return [(names[white], names[black]) for white, black in pairs]


async def check(program: str, count: int) -> int:
    rounds = differing = 0
    for seed in trange(count):
        rng = random.Random(seed)
        size = rng.randint(9, 120)
        tournament = new_swiss(size, rng.randint(4, min(9, size // 2)))
        for number in range(1, system_of(tournament).round_count(tournament) + 1):
            if number == 2 and rng.random() < LATE_ENTRY:
                tournament.amend({"entrants": [*tournament.entrants, handle(size)]})
            here = {name: 0 for name in tournament.entrants if rng.random() < RETURN}
            ours = await system_of(tournament).pair(tournament, here)
            seated = {name for seat in ours for name in seat}
            out = set(tournament.entrants if ours else tournament.withdrawn).difference(seated)
            theirs, rounds = await their_seats(program, tournament, out), rounds + 1
            if set(ours) != set(theirs):
                differing += 1
                print(f"seed {seed}, round {number}: ours", set(ours) - set(theirs), end=", ")
                print("theirs", set(theirs) - set(ours), flush=True)
            if not ours:
                break
            play(tournament, ours, rng)
    print(f"{differing} of {rounds} rounds differ, in {count} tournaments")
    return int(bool(differing))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="its command, without the file and -p")
    parser.add_argument("--tournaments", type=int, default=200)
    args = parser.parse_args()
    return asyncio.run(check(args.program, args.tournaments))


if __name__ == "__main__":
    raise SystemExit(main())
