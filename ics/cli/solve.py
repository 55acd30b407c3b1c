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
from engine.solver import MEMORY_MB
from engine.variants import plays, rules_of
from ics.config import load_settings
from ics.errors import UserError
from ics.rules.notation import CaptureDue, parse_move
from ics.rules.variants import SPELLINGS
from ics.text.typed import counted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("fen", nargs="+", metavar="FEN", help="the position, or startpos")
    add(
        "--variant",
        type=str.lower,
        choices=[w for w, v in SPELLINGS.items() if plays(v.rules) and rules_of(v.rules).solvable],
        default="chess",
        metavar="V",
        help="chess (the default), chess960, suicide, antichess, or a wild style such as wild/5",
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
    fen = chosen.board_class.starting_fen if fen == "startpos" else fen
    chess960, variant = chosen.chess960_castling, chosen.rules
    read_fen(fen, chess960, variant)
    board = board_of(Request(fen, chess960=chess960, variant=variant))
    if board.was_into_check():
        raise ValueError("bad FEN: the side that has just moved is in check")
    for word in re.sub(r"\b[0-9]+\.+", " ", args.moves).split():  # less any move numbers
        board.push(played_move(board, word))
    moves = tuple(move.uci() for move in board.move_stack)
    return Request(fen, moves, seconds=args.seconds, chess960=chess960, variant=variant)


def played_move(board: chess.Board, word: str) -> chess.Move:
    try:
        return parse_move(board, word)
    except UserError as error:
        why = ", where a capture is compulsory" if isinstance(error, CaptureDue) else ""
        raise UserError(
            f"--moves: {word[:20]!r} is not a legal move in {board.fen()}{why}"
        ) from None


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
        moves = (solution.no_win_within + (not board.captures_compulsory)) // 2
        return f"unknown: no win in {counted(moves, 'move')} or fewer" if moves else "unknown"
    if not solution.line:
        return f"{solution.proof}: the game is over"
    move = board.san(chess.Move.from_uci(solution.line[0]))
    if solution.proof == "draw":
        return f"draw: {move} holds it"
    length = ""
    if solution.plies:
        at_most = "" if solution.shortest else "at most "
        length = f" in {at_most}{counted((solution.plies + 1) // 2, 'move')}"
    return f"win{length}: {move}" if solution.proof == "win" else f"loss{length}, after {move}"


def tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
