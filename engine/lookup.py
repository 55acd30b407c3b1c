"""The opening book and the tablebases, read through python-chess."""

import logging
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import chess
import chess.polyglot
import chess.syzygy

from engine.boards import board_of
from engine.levels import FULL_STRENGTH
from engine.losing import book as losing_book
from engine.request import MATE_SCORE, Answer, Request
from engine.variants import rules_of

TABLEBASE_WIN = 20_000  # the score of a win whose distance to mate is not known
UNKNOWN_PLIES = 10_000  # the distance of a result that comes from a WDL table alone

_log = logging.getLogger(__name__)


class Book:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise FileNotFoundError(f"there is no book file {path}")
        size = path.stat().st_size
        if not size or size % chess.polyglot.ENTRY_STRUCT.size:
            raise ValueError(f"{path} is not a Polyglot book: it is {size} bytes long")
        self._reader = chess.polyglot.open_reader(path)
        count = len(self._reader)
        keys = [self._reader[index].key for index in range(0, count, count // 200 + 1)]
        if keys != sorted(keys):
            raise ValueError(f"{path} is not a Polyglot book: its entries are not in order")

    def choose(self, board: chess.Board, seed: int | None) -> chess.Move | None:
        """A move by its weight, or without a seed the weightiest."""
        entries = list(self._reader.find_all(board))
        if not entries:
            return None
        if seed is None:
            return max(entries, key=lambda entry: entry.weight).move
        dice = random.Random(seed + board.ply())
        return dice.choices(entries, [entry.weight for entry in entries])[0].move


@dataclass(frozen=True)
class MoveResult:
    """What a move leads to, for the side that plays it."""

    result: int  # 1, 0 or -1
    plies: int = 0  # this one included, to mate or else to the next capture or pawn move
    to_mate: bool = False

    @property
    def rank(self) -> tuple[int, int, int]:
        """Win soon and lose late. A known mate beats a win of unknown length."""
        return self.result, self.result * self.to_mate, -self.result * self.plies


class Tablebases:
    def __init__(self, folders: Sequence[Path]) -> None:
        from chess import gaviota  # only now, as it spends a sixth of a second on building indexes

        self._gaviota = gaviota.PythonTablebase()
        self._syzygy = chess.syzygy.Tablebase()
        self._most_pieces = 0
        for folder in folders:
            if not folder.is_dir():
                raise FileNotFoundError(f"there is no tablebase folder {folder}")
            tables = [*folder.glob("*.gtb.cp4"), *folder.glob("*.rtb[wz]")]
            if not tables:
                raise ValueError(f"{folder} has no Gaviota (.gtb.cp4) or Syzygy (.rtbw) files")
            for table in tables:
                _check_table(table)
                if table.suffix != ".rtbz":
                    pieces = table.name.partition(".")[0].replace("v", "")
                    self._most_pieces = max(self._most_pieces, len(pieces))
            self._gaviota.add_directory(str(folder))
            self._syzygy.add_directory(str(folder))
        if not self._most_pieces:
            raise ValueError("Syzygy's .rtbz files need the folder of its .rtbw files too")

    def may_cover(self, pieces: int) -> bool:
        """Whether a move from a position with so many pieces could lead to one in the tables."""
        return pieces <= self._most_pieces + 1

    def outcomes(
        self, board: chess.Board, moves: Sequence[chess.Move], may_go_on: Callable[[], bool]
    ) -> dict[chess.Move, MoveResult] | None:
        """What each move leads to, or None unless all are known in time.

        Syzygy's distances take far longer to find than its results, so they are sought only for
        the best moves, and are left unknown if they are missing or late.
        """
        if not self.may_cover(board.occupied.bit_count()) or board.castling_rights:
            return None
        if not (known := _probe_each(board, moves, self._result, may_go_on)):
            return None
        best = MoveResult(max(each.result for each in known.values()), UNKNOWN_PLIES)
        vague = [move for move in moves if known[move] == best]
        return known | (_probe_each(board, vague, self._distance, may_go_on) or {})

    def _result(self, board: chess.Board) -> MoveResult:
        if board.is_checkmate():
            return MoveResult(1, 1, to_mate=True)
        if board.is_game_over() or board.halfmove_clock >= 100 or board.is_repetition():
            return MoveResult(0)
        to_mate = self._gaviota.get_dtm(board)
        if to_mate is not None:
            return MoveResult(-_sign(to_mate), abs(to_mate) + 1, to_mate=True)
        wdl = self._syzygy.probe_wdl(board)  # 1 and -1 are drawn by the fifty-move rule
        return MoveResult(-_sign(wdl), UNKNOWN_PLIES) if abs(wdl) == 2 else MoveResult(0)

    def _distance(self, board: chess.Board) -> MoveResult:
        to_progress = self._syzygy.probe_dtz(board)
        if abs(to_progress) + board.halfmove_clock > 100:
            return MoveResult(0)
        return MoveResult(-_sign(to_progress), abs(to_progress) + 1 if board.halfmove_clock else 1)


def _probe_each(
    board: chess.Board,
    moves: Sequence[chess.Move],
    probe: Callable[[chess.Board], MoveResult],
    may_go_on: Callable[[], bool],
) -> dict[chess.Move, MoveResult] | None:
    """Of the position after each move. None unless all can be read in time."""
    known = {}
    for move in moves:
        if not may_go_on():
            return None
        board.push(move)
        try:
            known[move] = probe(board)
        except KeyError:  # no such table
            return None
        except Exception as error:  # a damaged file can fail in any way, and a move is due
            _log.warning("A tablebase could not be read for %s: %r", board.fen(), error)
            return None
        finally:
            board.pop()
    return known


def _check_table(path: Path) -> None:
    """Refuse a file that is cut short or is something else, which python-chess would trust."""
    size = path.stat().st_size
    with path.open("rb") as file:
        header = file.read(40)
        if magic := {".rtbw": chess.Board.tbw_magic, ".rtbz": chess.Board.tbz_magic}.get(
            path.suffix
        ):
            sound = header[:4] == magic and size % 64 == 16
        else:  # the header says where an index ends, and the index's last word where the file does
            file.seek(max(int.from_bytes(header[32:36], "little") - 4, 0))
            sound = len(header) == 40 and int.from_bytes(file.read(4), "little") == size
    if not sound:
        raise ValueError(f"{path} is damaged, or is not a tablebase")


def _sign(number: int) -> int:
    return (number > 0) - (number < 0)


class BookAndTablebases:
    def __init__(self, book: Path | None, tablebases: Sequence[Path]) -> None:
        self._book = Book(Path(book)) if book else None
        self.tablebases = Tablebases([*map(Path, tablebases)]) if tablebases else None

    def consult(
        self, request: Request, ply: int, may_go_on: Callable[[], bool]
    ) -> Answer | tuple[str, ...]:
        """A whole answer, or else the moves to search among (none for all)."""
        wants_search = request.analysis or request.lines > 1 or request.only_moves
        rules = rules_of(request.variant)
        if rules.losing and not (wants_search or rules.house_rules or request.same_value):
            return losing_book.consult(request, ply) or ()
        if wants_search or not (rules.orthodox and (self._book or self.tablebases)):
            return request.only_moves
        board = board_of(request)

        # A weak level knows as many moves of theory as its number.
        if self._book and (request.level == FULL_STRENGTH or ply < 2 * request.level):
            move = self._book.choose(board, request.seed)
            if move:
                return _answer(board.uci(move), 0, None, "book")

        moves = list(board.legal_moves)
        outcomes = self.tablebases and self.tablebases.outcomes(board, moves, may_go_on)
        if not outcomes:
            return ()
        move, best = max(outcomes.items(), key=lambda item: item[1].rank)
        # The search picks the draw that leaves most room for a mistake, or finds a way to win.
        if best.result == 0 or best.plies == UNKNOWN_PLIES:
            return tuple(board.uci(each) for each in moves if outcomes[each].result == best.result)
        if not best.to_mate:
            return _answer(board.uci(move), best.result * TABLEBASE_WIN, None, "tablebase")
        score, mate = MATE_SCORE - best.plies, (best.plies + 1) // 2
        return _answer(board.uci(move), best.result * score, best.result * mate, "tablebase")


def _answer(move: str, score: int, mate: int | None, source: str) -> Answer:
    return Answer(move, score, mate, depth=0, nodes=0, pv=(move,), seconds=0, source=source)
