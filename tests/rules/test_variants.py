"""The rules that python-chess lacks, by cases worked out by hand and against other referees."""

import pickle
import random
import subprocess
from collections import Counter
from typing import get_args

import chess
import pytest

from ics.errors import UserError
from ics.rules.notation import AmbiguousMove, CaptureDue, IllegalMove, parse_move
from ics.rules.outcome import Ending
from ics.rules.pgn_files import read_game, start_of
from ics.rules.position import GamePosition
from ics.rules.scoresheet import Scoresheet, read_start
from ics.rules.variants import VARIANTS, find_variant, variant_of
from ics.settings import VariantName
from tests.outside import program
from tests.variants import lively_move


def after(name, fen, moves=""):
    position = GamePosition(find_variant(name), fen)
    for typed in moves.split():
        position.push(parse_move(position.board, typed))
    return position


def legal(name, fen, moves=""):
    board = after(name, fen, moves).board
    tried = (chess.Move(source, target) for source in chess.SQUARES for target in chess.SQUARES)
    generated = list(board.legal_moves)
    onto_a_rook = {m for m in tried if board.is_legal(m)} ^ {
        m for m in generated if not m.promotion
    }
    assert all(map(board.is_castling, onto_a_rook))
    return " ".join(sorted(board.san(move).rstrip("+#") for move in generated))


@pytest.mark.parametrize(
    ("name", "fen", "moves", "expected"),
    [
        ("losers", None, "e4 d5", "exd5"),
        ("losers", None, "e4 h6 e5 d5", "exd6"),
        # The rook could take only by leaving its king in check.
        ("losers", "4r2k/8/8/8/8/8/n3R3/4K3 w - - 0 1", "", "Rxe8"),
        ("losers", "7k/p7/8/8/1b6/8/n2R4/4K3 w - - 0 1", "", "Kd1 Ke2 Kf1 Kf2"),
        ("losers", "4k3/7p/8/8/8/8/8/4K2R w K - 0 1", "", "Rxh7"),  # and so no castling
        ("suicide superqueen", "8/8/8/8/8/1p6/8/Q7 w - - 0 1", "", "Qxb3"),
        ("suicide superqueen", "7k/8/8/8/8/P7/PP6/QB6 w - - 0 1", "Bc2 Kh7", "Bxh7"),
        ("antichess superqueen", "8/P7/1r6/8/8/8/8/7k b - - 0 1", "Kg1 a8=Q Kf1", "Qxb6"),
        ("antichess noenpassant", "8/3p4/8/4P3/8/8/8/8 b - - 0 1", "d5", "e6"),
        ("antichess noenpassant", "8/8/8/3pP3/8/8/8/8 w - d6 0 1", "", "e6"),
        ("antichess", "8/8/8/3pP3/8/8/8/8 w - d6 0 1", "", "exd6"),
        ("suicide queenonly", "8/P6p/8/8/8/8/8/8 w - - 0 1", "", "a8=Q"),
        ("suicide superqueen noenpassant queenonly", "1r6/P7/8/8/8/8/8/8 w - - 0 1", "", "axb8=Q"),
    ],
)
def test_the_legal_moves(name, fen, moves, expected):
    assert legal(name, fen, moves) == expected


def test_a_superqueen_has_a_knights_moves_besides_its_own():
    fen = "8/8/8/8/3Q4/8/8/7k w - - 0 1"
    extra = set(legal("suicide superqueen", fen).split()) - set(legal("suicide", fen).split())
    assert extra == {"Qb3", "Qb5", "Qc2", "Qc6", "Qe2", "Qe6", "Qf3", "Qf5"}
    with pytest.raises(AmbiguousMove):
        after("suicide superqueen", "8/8/8/8/3Q4/8/8/1Q5k b - - 0 1", "Kh2 Qb3")


@pytest.mark.parametrize(
    ("fen", "moves", "ending", "result"),
    [
        (None, "f3 e5 g4 Qh4", Ending.VARIANT_LOSS, "1-0"),
        ("7k/p7/8/8/8/8/r6P/K7 b - - 0 1", "Rxh2", Ending.ALL_GIVEN_AWAY, "1-0"),
        ("k7/1p6/1P6/8/8/8/7B/4K3 w - - 0 1", "Ke2", Ending.WINNING_STALEMATE, "0-1"),
        ("7k/8/8/8/8/8/b7/2B1K3 w - - 0 1", "Ke2", None, None),  # which in chess is not enough
    ],
)
def test_how_losers_ends(fen, moves, ending, result):
    outcome = after("losers", fen, moves).outcome()
    assert (outcome and outcome.ending, outcome and outcome.result) == (ending, result)


def test_losers_has_the_moves_that_fairy_stockfish_gives_it():
    rng, boards = random.Random(3), []
    for _ in range(8):
        board = VARIANTS["losers"].board(None)
        while not board.is_game_over() and board.ply() < 120:
            boards.append(board.copy(stack=False))
            board.push(lively_move(board, rng))
    script = "".join(f"position fen {board.fen()}\ngo perft 1\n" for board in boards)
    script = f"setoption name UCI_Variant value losers\n{script}"
    said = subprocess.check_output(program("fairy-stockfish"), input=script, text=True)
    for board, answer in zip(boards, said.split("Nodes searched")[:-1], strict=True):
        theirs = {line[:-3] for line in answer.splitlines() if line.endswith(": 1") and line[:-3]}
        assert set(map(str, board.legal_moves)) == theirs, board.fen()


def test_a_king_on_the_d_file_castles_as_the_mirror_image_of_chess():
    def mirrored(move):
        return chess.Move(move.from_square ^ 7, move.to_square ^ 7, move.promotion)

    rng, castlings = random.Random(1), Counter()
    for _ in range(40):
        usual = chess.Board("r3k2r/p2n2bp/8/8/8/8/P2B2NP/R3K2R w KQkq - 0 1")
        wild = VARIANTS["wild/0"].board("r2k3r/pb2n2p/8/8/8/8/PN2B2P/R2K3R w KQkq - 0 1")
        while usual.ply() < 12 and not usual.is_game_over():
            assert set(wild.legal_moves) == set(map(mirrored, usual.legal_moves))
            move = rng.choice(list(usual.legal_moves))
            if usual.is_castling(move):
                san = usual.san(move)
                assert wild.san(mirrored(move)) == san
                assert wild.parse_san(san) == mirrored(move) and wild.is_legal(mirrored(move))
                castlings[usual.turn, san.rstrip("+")] += 1
            usual.push(move), wild.push(mirrored(move))
            assert wild.board_fen() == usual.transform(chess.flip_horizontal).board_fen()
    assert len(castlings) == 4


@pytest.mark.parametrize(
    ("typed", "rank"),
    [("O-O", "1kr4r"), ("d8b8", "1kr4r"), ("d8a8", "1kr4r"), ("o-o-o", "r3rk2"), ("Kf8", "r3rk2")],
)
def test_each_spelling_of_wild_castling(typed, rank):
    position = after("wild 0", "r2k3r/8/8/8/8/8/8/R3K2R b KQkq - 0 1", typed)
    assert position.board.fen().startswith(f"{rank}/8/8/8/8/8/8/R3K2R w KQ -")


def test_drops_are_read_and_refused():
    fen = "4k3/8/8/8/8/8/8/4K3[PNq] w - - 0 1"
    for typed in ("P@e4", "p@E4", "@e4", "P/@@-e4"):
        diagram = after("crazyhouse", fen, typed).diagram
        assert (diagram.san, diagram.pockets, diagram.material) == ("P@e4", ("N", "Q"), (4, 9))
    for typed in ("P@e8", "P@a1", "Q@e4", "N@e1", "K@e4", "e4e4", "e4", "Nf3"):
        with pytest.raises(IllegalMove):
            after("crazyhouse", fen, typed)
    with pytest.raises(IllegalMove):
        after("chess", None, "P@e4")
    with pytest.raises(CaptureDue):
        after("losers", "4k3/7p/8/8/8/8/8/4K2R w K - 0 1", "O-O")


def test_a_crazyhouse_game_leaves_its_copies_alone():
    board = VARIANTS["crazyhouse"].board("4k3/8/8/8/8/8/8/4K3[N] w - - 0 1")
    board.push_san("Kd1")
    board.root().push_san("N@a1")
    (copied := board.copy()).pop(), copied.push_san("N@a1")
    assert "[N]" in board.root().fen()


def test_crazyhouse_has_no_fifty_move_rule_and_atomic_its_own_lack_of_material():
    fen = "r3k3/8/8/8/8/8/8/R3K3 w - - 99 80"
    assert after("chess", fen, "Ra2").outcome().ending is Ending.HUNDRED_PLIES
    assert after("crazyhouse", fen, "Ra2").outcome() is None
    assert after("atomic", "4k3/8/8/8/8/8/8/R3K3 w - - 0 1").outcome().ending is Ending.NO_MATERIAL


def deals(name):
    variant, rng = find_variant(name), random.Random(1)
    fens = {variant.check_fen(variant.deal(rng)) for _ in range(60)}
    return [variant.board(fen) for fen in sorted(fens)]


def back_ranks(board):
    ranks = board.board_fen().split("/")
    return ranks[7].lower(), ranks[0]


def test_the_wild_starts():
    assert [back_ranks(board) for board in deals("wild 0")] == [("rnbqkbnr", "rnbkqbnr")]
    for board in deals("wild 1"):
        assert board.clean_castling_rights() == chess.BB_CORNERS
        for color, rank in zip(chess.COLORS, back_ranks(board), strict=True):
            assert sorted(rank) == sorted("rnbqkbnr")
            assert len(board.pieces(chess.BISHOP, color) & chess.BB_DARK_SQUARES) == 1
    for style, usual_set, mirrored in ("2", True, True), ("3", False, True), ("4", False, False):
        boards = deals(f"wild {style}")
        ranks = list(map(back_ranks, boards))
        assert len(boards) > 50 and not any(board.castling_rights for board in boards)
        assert all(sorted(white) == sorted(black) for white, black in ranks)
        assert all(sorted(white) == sorted("rnbqkbnr") for white, _ in ranks) == usual_set
        assert all(white == black for white, black in ranks) == mirrored
    for board in deals("wild 4"):
        white, black = (board.pieces(chess.BISHOP, c) & chess.BB_DARK_SQUARES for c in chess.COLORS)
        assert len(white) == len(black)
    assert legal("wild 5", None) == "Na6 Nc6 Nf6 Nh6"
    for style, rank in ("8", chess.BB_RANK_4), ("8a", chess.BB_RANK_5):
        assert [b.pieces_mask(chess.PAWN, chess.WHITE) for b in deals(f"wild {style}")] == [rank]


@pytest.mark.parametrize(
    ("number", "ranks", "pawn_ranks"),
    [
        (1, "12", "2"),
        (2, "12", "2"),
        (3, "1234", "234"),
        (4, "12345678", "234567"),
        (5, "14", "4"),
        (6, "15", "5"),
    ],
)
def test_the_scrambled_starts(number, ranks, pawn_ranks):
    boards = deals(f"antichess scrambled {number}")
    assert len(boards) == (60 if number < 5 else 1)
    assert (number == 1) <= any(len(set(back_ranks(board))) == 2 for board in boards)
    for side in boards, [board.mirror() for board in boards]:
        men = [
            (piece.symbol(), chess.square_name(square)[1])
            for board in side
            for square, piece in board.piece_map().items()
            if piece.color
        ]
        assert {rank for _, rank in men} == set(ranks)
        assert {rank for letter, rank in men if letter == "P"} == set(pawn_ranks)
        counts = Counter(letter.replace("Q", "P") for letter, _ in men)
        assert counts == Counter("RNBPKBNRPPPPPPPP" * len(boards))


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Wild 8A", "wild/8a"),
        ("wild fr", "chess960"),
        ("Three-check", "threecheck"),
        (" King of the Hill", "kingofthehill"),
        ("racingKings", "racingkings"),
        (
            "giveaway Scrambled  3 queenonly superqueen",
            "antichess superqueen queenonly scrambled 3",
        ),
    ],
)
def test_a_name_as_people_type_it(typed, name):
    variant = find_variant(typed)
    assert variant.name == name and variant is find_variant(name)


@pytest.mark.parametrize("typed", ["", "wild", "atomic chess 5", "losers superqueen", "superqueen"])
def test_a_wrong_name_is_refused(typed):
    with pytest.raises(UserError):
        find_variant(typed)


def test_the_settings_know_every_variant():
    assert set(get_args(get_args(VariantName)[0])) == set(VARIANTS)


@pytest.mark.parametrize("name", [*VARIANTS, "suicide superqueen noenpassant queenonly"])
def test_a_game_survives_pgn_a_fen_and_a_trip_to_a_worker(name):
    variant, rng = find_variant(name), random.Random(2)
    sheet = Scoresheet(variant.board(variant.deal(rng)))
    for _ in range(12):
        sheet.push(lively_move(sheet.board, rng, goes_on=True))
    game = read_game(sheet.pgn("*", ""))
    assert start_of(game)[0] is sheet.variant and game.end().board() == sheet.board
    assert read_start(f"{sheet.board.fen()}; id x", variant) == sheet.board
    copied, board = pickle.loads(pickle.dumps((variant, sheet.board)))
    assert copied is variant and variant_of(board) is sheet.variant and board == sheet.board


def test_three_checks_count_as_lichess_writes_it():
    board = read_start("4k3/8/8/8/8/8/8/R3K3 w - - 5 9 +2+1", VARIANTS["threecheck"])
    assert board.fen().endswith(" 1+2 5 9")
