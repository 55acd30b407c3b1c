"""Prove a position won, drawn or lost with best play.

The last line starts with win, draw, loss or unknown, for the side to move. Nothing but a proof is
reported: when the time runs out, the answer is unknown.
"""

import argparse
import math
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import chess

from engine import Request, Solution, Solver, is_compiled, warm_up
from engine.boards import board_of
from engine.notation import read_fen
from engine.request import START_FEN
from engine.solver import MEMORY_MB
from ics.config import load_settings
from ics.core.variants import CHESS960, SPELLINGS
from ics.errors import UserError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("fen", nargs="+", metavar="FEN", help="the position, or startpos")
    add(
        "--variant",
        type=str.lower,
        choices=SPELLINGS,
        default="chess",
        metavar="V",
        help="chess (the default), chess960, suicide or antichess",
    )
    add("--moves", default="", help="the moves played since, which count towards repetition")
    add("--seconds", type=float, default=60, metavar="N", help="when to give up (default: 60)")
    add(
        "--memory",
        type=int,
        default=MEMORY_MB,
        metavar="MB",
        help=f"the most that its tables and trees may take (default: {MEMORY_MB})",
    )
    add(
        "--tablebases",
        type=Path,
        action="append",
        metavar="DIR",
        help="a folder of Gaviota or Syzygy files (default: those under [engine] in the settings)",
    )
    add("--config", type=Path, metavar="FILE", help="the settings (default: ./config.toml, if any)")


def run(args: argparse.Namespace) -> int:
    if not 0 < args.seconds < math.inf:
        raise UserError("--seconds must be a number above 0")
    folders = args.tablebases or load_settings(args.config).engine.tablebases
    try:
        request = read_request(args)
        solver = Solver(memory_mb=args.memory, tablebases=folders)
        if not is_compiled(request.variant, prove=True):
            tell("Compiling the solver, which takes up to a minute, and only the first time.")
        warm_up(request.variant, prove=True)
        board = board_of(request)
        mover = chess.COLOR_NAMES[board.turn].title()
        tell(f"{mover} to move. Solving for up to {args.seconds:g} s, in {args.memory} MB.")
        solution = solve_with_progress(solver, request)
    except (OSError, ValueError) as error:
        raise UserError(str(error)) from None
    except MemoryError:
        raise UserError(f"this machine cannot spare {args.memory} MB; lower --memory") from None

    effort = f"{solution.nodes:,} nodes, {solution.seconds:.1f} s"
    print(f"Proof: {solution.method} ({effort})" if solution.proof else f"No proof ({effort})")
    if solution.line:
        print("Line:", board.variation_san(map(chess.Move.from_uci, solution.line)))
    print(verdict(solution, board))
    return 0


def read_request(args: argparse.Namespace) -> Request:
    chosen, fen = SPELLINGS[args.variant], " ".join(args.fen).strip("\"' ")
    fen = START_FEN if fen == "startpos" else fen
    chess960, variant = chosen is CHESS960, chosen.rules
    read_fen(fen, chess960, variant)
    board = board_of(Request(fen, chess960=chess960, variant=variant))
    if board.was_into_check():
        raise ValueError("bad FEN: the side that has just moved is in check")
    for word in re.sub(r"\b[0-9]+\.+", " ", args.moves).split():  # less any move numbers
        board.push(read_move(board, word))
    moves = tuple(move.uci() for move in board.move_stack)
    return Request(fen, moves, seconds=args.seconds, chess960=chess960, variant=variant)


def read_move(board: chess.Board, word: str) -> chess.Move:
    for read in (board.parse_uci, board.parse_san):
        try:
            if move := read(word):
                return move
        except ValueError:
            continue
    due = board.captures_compulsory and any(board.generate_legal_captures())
    why = ", where a capture is compulsory" if due else ""
    raise ValueError(f"--moves: {word[:20]!r} is not a legal move in {board.fen()}{why}")


def solve_with_progress(solver: Solver, request: Request) -> Solution:
    """Solve on a thread, so that Ctrl-C can end the work and still get its answer."""
    stop, known = threading.Event(), [Solution(None)]
    began, seconds = time.monotonic(), 0.0
    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(solver.solve, request, stop, on_progress=known.append)
        try:
            while not wait([work], timeout=max(1, seconds / 4)).done:
                latest, seconds = known[-1], time.monotonic() - began
                state = "proved; seeking a shorter line" if latest.proof else "no proof yet"
                tell(f"{seconds:5.0f} s {latest.nodes:14,} nodes  {state}")
        except KeyboardInterrupt:
            stop.set()
        return work.result()


def verdict(solution: Solution, board: chess.Board) -> str:
    if not solution.proof:
        moves = (solution.no_win_within + (board.uci_variant == "chess")) // 2
        return f"unknown: no win in {plural(moves)} or fewer" if moves else "unknown"
    if not solution.line:
        return f"{solution.proof}: the game is over"
    move = board.san(chess.Move.from_uci(solution.line[0]))
    if solution.proof == "draw":
        return f"draw: {move} holds it"
    length = ""
    if solution.plies:
        length = f" in {'' if solution.shortest else 'at most '}{plural((solution.plies + 1) // 2)}"
    return f"win{length}: {move}" if solution.proof == "win" else f"loss{length}, after {move}"


def plural(moves: int) -> str:
    return "1 move" if moves == 1 else f"{moves} moves"


def tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
