"""What is fuzzed. Each target takes any bytes, and raises only if it has found a fault."""

import asyncio
import contextlib
import importlib
import ipaddress
import logging
import pkgutil
import sys
import tempfile
from pathlib import Path

import chess

from engine.protocols.uci import Uci
from engine.protocols.xboard import Xboard
from ics.cli.review import record_of
from ics.client import wire
from ics.commands.registry import ALIASES, COMMANDS
from ics.course import classlist
from ics.drivers import process as child
from ics.drivers import uci, xboard
from ics.drivers.failures import BrokeTheRules
from ics.drivers.protocol import Limits
from ics.errors import UserError
from ics.hosting.archive import read_submission, to_zip
from ics.review.suite import read_problem
from ics.rules.pgn_files import find_games, read_game
from ics.rules.scores import describe_score, read_score
from ics.rules.variants import CHESS, VARIANTS
from ics.telnet import timeseal
from ics.telnet.decoder import Decoder, InputLine
from ics.text.typed import LONGEST_LINE
from ics.web.analysis import read_pasted_text
from ics.web.proxies import TrustedProxies
from tests.harness import FOOLS_MATE, TestServer
from tests.telnet.hostile import BOARD
from tests.telnet.sealed import Version2, seal
from tests.telnet.test_any_input import ENDS_THE_SESSION, MOVES, WORDS

NUMBERS = ["0", "1", "-1", "2", "20", "256", "1e18", "-1e18", "nan", "0.5", "²", "9" * 4400]
FENS = [
    chess.STARTING_FEN,
    "k7/7P/8/8/8/8/8/K7 w - - 99 900",
    "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1",
    "r3k2r/8/8/3pP3/8/8/8/R3K2R w KQkq d6 0 1",
    "8/8/8/8/8/8/1p6/R7 b - -",
]
ENGINE_WORDS = [*NUMBERS, *FENS, "e2e4", "e7e5", "e1g1", "e1h1", "h7h8q", "b2a1k", "e5d6", "0000"]
ENGINE_WORDS += ["true", "suicide", "giveaway", "fischerandom", "Skill Level", "MultiPV", "O-O"]
ENGINE_WORDS += ["Threads", "Book File", "SyzygyPath", "UCI_Variant", "UCI_Chess960", "Ponder"]
ENGINE_WORDS += ["fen", "startpos", "moves", "value", "movetime", "nodes", "depth", "mate", "wtime"]
ENGINE_WORDS += ["btime", "winc", "movestogo", "perft", "infinite", "ponder", "searchmoves", "e4"]
ENGINE_WORDS += ["gaviota", "MultiPV=2"]
UCI_VERBS = ["uci", "isready", "setoption name", "ucinewgame", "go", "go", "stop", "ponderhit"]
UCI_VERBS += ["position", "position fen", "position startpos moves"]
XBOARD_VERBS = ["protover", "new", "variant", "setboard", "usermove", "undo", "remove", "force"]
XBOARD_VERBS += ["result", "go", "playother", "white", "black", "analyze", "exit", "ping", "?", "."]
XBOARD_VERBS += ["hint", "draw", "level", "st", "sd", "time", "random", "post", "hard", "cores"]
XBOARD_VERBS += ["egtpath", "option"]
ANSWER_VERBS = ["id name", "option name", "uciok", "readyok", "info", "bestmove", "feature", "pong"]
ANSWER_VERBS += ["move", "resign", "tellics", "9"]
ANSWER_WORDS = ["type", "spin", "min", "max", "var", "string", "score", "cp", "multipv", "done=1"]
ANSWER_WORDS += ["done=0", 'option="', '"', "-spin", "myname=", "ping=1", "san=1"]


def lines_from(data, verbs, words):
    """A byte over 127 stands for a whole word, so that the fuzzer soon gets past the keywords.

    A third of those are verbs, which start a line.
    """
    pieces, page = [], 0
    for byte in data:
        if byte < 8:
            page = byte  # for a vocabulary that one byte cannot cover
        elif byte < 128:
            pieces.append(chr(byte))
        elif byte < 170:
            pieces.append(f"\n{verbs[(page * 42 + byte) % len(verbs)]} ")
        else:
            pieces.append(f"{words[(page * 86 + byte) % len(words)]} ")
    return [line.strip() for line in "".join(pieces).splitlines() if line.strip()]


def telnet(data):
    """The lines are the same however the bytes are split, and none is past the limit."""
    size, stream = 1 + sum(data[:1]), data[2:]
    if sum(data[1:2]) % 2:
        stream = seal(Version2.HELLO.encode(), 0) + stream
    decoder = Decoder()
    pieces = (stream[start : start + size] for start in range(0, len(stream), size))
    items = [item for piece in pieces for item in decoder.feed(piece)]
    assert items == Decoder().feed(stream)
    assert all(len(item.text) <= LONGEST_LINE for item in items if isinstance(item, InputLine))


def sealed(data):
    """Any frame is read or refused, and any plain text comes back as it was sealed."""
    timeseal.unseal(data)
    text, stamp = bytes(byte for byte in data if 32 <= byte < 127), int.from_bytes(data[:3])
    assert timeseal.unseal(seal(text, stamp, stamp % 50)[:-1]) == (text, stamp)


class Faults(logging.Handler):
    def __init__(self):
        super().__init__(logging.ERROR)
        self.found = []
        self.emit = lambda record: self.found.append(self.format(record))


class Commands:
    """Two players of a real server type the lines in turn. Nothing is logged as an error."""

    names = sorted(
        w for w, each in (COMMANDS | ALIASES).items() if each.name not in ENDS_THE_SESSION
    )

    def __enter__(self):
        self._stack = stack = contextlib.ExitStack()
        self._server = TestServer(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        self._runner, self._faults = stack.enter_context(asyncio.Runner()), Faults()
        logging.getLogger().addHandler(self._faults)
        stack.callback(logging.getLogger().removeHandler, self._faults)
        self._runner.run(self._set_up())
        stack.callback(lambda: self._runner.run(self._server.close()))
        return lambda data: self._runner.run(self._type(data))

    def __exit__(self, *_):
        self._stack.close()

    async def _set_up(self):
        await self._server.start(bots=True)
        self._clients = await self._server.start_game(moves=FOOLS_MATE)

    async def _type(self, data):
        for line in lines_from(data, [*self.names, *MOVES], WORDS):
            client = self._clients[len(line) % 2]
            # Those that end the session, ask a question or change how the answer is framed.
            if not any(word in line.lower() for word in ("q", "exi", "log", "pas", "reg", "ise")):
                await client.ask(line)
        await self._server.advance(1)
        assert not self._faults.found, self._faults.found


def engine_session(protocol, data, verbs):
    """Has the engine obey the lines, with each search stopped as soon as it starts."""
    jobs, said = [], []

    class Hurried(protocol):
        later = staticmethod(jobs.append)

        def _work(self):
            pass

        def _perft(self, request, depth):
            super()._perft(request, min(depth, 1) if depth < 64 else depth)

    session = Hurried(said.append)
    for line in lines_from(data, verbs, ENGINE_WORDS):
        if any(word in line.lower() for word in ("bench", "hash", "memory")):  # slow, or gigabytes
            continue
        said.clear()
        session.hear(line)
        while jobs:
            session.stop()
            jobs.pop(0)()
        yield line, said
    session.commands.clear()  # they refer to it, and would keep its table alive


def engine_uci(data):
    """Every `go` is answered once, whatever else is on its line."""
    for line, said in engine_session(Uci, data, UCI_VERBS):
        if line.split()[0] == "go" and "perft" not in line:
            assert sum(each.startswith("bestmove") for each in said) == 1, (line, said)


def engine_xboard(data):
    for line, said in engine_session(Xboard, data, XBOARD_VERBS):
        assert sum(each.startswith("move ") for each in said) <= 1, (line, said)


class Recital:
    """An engine's process that says the lines, whatever it is told."""

    def __init__(self, lines):
        self._lines = lines

    def send(self, *lines):
        assert not any("\n" in line for line in lines)

    async def read(self):
        if not self._lines:
            raise EOFError
        return self._lines.pop(0)[: child.LONGEST_LINE]


def answers(data):
    """Whatever someone's engine says, in either protocol, gives a legal move or a complaint."""

    async def converse(dialect):
        board = chess.Board(FENS[3])
        await dialect.greet()
        await dialect.new_game(CHESS)
        while True:
            dialect.ask(board, Limits(depth=2))
            if move := (await dialect.answer(board)).move:
                assert board.is_legal(move)
                board.push(move)

    lines = lines_from(data, ANSWER_VERBS, ANSWER_WORDS + ENGINE_WORDS)
    for kind in (uci.UciProtocol, xboard.XBoardProtocol):
        with contextlib.suppress(EOFError, BrokeTheRules):
            asyncio.run(converse(kind(Recital(list(lines)))))


def server_lines(data):
    """What `connect` reads from a server: real lines, with some of their words replaced."""
    samples = [BOARD, "{Game 7 (Ann vs. Bob) Creating rated blitz match.}", "<pr> 7", " 7: + 1500"]
    samples += ["{Game 7 (Ann vs. Bob) Bob resigns} 1-0", "  1.  e4   (0:00)   e5   (0:00)"]
    samples += ["<pf> 7 w=Ann t=match p=Ann (1500) Bob (1480) rated wild 2 12 Loaded from wild/fr"]
    words = samples[sum(data[:1]) % len(samples)].split(" ")
    others = [*NUMBERS, *BOARD.split(), "KKKKKKKK", "suicide", "wild/fr", "", "9" * 4400 + ":"]
    for place, choice in zip(data[1::2], data[2::2], strict=False):
        words[place % len(words)] = others[choice % len(others)]
    line = " ".join(words)
    for variant in VARIANTS.values():
        if isinstance(offer := wire.parse(line, variant), wire.OfferLine):
            assert offer.clock is None or min(offer.clock) >= 0
        wire.read_move_list(line, variant)
    wire.read_history(line)


def forwarded_for(data):
    words = ["127.0.0.1", "192.0.2.1", "::1", "::ffff:", ",", ", ", ":", "80", "[", "]", "%", "."]
    header = "".join(words[byte % len(words)] if byte > 127 else chr(byte) for byte in data)
    proxies = TrustedProxies(["127.0.0.1"])
    ipaddress.ip_address(proxies.client_of("127.0.0.1", [header]))
    assert proxies.client_of("127.0.0.1", [header, "192.0.2.7"]) == "192.0.2.7"


def submission(data):
    """A sound zip with some of its bytes changed, and any engine.toml."""
    packed = bytearray(to_zip({"a/engine.toml": b'run = "x"', "a/b/c.py": b"pass" * 20}))
    for place, byte in zip(data[:8:2], data[1:8:2], strict=False):
        packed[-1 - place % len(packed)] = byte
    for each in (bytes(packed), to_zip({"engine.toml": data}), b"PK\x03\x04" + data):
        with contextlib.suppress(UserError):
            files = read_submission("mine.zip", each).files
            assert not any(name.startswith("/") or ".." in name.split("/") for name in files)


def class_list(data):
    """Any text is refused with a cause, or gives students whose ids differ."""
    titles = " ".join(classlist.TITLES.values()).split()
    cells = [*NUMBERS, *titles, *',,,,;\t"', "n/a", "2027-05-01", "Points Possible", "Team (1)"]
    text = "\n".join(lines_from(data, ["id,", "ann,", "007,", ","], cells))
    for each in (b"id,manual,deadline\n" + text.encode(), text.encode(), b"id\n" + data):
        with contextlib.suppress(UserError):
            ids = [entry.course_id for entry in classlist.read_class_list("list", each, 10)]
            assert len(set(map(classlist.id_key, ids))) == len(ids)


def game_files(data):
    """PGN, EPD and an engine's score are each read, or refused with a cause."""
    words = [*FENS, "e4", "e5", "Nf3", "--", "O-O", "(", ")", "{", "}", "*", "$4", "1...", ";", '"']
    words += ['"]', "Antichess", "suicide", "Chess960", "bm", "am", "{[%clk 0:00:01]}", *NUMBERS]
    starts = ["1.", '[FEN "', '[Variant "', '[TimeControl "1+', *FENS]
    for text in "\n".join(lines_from(data, starts, words)), data.decode(errors="replace"):
        with contextlib.suppress(UserError):
            read_pasted_text(text, CHESS)
        for _, game in find_games(text):
            with contextlib.suppress(ValueError):
                record_of(read_game(game)).replay()
        for line in text.splitlines():
            with contextlib.suppress(ValueError):
                assert read_problem(line, CHESS).wanted
            if (score := read_score(line)) is not None:
                assert describe_score(read_score(describe_score(score))) == describe_score(score)


def _declared_elsewhere():
    """Any other module of this package lists its own targets."""
    for module in pkgutil.iter_modules(sys.modules[__package__].__path__):
        if not module.name.startswith(("_", "test_", "targets")):
            yield from importlib.import_module(f"{__package__}.{module.name}").TARGETS


TARGETS = {"commands": Commands} | {
    target.__name__: lambda target=target: contextlib.nullcontext(target)
    for target in (
        telnet,
        sealed,
        engine_uci,
        engine_xboard,
        answers,
        server_lines,
        forwarded_for,
        submission,
        class_list,
        game_files,
        *_declared_elsewhere(),
    )
}
