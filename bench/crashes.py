"""Kills a loaded server again and again, and checks each time that nothing was lost.

Registered players play short rated games as fast as a short pause allows. After each `kill -9`:
every result that anyone was told must be stored, once, with both rating changes; and each live
game must come back with the position and the clocks that its players saw at that ply.
With --stalls the server is also stopped now and then, for up to longer than a clock lasts. No game
may be lost on time, and no move may be charged for the stall.

Prints one JSON line. `rewind_ms` is the age, at the kill, of the oldest move that was lost.
"""

import argparse
import asyncio
import contextlib
import json
import random
import re
import signal
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import chess
from launch import PASSWORD, Launched, database, free_port, handle, launch, register

ADJUSTMENT = re.compile(r"rating adjustment: (\d+) --> (\d+)")
STALL_SECONDS = (1, 1, 2, 3, 20)  # a clock starts at 10, and gains one a move


@dataclass
class Player:
    name: str
    opponent: str
    challenges: bool
    finished: int = 0
    """The number of games in the player's history."""
    told: dict[int, tuple[int, int]] = field(default_factory=dict)
    """The rating before and after, by history number."""
    seen: dict[int, tuple[float, list[str]]] = field(default_factory=dict)
    """When each ply of the game in progress was shown, and its position and clocks."""
    resumed: int = 0
    killed_at: float = 0
    rewind: float = 0
    faults: list[str] = field(default_factory=list)

    async def play(self, port: int, rng: random.Random, playing: asyncio.Event) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)

        def send(line: str) -> None:
            writer.write(f"{line}\n".encode())

        challenge = f"match {self.opponent} 0 1" * self.challenges
        meet = f"+notify {self.opponent}\n{challenge or 'accept'}"
        send(f"{self.name}\n{PASSWORD}\niset ms 1\nstyle 12\n{meet}")
        continuing = False
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            while (line := (await reader.readline()).decode("latin-1")).endswith("\n"):
                if "<12>" in line:
                    playing.set()
                    fields = line.split()
                    self.note_board(fields, continuing)
                    continuing = False
                    if fields[19] == "1":
                        move = choose(fields, rng)
                        asyncio.get_running_loop().call_later(rng.uniform(0, 0.05), send, move)
                elif "Continuing" in line:
                    continuing = True
                elif "Challenge:" in line:
                    send("accept")
                elif "Try again" in line:  # a flooded server may refuse anything but a move
                    asyncio.get_running_loop().call_later(1, send, meet)
                elif "has arrived" in line:
                    send(challenge)
                elif found := ADJUSTMENT.search(line):
                    self.finished += 1
                    self.told[self.finished] = int(found[1]), int(found[2])
                    self.seen.clear()
                    send(challenge)

    def note_board(self, fields: list[str], continuing: bool) -> None:
        ply = 2 * (int(fields[26]) - 1) + (fields[9] == "B")
        state = fields[1:16] + fields[24:26]
        if continuing:
            self.resumed += 1
            if ply + 1 in self.seen:
                self.rewind = max(self.rewind, self.killed_at - self.seen[ply + 1][0])
            if ply in self.seen and not same_but_for_the_tick(self.seen[ply][1], state):
                self.faults.append(f"{self.name} saw {self.seen[ply][1]}, and got back {state}")
        self.seen = {earlier: sight for earlier, sight in self.seen.items() if earlier < ply}
        self.seen[ply] = time.monotonic(), state


def same_but_for_the_tick(before: list[str], after: list[str]) -> bool:
    """The running clock may have ticked between the start of the turn and the board."""
    clocks = zip(before[-2:], after[-2:], strict=True)
    return before[:-2] == after[:-2] and all(abs(int(a) - int(b)) < 250 for a, b in clocks)


def choose(fields: list[str], rng: random.Random) -> str:
    board = chess.Board.empty()
    for square, letter in enumerate("".join(reversed(fields[1:9]))):
        board.set_piece_at(square, None if letter == "-" else chess.Piece.from_symbol(letter))
    board.turn = fields[9] == "W"
    moves = list(board.legal_moves)
    return rng.choice(moves).uci() if moves and rng.random() > 0.08 else "resign"


async def play_until_killed(
    server: Launched, players: list[Player], rng: random.Random, stall: float
) -> float:
    started = [asyncio.Event() for _ in players]
    games = [p.play(server.port, rng, event) for p, event in zip(players, started, strict=True)]
    everyone = asyncio.gather(*games)
    async with asyncio.timeout(120):
        await asyncio.gather(*(event.wait() for event in started))
    if stall:
        await asyncio.sleep(rng.uniform(0, 0.5))
        server.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(stall)
        server.process.send_signal(signal.SIGCONT)
        await asyncio.sleep(1)
    await asyncio.sleep(rng.uniform(0.2, 1.2))
    killed_at = time.monotonic()
    server.process.kill()
    await everyone
    return killed_at


def audit(folder: Path, player: Player, killed_at: float) -> None:
    """Notes what is amiss in the player's stored games."""
    with database(folder) as connection:
        games = connection.execute(
            """SELECT number, iif(white, white_rating, black_rating), rating,
                      iif(white, black_rating_after, white_rating_after),
                      game_id IN (SELECT game_id FROM history JOIN accounts ON id = opponent_id
                                  WHERE handle = :name)
               FROM history JOIN games ON games.id = game_id
                            JOIN accounts ON accounts.id = account_id
               WHERE handle = :name ORDER BY number""",
            {"name": player.name},
        ).fetchall()
        standing = connection.execute(
            """SELECT value, wins + losses + draws FROM ratings
               JOIN accounts ON id = account_id WHERE handle = ?""",
            [player.name],
        ).fetchone()
        live = connection.execute(
            "SELECT id FROM games WHERE result = '*' AND ? IN (white_name, black_name)",
            [player.name],
        ).fetchall()
    stored = {number: (round(before), round(after)) for number, before, after, *_ in games}
    ratings = [1500.0] + [game[2] for game in games]
    checks = {
        "a result that was told is not stored": player.told.items() <= stored.items(),
        "a rating does not follow from the last": [game[1] for game in games] == ratings[:-1],
        "the opponent's half is missing": all(game[3] and game[4] for game in games),
        "the rating is not that of the last game": (standing or (1500, 0))
        == (ratings[-1], len(games)),
        "more than one game is unfinished": len(live) <= 1,
    }
    player.faults += [f"{player.name}: {fault}" for fault, holds in checks.items() if not holds]
    if len(games) > player.finished:  # it ended, and the kill came before the player was told
        player.finished, player.seen = len(games), {}
    if player.seen and not live:  # the game's very start was lost
        player.rewind, player.seen = (
            max(player.rewind, killed_at - min(player.seen.values())[0]),
            {},
        )
    player.killed_at = killed_at


def audit_the_clocks(folder: Path) -> tuple[int, list[str]]:
    """The most milliseconds that a move was charged, and the games that ran out of time."""
    with database(folder) as connection:
        games = connection.execute(
            "SELECT id, ending, spent FROM games WHERE minutes = 0"
        ).fetchall()
    longest = max(int(ms) for *_, spent in games for ms in spent.split())
    flagged = [game for game, ending, _ in games if re.match("time|no_show", ending or "")]
    return longest, [f"game {game} ended on time" for game in flagged]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--stalls", type=int, default=0, help="before so many of the kills")
    parser.add_argument("--floods", action="store_true", help="beside those of floods.py")
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    rng, ports = random.Random(args.seed), (free_port(), free_port())
    players = [Player(handle(n), handle(n ^ 1), n % 2 == 0) for n in range(2 * args.games)]
    stalled = rng.sample(range(args.kills), args.stalls)
    stalls = {kill: rng.choice(STALL_SECONDS) for kill in stalled}
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        folder = Path(name)
        register(folder, [player.name for player in players], light=True)
        if args.floods:
            from floods import flooding, prepare  # which needs Unix

            prepare(folder)
            stack.enter_context(flooding(["lists", "commands", "idle", "guesses"], *ports))
        for kill in range(args.kills):
            so_far = sum(len(player.faults) for player in players)
            print(f"kill {kill + 1} of {args.kills}; faults so far: {so_far}", file=sys.stderr)
            with launch(folder, ports=ports) as server:
                killed_at = asyncio.run(
                    play_until_killed(server, players, rng, stalls.get(kill, 0))
                )
            for player in players:
                audit(folder, player, killed_at)
        longest_move, flagged = audit_the_clocks(folder)
    report = {
        "kills": args.kills,
        "stalls": len(stalls),
        "longest_move_ms": longest_move,
        "results_told": sum(len(player.told) for player in players) // 2,
        "games_resumed": sum(player.resumed for player in players) // 2,
        "rewind_ms": round(max(player.rewind for player in players) * 1000),
        "faults": [fault for player in players for fault in player.faults] + flagged,
    }
    print(json.dumps(report))
    return int(bool(report["faults"]))


if __name__ == "__main__":
    raise SystemExit(main())
