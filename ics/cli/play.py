"""Play a game in the terminal, with no server, against a Bach or any other engine."""

import argparse
import asyncio
import random
from pathlib import Path

import chess

from ics.cli.engine_options import add_engine_arguments, directory_from, offline_variant
from ics.cli.terminal_game import OfflineGame
from ics.drivers.dialogue import logging_dialogue
from ics.drivers.driver import Driver
from ics.drivers.failures import EngineFailure
from ics.drivers.program import LEVELS, Program
from ics.errors import UserError
from ics.rules.pgn import append_pgn
from ics.rules.scoresheet import Scoresheet, read_start
from ics.rules.variants import START_NUMBERS, VARIANT_HELP, Variant


def add_arguments(parser: argparse.ArgumentParser) -> None:
    opponent = parser.add_mutually_exclusive_group().add_argument
    opponent(
        "opponent",
        nargs="?",
        metavar="OPPONENT",
        help="a Bach's name, level:N, or an engine's file, folder or command (default: BabyBach)",
    )
    opponent("--level", metavar="N", help="the same as level:N")
    opponent(
        "--engine",
        metavar="COMMAND",
        help="a UCI or XBoard engine, or an engine's folder",
    )
    opponent("--python", metavar="FILE", help="a file that defines compute_move")
    add = parser.add_argument
    add("--color", choices=["white", "black", "random"], help="yours (default: the side to move)")
    add("--variant", default="chess", metavar="NAME", help=VARIANT_HELP)
    start = parser.add_mutually_exclusive_group().add_argument
    start("--fen", help="the position to start from")
    start("--start", type=int, metavar="N", help="a shuffled start, 0 to 959 (default: by lot)")
    add("--move-time", type=float, default=1, metavar="S", help="the engine's seconds (default: 1)")
    add_engine_arguments(parser)
    add("--pgn", type=Path, metavar="FILE", help="add the game to this file when you leave")


def choose_opponent(args: argparse.Namespace) -> Program:
    directory = directory_from(args)
    if args.engine is not None:
        return Program.from_command(args.engine, directory)
    if args.python is not None:
        return Program.from_python_file(args.python, directory)
    name = f"level:{args.level}" if args.level else args.opponent or "BabyBach"
    return Program.parse(name, directory)


def choose_start(args: argparse.Namespace, variant: Variant) -> chess.Board:
    if args.fen is not None:
        try:
            return read_start(args.fen, variant)
        except ValueError as error:
            raise UserError(f"--fen: {error}") from None
    if not variant.shuffled:
        if args.start is not None:
            raise UserError("--start goes with --variant chess960 or antichess960")
        return variant.board(variant.deal(random.Random()))
    number = random.choice(START_NUMBERS) if args.start is None else args.start
    if number not in START_NUMBERS:
        raise UserError(f"--start is from 0 to {START_NUMBERS[-1]}")
    print(f"Start position {number}.")
    return variant.board(variant.numbered_start(number))


def run(args: argparse.Namespace) -> int:
    if not 0 < args.move_time <= 3600:
        raise UserError("--move-time is a number of seconds, up to 3600")
    variant = offline_variant(args)
    start = choose_start(args, variant)
    if args.pgn:
        append_pgn(args.pgn, "")
    colors = {"white": chess.WHITE, "black": chess.BLACK, "random": random.choice(chess.COLORS)}
    color = colors.get(args.color, start.turn)
    program = choose_opponent(args).with_options(args.option)
    opponent = Driver(program, echo=print)
    # A weak Bach's advice would be worth little.
    adviser = Driver(Program.from_level(LEVELS[-1], "JSBach")) if program.is_bach else opponent
    record = Scoresheet(start, Event="chess-ics play")

    with logging_dialogue(args.log), asyncio.Runner() as runner:
        game = OfflineGame(runner, opponent, adviser, record, color, args.move_time)
        try:
            print(f"Starting {program.label}...", flush=True)
            runner.run(opponent.new_game(variant))
            if variant.tip:
                print(variant.tip)
            print(f"You are {chess.COLOR_NAMES[color].title()}. Type a move, or help.")
            game.play()
            opponent.end_game(record.board, *game.ending)
        except EngineFailure as failure:
            raise UserError(failure.explain(program.label)) from None
        finally:
            runner.run(opponent.close())
            runner.run(adviser.close())

    if args.pgn and record.board.move_stack:
        names = ("You", program.label) if game.color == chess.WHITE else (program.label, "You")
        record.tags |= zip(("White", "Black"), names, strict=True)
        append_pgn(args.pgn, record.pgn(*game.ending))
    return 0
