#!/usr/bin/env python3
"""Load generator for a FICS-compatible server on 127.0.0.1. Prints one JSON line.

Logs in guests, pairs them, and replays seeded random games of 60-100 plies, checking
every style 12 position. After a warm-up it measures for --seconds, then hangs up.

  relay_ms     mover's send -> the opponent's <12> line
  fanout_ms    mover's send -> the last observer's <12> line (that game waits for it)
  result_ms    a resignation's send -> both players' and the observers' result line
  server_cpu_us_per_move   all CPU of --pid and its descendants, rematches included
  rss_kb_per_conn          RSS growth over the whole run: start the server afresh
  loadgen_cpu  near 1.0 means that this tool, not the server, set the rate and latency

Exit status is 1 if no move was relayed or any error was counted.
"""

from __future__ import annotations

import argparse
import asyncio
import importlib
import itertools
import json
import os
import random
import re
import resource
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import chess
from launch import PASSWORD, handle

HOST = "127.0.0.1"
MAX_CONNECTIONS = 18_000
MAX_LOGIN_FAILURES = 8
LOGIN_SECONDS, REPLY_SECONDS, WARMUP_SECONDS = 400.0, 15.0, 1.0
EVENT = re.compile(rb"<12> [^\n]*|\{Game [^\n}]*\} *(?:[01]|\*)|Illegal move|not your move")
Script = list[tuple[bytes, bytes]]  # per ply: the command, and how its <12> line starts
now = time.perf_counter


def make_script(rng: random.Random) -> Script:
    """A legal game in which no position repeats and no rule ends the game."""
    while True:
        board, seen, length = chess.Board(), {chess.STARTING_BOARD_FEN}, rng.randint(60, 100)
        script: Script = []
        while len(script) < length:
            move = rng.choice([m for m in board.legal_moves if m.promotion in (None, chess.QUEEN)])
            text = move.uci()[:4] + ("=q" if move.promotion else "")
            if board.is_castling(move):
                text = "o-o" if board.is_kingside_castling(move) else "o-o-o"
            board.push(move)
            if board.board_fen() in seen or board.halfmove_clock > 40 or board.is_game_over():
                break
            seen.add(board.board_fen())
            ranks = str(board).replace(" ", "").replace(".", "-").replace("\n", " ")
            script.append((f"{text}\n".encode(), f"<12> {ranks} {'BW'[board.turn]} ".encode()))
        else:
            return script


def usage(root: int | None) -> tuple[float, int]:
    """CPU seconds and RSS in KiB of a process and its descendants."""
    stats: dict[int, list[str]] = {}
    for path in Path("/proc").glob("[0-9]*") if root else ():
        with suppress(OSError):
            stats[int(path.name)] = (path / "stat").read_text().rpartition(")")[2].split()
    cpu, rss, tree = 0.0, 0, [pid for pid in stats if pid == root]
    for pid in tree:
        tree += [child for child, stat in stats.items() if int(stat[1]) == pid]
        with suppress(OSError):  # clock_getcpuclockid(3); /proc only counts 10 ms ticks
            cpu += time.clock_gettime(~pid << 3 | 2)
        cpu += (int(stats[pid][13]) + int(stats[pid][14])) / os.sysconf("SC_CLK_TCK")
        rss += int(stats[pid][21]) * resource.getpagesize() // 1024
    return cpu, rss


def percentiles(samples: list[float]) -> dict[str, float] | None:
    samples.sort()
    if not samples:
        return None
    found = {f"p{p}": samples[len(samples) * p // 100] for p in (50, 99)} | {"max": samples[-1]}
    return {name: round(seconds * 1e3, 2) for name, seconds in found.items()}


class Client(asyncio.Protocol):
    """One guest. Text goes to ask() while that waits, and otherwise to the table."""

    def __init__(self) -> None:
        self.name, self.text, self.open = "", b"", True
        self.table: Table | None = None
        self.waiter: tuple[bytes, asyncio.Future[re.Match[bytes]]] | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self.open = False
        if self.waiter and not self.waiter[1].done():
            self.waiter[1].set_exception(ConnectionResetError())

    def data_received(self, data: bytes) -> None:
        self.text = self.text[-4096:] + data
        if self.waiter:
            if not (found := re.search(self.waiter[0], self.text)):
                return
            if not self.waiter[1].done():
                self.waiter[1].set_result(found)
            self.waiter, self.text = None, self.text[found.end() :]
        elif self.table:
            lines, _, self.text = self.text.rpartition(b"\n")
            for event in EVENT.findall(lines):
                self.table.on_event(self, event)

    def send(self, line: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(line)

    def ask(self, line: str | None, pattern: bytes) -> asyncio.Future[re.Match[bytes]]:
        """Send a line, if any; the future resolves when the pattern comes back."""
        self.waiter = pattern, (reply := asyncio.get_running_loop().create_future())
        if line is not None:
            self.text = b""
            self.send(f"{line}\n".encode())
        self.data_received(b"")
        if not self.open:
            self.connection_lost(None)
        return reply


class Table:
    """Two players, and perhaps observers, replaying one game after another."""

    def __init__(self, run: Run, players: list[Client], observers: list[Client]) -> None:
        self.run, self.players, self.observers = run, players, observers
        self.script: Script = []
        self.ply, self.awaited, self.sent, self.began = 0, 0, 0.0, False
        self.ready, self.over = asyncio.Event(), asyncio.Event()
        for client in players + observers:
            client.table = self

    async def play(self) -> None:
        (a, b), board, run = self.players, rb"<12> [^\n]*\n", self.run
        try:
            while True:
                async with run.pairing, asyncio.timeout(REPLY_SECONDS):
                    challenge = b.ask(None, rb"Challenge:")
                    a.send(f"match {b.name} {run.minutes} 2 {run.rated}\n".encode())
                    await challenge
                    first, _ = await asyncio.gather(a.ask(None, board), b.ask("accept", board))
                    fields = first[0].decode().split()
                    watch = f"observe {fields[16]}"
                    await asyncio.gather(*(c.ask(watch, board) for c in self.observers))
                self.sides = (a, b) if fields[19] == "1" else (b, a)
                self.script, self.ply = run.rng.choice(run.scripts), 0
                self.over.clear()
                self.ready.set()
                await run.go.wait()
                await asyncio.sleep(run.think * run.rng.random())  # spread the tables out
                self.move()
                await self.over.wait()
                self.script = []
                async with asyncio.timeout(REPLY_SECONDS):
                    ends = [c.ask(None, rb"resigns\}") for c in (a, b, *self.observers)]
                    a.send(b"resign\n")
                    sent = now()
                    await asyncio.gather(*ends)
                run.results.append(now() - sent)
                run.told += 1
        except OSError as error:  # TimeoutError is one
            run.errors[f"pairing_{type(error).__name__}"] += 1
            self.ready.set()

    def move(self) -> None:
        if self.ply >= len(self.script):
            self.over.set()
            return
        self.ply += 1
        self.awaited, self.sent = 2 + len(self.observers), now()
        self.sides[(self.ply - 1) % 2].send(self.script[self.ply - 1][0])

    def on_event(self, client: Client, event: bytes) -> None:
        run = self.run
        if not self.script or not self.awaited:
            return
        if not event.startswith(b"<12>" if run.args.no_check else self.script[self.ply - 1][1]):
            kind = {b"<": "wrong_position", b"{": "game_ended_early"}.get(event[:1], "move_refused")
            run.errors[kind] += 1
            self.awaited = 0
            self.over.set()
            return
        self.awaited -= 1
        if client is self.sides[self.ply % 2]:
            run.relay.append(now() - self.sent)
        elif client not in self.players:
            self.last_observer = now() - self.sent
        if not self.awaited:
            if self.observers:
                run.fanout.append(self.last_observer)
            if run.think:
                asyncio.get_running_loop().call_later(run.think, self.move)
            else:
                self.move()


class Run:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.think, self.rng = args, args.think, random.Random(args.seed)
        self.minutes = max(3, 2 + int(args.seconds / 60))
        self.rated, self.accounts = "rated" if args.registered else "unrated", itertools.count()
        self.scripts = [make_script(self.rng) for _ in range(48)]
        self.clients: list[Client] = []
        self.relay: list[float] = []
        self.fanout: list[float] = []
        self.results: list[float] = []
        self.errors: Counter[str] = Counter()
        self.go, self.pairing = asyncio.Event(), asyncio.Semaphore(64)
        self.told, self.own_names, self.last_login = 0, False, now()

    async def login(self) -> None:
        loop, client = asyncio.get_running_loop(), Client()
        await loop.create_connection(lambda: client, HOST, self.args.port)
        try:
            prompt = client.ask(None, rb"login:")
            # Old servers accept() only when another socket wakes them.
            while not self.args.together and (await asyncio.wait([prompt], timeout=0.02))[1]:
                if self.clients:
                    self.clients[0].send(b"\n")
            await prompt
            if self.args.registered:
                client.name = handle(next(self.accounts))
                await client.ask(client.name, rb"password: ")
                await self.settle_in(client, PASSWORD)
                return
            own = "Load" + "".join(random.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZ", k=8))
            offer = await client.ask(own if self.own_names else "guest", rb'as "(\w+)":')
            client.name = offer[1].decode()
            if client.name.lower() == "guest":  # FICS 1.x takes the word for a name
                self.own_names = True
                client.transport.abort()
                await self.login()
                return
            await self.settle_in(client, "")
        except BaseException:
            client.transport.abort()
            raise

    async def settle_in(self, client: Client, last_answer: str) -> None:
        await client.ask(last_answer, rb"fics% ")
        await client.ask("set style 12", rb"Style 12 set")
        self.clients.append(client)
        self.last_login = now()

    async def login_many(self, count: int, deadline: float) -> None:
        while count and self.errors.total() < MAX_LOGIN_FAILURES and now() < deadline:
            count -= 1
            try:
                async with asyncio.timeout(60 if self.args.together else REPLY_SECONDS):
                    await self.login()
            except OSError as error:
                self.errors[f"login_{type(error).__name__}"] += 1

    async def login_all(self, count: int) -> None:
        at_once = count if self.args.together else 4  # old servers listen with a backlog of 5
        shares = [len(range(i, count, at_once)) for i in range(at_once)]
        await asyncio.gather(*(self.login_many(s, now() + LOGIN_SECONDS) for s in shares))

    async def leave_and_return(self, tables: list[Table], tasks: list[asyncio.Task[None]]) -> None:
        """The players of the last tables all hang up, log in again, and start new games."""
        await asyncio.sleep(self.args.seconds / 2)
        leaving = self.args.leaving // 2
        for table, task in zip(tables[-leaving:], tasks[-leaving:], strict=True):
            task.cancel()
            table.script = []
            for client in table.players:
                client.waiter = client.table = None
                client.transport.abort()
        gone = {client for table in tables[-leaving:] for client in table.players}
        del tables[-leaving:]
        self.clients = [client for client in self.clients if client not in gone]
        stayed = len(self.clients)
        await self.login_all(len(gone))
        for first in range(stayed, len(self.clients) - 1, 2):
            tables.append(Table(self, self.clients[first : first + 2], []))
            tasks.append(asyncio.create_task(tables[-1].play()))

    async def measure(self) -> dict[str, Any]:
        args = self.args
        wanted, (_, rss_idle), began = 2 * args.games + args.observers, usage(args.pid), now()
        await self.login_all(wanted)
        login_seconds = self.last_login - began
        logins = len(self.clients)
        cut = min(2 * args.games, max(2, logins - args.observers), logins) // 2 * 2
        players, observers = self.clients[:cut], self.clients[cut:][: args.observers]
        tables = [Table(self, players[i : i + 2], [] if i else observers) for i in range(0, cut, 2)]
        tasks = [asyncio.create_task(table.play()) for table in tables]
        with suppress(TimeoutError):
            async with asyncio.timeout(LOGIN_SECONDS):
                await asyncio.gather(*(t.ready.wait() for t in tables))
        self.go.set()
        await asyncio.sleep(WARMUP_SECONDS)
        self.relay, self.fanout, self.results = [], [], []
        (cpu0, _), start, own0 = usage(args.pid), now(), time.process_time()
        churn = [self.leave_and_return(tables, tasks)] if args.leaving else []
        await asyncio.gather(asyncio.sleep(args.seconds), *churn)
        (cpu1, rss), wall, own = usage(args.pid), now() - start, time.process_time() - own0
        moves, held = len(self.relay), sum(client.open for client in self.clients)
        stalled = sum(t.awaited > 0 and now() - t.sent > 5 for t in tables)
        self.errors += Counter(stalled=stalled, dropped=logins - held, not_in=wanted - logins)
        report = {
            "args": vars(args),
            "connections": held,
            "logins_per_s": round(logins / login_seconds, 1) if logins else 0,
            "moves_per_s": round(moves / wall, 1),
            "results_told": self.told,
            "result_ms": percentiles(self.results),
            "relay_ms": percentiles(self.relay),
            "fanout_ms": percentiles(self.fanout),
            "server_cpu_us_per_move": round((cpu1 - cpu0) / moves * 1e6, 1)
            if moves and rss
            else None,
            "server_cpu": round((cpu1 - cpu0) / wall, 2) if rss else None,
            "server_rss_mb": round(rss / 1024, 1) if rss else None,
            "rss_kb_per_conn": round((rss - rss_idle) / held, 1) if held and rss else None,
            "loadgen_cpu": round(own / wall, 2),
            "errors": dict(self.errors),
        }
        for task in tasks:
            task.cancel()
        for client in self.clients:
            client.waiter = client.table = None
            client.transport.abort()
        return report


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--games", type=int, default=50)
    parser.add_argument("--observers", type=int, default=0, help="all watch the first game")
    parser.add_argument("--think", type=float, default=0, help="seconds a move; 0 is flat out")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--pid", type=int, help="the server's pid, for CPU time and RSS")
    parser.add_argument("--registered", action="store_true", help="as launch.register makes them")
    parser.add_argument("--together", action="store_true", help="all log in at the same instant")
    parser.add_argument("--leaving", type=int, default=0, help="so many leave and return halfway")
    parser.add_argument("--no-check", action="store_true", help="accept any <12> line")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    if args.games < 1 or not 0 <= args.observers <= MAX_CONNECTIONS - 2 * args.games:
        parser.error(f"need at least one game and at most {MAX_CONNECTIONS} connections")
    if not (0 < args.seconds <= 600 and 0 <= args.think <= 60 and 0 < args.port < 65536):
        parser.error("need 0 < seconds <= 600, 0 <= think <= 60 and a valid port")
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    factory = None
    with suppress(ImportError):
        factory = importlib.import_module("uvloop").new_event_loop
    with asyncio.Runner(loop_factory=factory) as runner:
        report = runner.run(Run(args).measure())
    print(json.dumps(report))
    return int(bool(report["errors"]) or not report["moves_per_s"])


if __name__ == "__main__":
    raise SystemExit(main())
