"""The Universal Chess Interface, from the side of the one who asks."""

import re

import chess

from ics.drivers.protocol import DeclaredOption, EngineProtocol, Limits, Reply
from ics.rules.scores import mate_score
from ics.rules.variants import Variant

OPTION = re.compile(r"option\s+name\s+(\S.*?)(?<=\S)\s+type\s+(\w+)")
RANGE = re.compile(r"\smin\s+(-?\d{1,20})\s+max\s+(-?\d{1,20})\b")
CHOICE = re.compile(r"\svar\s+(\S+)")
SCORE = re.compile(r"\sscore\s+(cp|mate)\s+([-+]?\d{1,9})")
DEPTH = re.compile(r"\sdepth\s+(\d{1,9})")
NODES = re.compile(r"\snodes\s+(\d{1,15})")
SIDE_LINE = re.compile(r"\smultipv\s+(?!1\b)")
# UCI has no way to address a server, so we borrow XBoard's word for it.
COMMAND = re.compile(r"info string (?:tellics |(?=kibitz |whisper ))(.+)")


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

    async def greet(self) -> None:
        self.child.send("uci")
        while not self.hear_greeting(await self.child.read()):
            pass

    def hear_greeting(self, line: str) -> bool:
        """Take note of one line of the answer to `uci`, and say whether it was the last."""
        if line.startswith("id name "):
            self.name = line.removeprefix("id name ")
        elif declared := OPTION.match(line):
            name, kind = declared.groups()
            bounds = RANGE.search(line) if kind == "spin" else None
            low, high = map(int, bounds.groups()) if bounds else (None, None)
            self.options[name.lower()] = DeclaredOption(
                name, kind, low, high, tuple(CHOICE.findall(line))
            )
        return line == "uciok"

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
        return None

    async def new_game(self, variant: Variant) -> None:
        if variant.rules != self.variant.rules and (word := self._word_for(variant)):
            self.set_option(self.options["uci_variant"], word)
        if variant.chess960_castling != self.variant.chess960_castling:
            self.set_option(self.options["uci_chess960"], str(variant.chess960_castling).lower())
        self.variant = variant
        self.child.send("ucinewgame", "isready")
        while await self.child.read() != "readyok":
            pass

    def ask(self, board: chess.Board, limits: Limits) -> None:
        self.child.send(position_line(board), go_line(board, limits))

    async def answer(self, board: chess.Board) -> Reply:
        reply = Reply()
        while not (line := await self.child.read()).startswith("bestmove"):
            if command := COMMAND.match(line):
                reply.commands.append(command[1])
            elif line.startswith("info") and not SIDE_LINE.search(line):
                note_progress(reply, line.partition(" string ")[0])
        text = line.removeprefix("bestmove").partition(" ponder")[0].strip()
        reply.move = self.legal(board, text)
        return reply

    def hurry(self) -> None:
        self.child.send("stop")


def note_progress(reply: Reply, info: str) -> None:
    if score := SCORE.search(info):
        number = int(score[2])
        reply.score = number if score[1] == "cp" else mate_score(number)
        if depth := DEPTH.search(info):
            reply.depth = int(depth[1])
    if nodes := NODES.search(info):
        reply.nodes = int(nodes[1])
