"""Fuzzing targets for what `connect` reads besides a server's lines and an engine's answers."""

import asyncio
import contextlib
import tempfile
from pathlib import Path

import chess
import chess.polyglot

from ics.client.book import CHOICES, OpeningBook
from ics.drivers import uci, xboard
from ics.drivers.failures import EngineFailure
from ics.drivers.program import split_command
from ics.drivers.protocol import Limits
from ics.errors import UserError
from ics.rules.variants import CHESS

PROMOTING = "r3k2r/1P6/8/8/8/8/8/R3K2R w KQkq - 0 1"
PHRASES = [
    *("bestmove e2e4 ponder e7e5", "bestmove g1f3", "x bestmove", "readyok", "uciok", "info"),
    *("option name Ponder type", "combo var", "spin min", "registration error", "copyprotection"),
    *("feature", "done=1", "reuse=0", "san=1", 'egt="', 'option="A', "-combo", "-spin", "///", '"'),
    *("move", "1. ...", "e4", "Nf3", "e7e5", "O-O", "resign", "White resigns", "0-1", "1", "-1"),
    *("telluser", "tellall", "offer draw", "Illegal move", "score", "mate", "depth", "9" * 4400),
]


class Talker:
    """An engine's process that says what the bytes stand for, whatever it is told."""

    def __init__(self, data):
        words = (
            chr(byte)
            if byte < 128
            else "\n"
            if byte % 3 == 0
            else f" {PHRASES[byte % len(PHRASES)]}"
            for byte in data
        )
        self.lines = [line.strip() for line in "".join(words).splitlines()]

    def send(self, *lines):
        assert not any("\n" in line or "\r" in line for line in lines)

    async def read(self):
        if not self.lines:
            raise EOFError
        return self.lines.pop(0)


def pondering(data):
    """Whatever an engine says, in its turn or out of it, gives a legal move or a complaint."""

    async def converse(protocol):
        board, limits = chess.Board(), Limits(depth=2)
        await protocol.greet()
        await protocol.new_game(CHESS)
        while not board.is_game_over():
            protocol.overhear([await protocol.child.read()])
            protocol.ask(board, limits)
            if not (move := (await protocol.answer(board)).move):
                break
            board.push_uci(move.uci())
            protocol.ponder(board, limits)
            board.push(max(board.legal_moves, key=str, default=chess.Move.null()))
        protocol.end_game(board, "*", "Unfinished")

    for kind, greeting in (uci.UciProtocol, "uciok"), (xboard.XBoardProtocol, "feature done=1"):
        child = Talker(data)
        child.lines[:0] = [greeting, "readyok", "readyok"]
        with contextlib.suppress(EOFError, EngineFailure):
            asyncio.run(converse(kind(child, ponders=True)))


def polyglot_book(data):
    """Any file is refused, or gives legal moves."""
    board = chess.Board(PROMOTING)
    key = chess.polyglot.zobrist_hash(board).to_bytes(8)
    entries = b"".join(key + data[at : at + 8].ljust(8) for at in range(0, len(data), 8))
    with tempfile.TemporaryDirectory() as folder:
        for content in (data, entries):
            (path := Path(folder, "book.bin")).write_bytes(content)
            with (
                contextlib.suppress(UserError),
                contextlib.closing(OpeningBook(path, choice=CHOICES[len(data) % 3])) as book,
            ):
                assert book.move(board) in (None, *board.legal_moves)


def engine_command(data):
    """On Windows, only quotes and white space are ever taken out of a command."""
    text = "".join(" \"\\'a"[byte % 5] if byte > 127 else chr(byte) for byte in data)
    with contextlib.suppress(UserError):
        split_command(text, windows=False)
    with contextlib.suppress(UserError):
        words = split_command(text, windows=True)
        assert "".join("".join(words).split()) == "".join(text.replace('"', "").split())


TARGETS = (pondering, polyglot_book, engine_command)
