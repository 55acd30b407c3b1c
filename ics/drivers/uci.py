"""The Universal Chess Interface, from the side of the one who asks."""

import re
from collections.abc import Callable, Iterable

import chess

from ics.drivers.failures import EngineFailure
from ics.drivers.process import EngineProcess
from ics.drivers.protocol import DeclaredOption, EngineProtocol, Limits, Reply, move_or_none
from ics.rules.scores import mate_score
from ics.rules.variants import Variant

KEYWORD = re.compile(
    r"(?<!\S)(?:id|uciok|readyok|bestmove|copyprotection|registration|info|option)(?!\S)"
)
OPTION = re.compile(r"name (.+?) type (\w+)(.*)")
BOUND = re.compile(r" (min|max) (-?\d{1,20})\b")
SCORE = re.compile(r" score (?:(?:lower|upper)bound )?(cp|mate) ([-+]?\d{1,9})")
DEPTH = re.compile(r" depth (\d{1,9})")
NODES = re.compile(r" nodes (\d{1,15})")
SIDE_LINE = re.compile(r" multipv (?!1\b)")
# UCI has no way to address a server, so we borrow XBoard's word for it.
COMMAND = re.compile(r"string (?:tellics |(?=kibitz |whisper ))(.+)")


def split_line(line: str) -> tuple[str, str]:
    """The first word that UCI knows, and what follows it, with single spaces."""
    found = KEYWORD.search(line)
    return (found[0], " ".join(line[found.end() :].split())) if found else ("", "")


def read_option(text: str) -> DeclaredOption | None:
    if not (declared := OPTION.match(text)):
        return None
    name, kind, rest = declared.groups()
    bounds = {word: int(number) for word, number in BOUND.findall(rest) if kind == "spin"}
    choices = (each.partition(" default ")[0] for each in rest.split(" var ")[1:])
    return DeclaredOption(name, kind, bounds.get("min"), bounds.get("max"), tuple(choices))


def milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))  # to many engines, 0 means no limit


def position_line(board: chess.Board) -> str:
    fen = board.root().fen()
    start = "startpos" if fen == chess.STARTING_FEN else f"fen {fen}"
    moves = " ".join(move.uci() for move in board.move_stack)
    return f"position {start} moves {moves}" if moves else f"position {start}"


def go_line(board: chess.Board, limits: Limits) -> str:
    words: dict[str, int | None] = {}
    if clock := limits.clock:
        white, black = (clock.mine, clock.theirs) if board.turn else (clock.theirs, clock.mine)
        words |= {"wtime": milliseconds(white), "btime": milliseconds(black)}
        words |= dict.fromkeys(("winc", "binc"), round(clock.increment * 1000))
        words["movestogo"] = clock.moves_to_go(board)
    if limits.move_time:
        words["movetime"] = milliseconds(limits.move_time)
    words |= {"nodes": limits.nodes, "depth": limits.depth}
    return " ".join(["go", *(f"{word} {n}" for word, n in words.items() if n is not None)])


class UciProtocol(EngineProtocol):
    title = "UCI"

    def __init__(
        self, child: EngineProcess, warn: Callable[[str], None] | None = None, ponders: bool = False
    ) -> None:
        super().__init__(child, warn, ponders)
        self._guess: tuple[chess.Board, str] | None = None  # after its move; the reply it expects
        self._pondered: chess.Board | None = None
        self._owes_a_move = False  # for a search that we have stopped
        self._question: list[str] = []  # to ask once that has come
        self._has_strayed = self._unregistered = False

    @property
    def can_ponder(self) -> bool:
        return "ponder" in self.options

    async def greet(self, slowness: float = 0) -> None:
        self.child.send("uci")
        while not self.hear_greeting(await self.child.read()):
            pass

    async def load(self) -> None:
        """A UCI engine has no way to ask, and loads at its first `isready`."""

    def hear_greeting(self, line: str) -> bool:
        """Take note of one line of the answer to `uci`, and say whether it was the last."""
        word, rest = self._hear(line)
        if word == "id" and rest.startswith("name "):
            self.name = rest.removeprefix("name ")
        elif word == "option" and (option := read_option(rest)):
            self.options[option.name.lower()] = option
        return word == "uciok"

    def _hear(self, line: str) -> tuple[str, str]:
        said = split_line(line)
        if said == ("copyprotection", "error"):
            raise EngineFailure("will not play: its copy protection has failed")
        if said == ("registration", "error") and not self._unregistered:
            self._unregistered = True  # it says so again in answer to `register`
            self.warn("is not registered, and may not use all its features")
            self.child.send("register later")
        return said

    async def _wait_for(self, word: str) -> None:
        while self._hear(await self._next_line())[0] != word:
            pass

    async def _synchronize(self) -> None:
        """Return once the engine has done all that it was told, and has nothing more to say."""
        if self._owes_a_move:
            await self._wait_for("bestmove")
        self._owes_a_move = False
        self.child.send("isready")
        await self._wait_for("readyok")

    def set_option(self, option: DeclaredOption, value: str) -> None:
        ending = "" if option.kind == "button" else f" value {value}"
        self.child.send(f"setoption name {option.name}{ending}")

    def _word_for(self, variant: Variant) -> str | None:
        option = self.options.get("uci_variant")
        offered = {choice.lower(): choice for choice in option.choices} if option else {}
        return next((offered[w] for w in variant.uci_names if w in offered), None)

    def why_not(self, variant: Variant) -> str | None:
        if variant.chess960_castling and "uci_chess960" not in self.options:
            return "it has no option UCI_Chess960"
        if not variant.orthodox and not self._word_for(variant):
            return f"it has no option UCI_Variant with {' or '.join(variant.uci_names)}"
        return self._unknown_house_rule(variant)

    async def new_game(self, variant: Variant) -> None:
        self.stop_pondering()
        await self._synchronize()
        if variant.rules != self.variant.rules and (word := self._word_for(variant)):
            self.set_option(self.options["uci_variant"], word)
        if variant.chess960_castling != self.variant.chess960_castling:
            self.set_option(self.options["uci_chess960"], str(variant.chess960_castling).lower())
        self._change_variant(variant)
        self.child.send("ucinewgame")
        await self._synchronize()

    def overhear(self, lines: Iterable[str]) -> None:
        if self._pondered or self._owes_a_move:
            self._held.extend(lines)

    def ask(self, board: chess.Board, limits: Limits) -> None:
        if self._pondered == board:
            self._pondered = None
            if not any(line.startswith("bestmove") for line in self._held):  # as it may, too early
                self.child.send("ponderhit")
            return
        self.stop_pondering()
        question = [position_line(board), go_line(board, limits)]
        if self._owes_a_move:
            self._question = question
        else:
            self.child.send(*question)

    async def answer(self, board: chess.Board) -> Reply:
        if self._owes_a_move:
            await self._synchronize()
            self.child.send(*self._question)
        reply = Reply()
        text, _, expected = (await self._best_move(board, reply)).partition(" ponder")
        reply.move = self.legal(board, text)
        if self.ponders:
            after = board.copy(stack=False)
            after.push(reply.move)
            self._guess = after, expected.strip().partition(" ")[0]
        return reply

    async def _best_move(self, board: chess.Board, reply: Reply) -> str:
        """What follows `bestmove`.

        After unknown words, which UCI allows, it may as well be a print for debugging. So it
        counts only if the engine has no plainer answer by the time that it is ready again.
        """
        doubtful, depth = "", None
        while True:
            word, rest = self._hear(line := await self._next_line())
            plain = bool(word) and line.startswith(word)
            if not (plain or self._has_strayed):
                self._has_strayed = True
                self.warn(
                    f"printed {line[:60]!r}, which is not UCI. Such lines are not shown:"
                    " print to standard error, or see them with --log FILE"
                )
            if word == "bestmove" and plain:
                if doubtful:
                    await self._wait_for("readyok")
                return rest
            if word == "bestmove" and move_or_none(board, rest.partition(" ponder")[0]):
                if not doubtful:
                    self.child.send("stop", "isready")
                doubtful = rest
            elif word == "readyok" and doubtful:
                return doubtful
            elif word == "info" and (command := COMMAND.match(rest)):
                reply.commands.append(command[1])
            elif word == "info":
                depth = note_progress(reply, f" {rest} ".partition(" string ")[0], depth)

    def hurry(self) -> None:
        self.child.send("stop")

    def ponder(self, board: chess.Board, limits: Limits) -> None:
        guess, self._guess = self._guess, None
        if guess and guess[0] == board and (move := move_or_none(board, guess[1])):
            expected = board.copy()
            expected.push(move)
            if any(expected.legal_moves):
                self._pondered = expected
                go = go_line(expected, limits).replace("go", "go ponder", 1)
                self.child.send(position_line(expected), go)

    def stop_pondering(self) -> None:
        if self._pondered:
            self._pondered, self._owes_a_move = None, True
            self.hurry()

    def end_game(self, board: chess.Board, result: str, reason: str) -> None:
        self.stop_pondering()


def note_progress(reply: Reply, info: str, depth: int | None) -> int | None:
    """Returns the depth that the search is at, which may come on a line before its score."""
    if SIDE_LINE.search(info):
        return depth
    if found := DEPTH.search(info):
        depth = int(found[1])
    if score := SCORE.search(info):
        number = int(score[2])
        reply.score, reply.depth = number if score[1] == "cp" else mate_score(number), depth
    if nodes := NODES.search(info):
        reply.nodes = int(nodes[1])
    return depth
