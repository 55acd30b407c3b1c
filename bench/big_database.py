"""Times the lists, the pages and start-up on a database of 1,000,000 games, and on a tenth of it.

The two databases are built in FOLDER the first time, which takes minutes and about 2 GB. One
house bot has a third of all games, and one student's engine a fiftieth. It exits with 1 if an
answer takes 50 ms or more at the median. Linux only.

    python bench/big_database.py FOLDER
"""

import argparse
import http.client
import itertools
import os
import random
import re
import shutil
import socket
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import chess
from launch import PASSWORD, Launched, database, handle, insert, launch, register

from ics.core.account import Account
from ics.core.ratings import Rating
from ics.core.record import GameRecord, Ply, Side
from ics.core.results import HistoryEntry
from ics.core.terms import POOL_TERMS, Terms
from ics.rules.outcome import Ending, Outcome
from ics.rules.variants import VARIANTS
from ics.settings import BACHS
from ics.store import rows
from ics.store.rows import Row

SIZES = {"tenth": (1_000, 100_000), "whole": (10_000, 1_000_000)}
TARGET_MS = 50
BUSY_BOT = "BachChoy"
ADMIN, BUSY_PLAYER, PLAYER = handle(0), handle(1), handle(500)
STUDENTS = 200
YEARS = 3 * 365 * 86_400
BATCH = 10_000
TERMS = [
    *[POOL_TERMS] * 8,
    *[Terms(3, 2, rated=True)] * 6,
    Terms(3, 2),
    Terms(1, 0, rated=True),
    Terms(15, 10, rated=True),
    Terms(3, 2, rated=True, variant=VARIANTS["suicide"]),
    Terms(3, 2, rated=True, variant=VARIANTS["chess960"], fen=chess.STARTING_FEN),
]
OUTCOMES = [
    *(Outcome(Ending.RESIGNATION, color) for color in chess.COLORS for _ in range(3)),
    Outcome(Ending.AGREED_DRAW),
]
COMMANDS = [
    *("best", "hbest", "cbest"),
    *(
        f"{command} {name}"
        for command in ("rank", "finger", "history")
        for name in (PLAYER, BUSY_PLAYER, BUSY_BOT)
    ),
]
PAGES = [
    *("/", "/play", "/games", "/games?page=1000", "/games/5000", "/tournaments"),
    *("/rankings", "/rankings/211?page=9", "/rankings/211?page=95", "/rankings/wild"),
    *(f"/players/{name}" for name in (PLAYER, BUSY_PLAYER, BUSY_BOT)),
    *(f"/players/{BUSY_BOT}?page=1000", f"/grades/{handle(100)}", "/grades"),
    *("/api/rankings/211", "/api/games?status=finished", "/api/games/5000", "/api/games/5000/pgn"),
    *(f"/api/players/{BUSY_PLAYER}", f"/api/players/{BUSY_BOT}", f"/api/players/{BUSY_BOT}/games"),
]


def build(folder: Path, players: int, games: int, students: int = STUDENTS) -> None:
    """Under another name until it is whole, so that an interrupted build is not taken for one."""
    draft = folder.with_suffix(".part")
    shutil.rmtree(draft, ignore_errors=True)
    names = [*map(handle, range(players)), *BACHS]
    register(draft, names)
    accounts = [Account(name, key, house=name in BACHS) for key, name in enumerate(names, 1)]
    with database(draft) as connection:
        connection.executescript(f"""
            PRAGMA journal_mode = OFF;
            PRAGMA synchronous = OFF;
            PRAGMA cache_size = -1000000;
            UPDATE accounts SET admin = id = 1, house = id > {players}, computer = id % 3 = 2;
            UPDATE accounts SET computer = 1, password_hash = NULL WHERE house;
            INSERT INTO roster (account_id, course_id, name, email, team, manual, enrolled)
            SELECT id, handle, handle, '', '', NULL, 1 FROM accounts
                WHERE id BETWEEN 2 AND {students + 1};
        """)
        played = play(accounts, games)
        while batch := list(itertools.islice(played, BATCH)):
            insert(connection, "games", [game for game, _ in batch])
            insert(connection, "history", [row for _, history in batch for row in history])
            print(f"\r{folder}: {batch[-1][0]['id']:,} of {games:,} games", end="", file=sys.stderr)
        print(file=sys.stderr)
        ratings = ((a.id or 0, *rating) for a in accounts for rating in a.ratings.items())
        insert(connection, "ratings", list(itertools.starmap(rows.rating_row, ratings)))
        connection.commit()
    draft.rename(folder)


def play(accounts: list[Account], games: int) -> Iterator[tuple[Row, list[Row]]]:
    """Each game's row and its two history rows. The moves come from a small stock."""
    rng, began = random.Random(1), time.time() - YEARS
    stock = [(terms, random_moves(terms, rng)) for terms in TERMS * 5]
    for number, pair in zip(range(1, games + 1), pairs(accounts, rng), strict=False):
        (terms, moves), outcome = rng.choice(stock), rng.choice(OUTCOMES)
        seats = dict(zip(chess.COLORS, rng.sample(pair, 2), strict=True))
        when, sides, entries = began + YEARS * number / games, {}, []
        for color, account in seats.items():
            account.games_finished += 1
            before = account.rating(terms.category)
            sides[color] = Side(account.name, account.id, before.value, engine="Bench 1")
            after = None
            if terms.rated:
                after = account.ratings[terms.category] = drift(before, outcome.score(color), when)
                sides[color].rating_after = after.value
            played = account.games_finished
            entries.append(HistoryEntry(account, color, played, terms.category, after))
        clocks = dict.fromkeys(chess.COLORS, 60_000)
        record = GameRecord(number, terms, sides, when - 300, clocks, [], outcome, when)
        history = [rows.history_row(record, entry) for entry in entries]
        yield rows.game_row(record) | moves, history


def pairs(accounts: list[Account], rng: random.Random) -> Iterator[list[Account]]:
    people, bots = accounts[: -len(BACHS)], accounts[-len(BACHS) :]
    bot = next(account for account in bots if account.name == BUSY_BOT)
    others = [account for account in bots if account is not bot]
    shares = [
        (8, [bot], others),
        (24, [bot], people),
        (1, [people[1]], [bot]),
        (1, [people[1]], people[2:1000]),
        (10, people, others),
        (56, people, people),
    ]
    kinds = [kind for share, *kind in shares for _ in range(share)]
    while True:
        pair = [rng.choice(group) for group in rng.choice(kinds)]
        if pair[0] is not pair[1]:
            yield pair


def drift(rating: Rating, score: float, when: float) -> Rating:
    """In place of Glicko-2, which would take minutes more and give the database the same work."""
    return replace(
        rating,
        value=1500 + 0.995 * (rating.value - 1500) + 60 * (score - 0.5),
        rd=max(50, rating.rd * 0.9),
        wins=rating.wins + (score == 1),
        losses=rating.losses + (score == 0),
        draws=rating.draws + (score == 0.5),
        played_at=when,
    )


def random_moves(terms: Terms, rng: random.Random) -> Row:
    board, plies = terms.variant.board(terms.fen), []
    for _ in range(rng.randrange(40, 120)):
        if not board.is_game_over():
            board.push(rng.choice(list(board.legal_moves)))
            plies.append(Ply(board.peek(), rng.randrange(9000), rng.randrange(180_000)))
    sides = dict.fromkeys(chess.COLORS, Side("", None))
    row = rows.game_row(GameRecord(0, terms, sides, 0, dict.fromkeys(chess.COLORS, 0), plies))
    return {column: row[column] for column in ("moves", "spent", "clocks")}


class Prompt:
    def __init__(self, line: socket.socket) -> None:
        self._line = line
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._exchange(f"{ADMIN}\n{PASSWORD}")

    def ask(self, command: str) -> None:
        if not re.search(
            rb"\d\. \w+ +\d{3,4}|Finger of|History for", said := self._exchange(command)
        ):
            raise SystemExit(f"{command} answered {said!r}")

    def _exchange(self, text: str) -> bytes:
        self._line.sendall(f"{text}\n".encode())
        said = b""
        while not said.endswith(b"fics% "):
            if not (more := self._line.recv(65536)):
                raise SystemExit(f"the server hung up after {said!r}")
            said += more
        return said


class Browser:
    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port)
        form = "application/x-www-form-urlencoded"
        headers = {"Origin": f"http://127.0.0.1:{port}", "Content-Type": form}
        self._connection.request("POST", "/login", f"name={ADMIN}&password={PASSWORD}", headers)
        with self._connection.getresponse() as response:
            response.read()
            self._cookie = response.headers["Set-Cookie"].partition(";")[0]

    def get(self, path: str) -> None:
        self._connection.request("GET", path, headers={"Cookie": self._cookie})
        with self._connection.getresponse() as response:
            response.read()
            if response.status != 200:
                raise SystemExit(f"{path} answered {response.status}")


class Timing(NamedTuple):
    ms: float
    """The median."""
    cpu_ms: float
    """The server's, on average. It says more than `ms` when the machine is busy."""


def cpu_seconds(server: Launched) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def timed(server: Launched, work: Callable[[], None], runs: int) -> Timing:
    times, cpu = [], cpu_seconds(server)
    for _ in range(runs):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return Timing(1000 * statistics.median(times), 1000 * (cpu_seconds(server) - cpu) / runs)


def answer_times(server: Launched, runs: int) -> dict[str, Timing]:
    with socket.create_connection(("127.0.0.1", server.port)) as line:
        prompt, browser = Prompt(line), Browser(server.web_port)
        work = {command: partial(prompt.ask, command) for command in COMMANDS}
        work |= {path: partial(browser.get, path) for path in PAGES}
        return {name: timed(server, each, runs) for name, each in work.items()}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the databases are kept between runs")
    parser.add_argument("--runs", type=int, default=9, help="of each request")
    parser.add_argument("--starts", type=int, default=3, help="of each server")
    args = parser.parse_args()
    for size, (players, games) in SIZES.items():
        if not (args.folder / size).exists():
            build(args.folder / size, players, games)
    starts: dict[str, list[float]] = {size: [] for size in SIZES}
    answers = {}
    for _, size in itertools.product(range(args.starts), SIZES):
        print(f"starting a server on the {size}", file=sys.stderr)
        began = time.perf_counter()
        with launch(args.folder / size) as server:
            starts[size].append(time.perf_counter() - began)
            if size not in answers:
                answers[size] = answer_times(server, args.runs)
    print(f"{'ms':36}{'tenth':>8}{'whole':>8}{'its CPU':>9}")
    for name, whole in answers["whole"].items():
        mark = "  over the target" * (whole.ms >= TARGET_MS)
        print(f"{name:36}{answers['tenth'][name].ms:8.1f}{whole.ms:8.1f}{whole.cpu_ms:9.0f}{mark}")
    for size, times in starts.items():
        spread = f"{min(times):.2f} to {max(times):.2f}"
        print(f"start-up on the {size}: {statistics.median(times):.2f} s ({spread})")
    return int(any(whole.ms >= TARGET_MS for whole in answers["whole"].values()))


if __name__ == "__main__":
    raise SystemExit(main())
