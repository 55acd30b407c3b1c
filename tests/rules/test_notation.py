import random

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ics.commands import catalog
from ics.commands.registry import ALIASES, COMMANDS
from ics.core.terms import Terms
from ics.rules.notation import AmbiguousMove, IllegalMove, read_move, spelling_of
from ics.rules.variants import VARIANTS
from tests.variants import CHESS960, SUICIDE

CASTLING = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1"
PROMOTION = "8/2P5/8/8/8/8/7k/K7 w - - 0 1"
PAWN_OR_BISHOP = "4k3/8/8/8/8/2p5/1P1B4/4K3 w - - 0 1"
ONLY_THE_BISHOP = "4k3/8/8/8/8/8/3B4/4K3 w - - 0 1"
EN_PASSANT = "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 2"


def read(board, text, **options):
    board = chess.Board(board) if isinstance(board, str) else board
    return read_move(board, spelling_of(text), **options).uci()


@pytest.mark.parametrize(
    ("fen", "spellings", "move"),
    [
        (chess.STARTING_FEN, "e4,E4,e2e4,e2-e4,E2E4,e2 e4,Pe4,P/e2-e4,e4!?", "e2e4"),
        (chess.STARTING_FEN, "Nf3,nf3,NF3,Ngf3,Ng1f3,Ng1-f3,N/g1-f3,g1f3,♘f3,Nf3+", "g1f3"),
        (chess.STARTING_FEN, "b4,B4,b2b4,B2B4,b2-b4", "b2b4"),
        (chess.STARTING_FEN, "b1c3,B1C3", "b1c3"),
        (CASTLING, "e1g1,e1h1,O-O,o-o,0-0,oo,OO,O-O+", "e1g1"),
        (CASTLING, "e1c1,e1a1,O-O-O,o-o-o,0-0-0,ooo", "e1c1"),
        (CASTLING, "Rxa8,Ra8,rxa8+,a1xa8,R:a8", "a1a8"),
        (PROMOTION, "c7c8,c7c8Q,c7c8=q,c8,c8Q,c8=Q,c8(Q),c7-c8=Q", "c7c8q"),
        (PROMOTION, "c8=N,c8n,c7c8n,c8/N", "c7c8n"),
        (PROMOTION, "c8=B,c8b,c7c8b", "c7c8b"),
        (PAWN_OR_BISHOP, "bc3,bxc3,bxc,b2c3", "b2c3"),
        (PAWN_OR_BISHOP, "Bc3,Bxc3,Bd2c3,bdc3", "d2c3"),
        (ONLY_THE_BISHOP, "bc3,Bc3", "d2c3"),
        (EN_PASSANT, "exd6,ed6,exd,e5d6,exd6 e.p.,exd6ep", "e5d6"),
    ],
)
def test_spellings(fen, spellings, move):
    assert {text: read(fen, text) for text in spellings.split(",")} == dict.fromkeys(
        spellings.split(","), move
    )


@pytest.mark.parametrize(
    ("fen", "text"),
    [
        *((chess.STARTING_FEN, text) for text in ("0000", "--", "a1a1", "Z0", "e5", "O-O", "f3=Q")),
        (chess.STARTING_FEN, "Ne2e4"),
        (PROMOTION, "c8=K"),
        (PROMOTION, "c8=P"),
        (EN_PASSANT, "d6"),
    ],
)
def test_illegal_moves(fen, text):
    with pytest.raises(IllegalMove) as refusal:
        read(fen, text)
    assert str(refusal.value) == f"Illegal move ({text})."


def test_an_ambiguous_move_is_not_guessed_at():
    with pytest.raises(AmbiguousMove, match=r"Ambiguous move \(Nd2\)\."):
        read("4k3/8/8/8/8/5N2/8/1N2K3 w - - 0 1", "Nd2")


def test_with_strict_case_a_small_b_is_never_a_bishop():
    with pytest.raises(IllegalMove):
        read(ONLY_THE_BISHOP, "bc3", strict_case=True)


def test_a_chosen_promotion_yields_to_a_written_one_and_to_the_rules():
    assert read(PROMOTION, "c8", promote_to=chess.ROOK) == "c7c8r"
    assert read(PROMOTION, "c8=N", promote_to=chess.ROOK) == "c7c8n"
    assert read(PROMOTION, "c8", promote_to=chess.KING) == "c7c8q"
    assert read(SUICIDE.board(PROMOTION), "c8", promote_to=chess.KING) == "c7c8k"
    assert read(SUICIDE.board(PROMOTION), "c7c8=k") == "c7c8k"


def test_in_chess960_a_king_step_is_not_castling():
    board = CHESS960.board("1k6/8/8/8/8/8/8/5K1R w H - 0 1")
    assert [read(board, text) for text in ("f1g1", "f1h1", "O-O")] == ["f1g1", "f1h1", "f1h1"]
    assert read(CHESS960.board("1k6/8/8/8/8/8/8/1K5R w H - 0 1"), "b1g1") == "b1h1"
    with pytest.raises(IllegalMove):
        read(CHESS960.board("1k6/8/8/8/8/8/8/6KR w H - 0 1"), "g1g1")


@pytest.mark.parametrize("variant", VARIANTS.values(), ids=VARIANTS)
def test_every_legal_move_is_read_back_from_san_lan_and_uci(variant):
    rng = random.Random(5)
    for _ in range(2):
        board = variant.board(Terms(variant=variant).dealt(rng).fen)
        while (moves := list(board.legal_moves)) and board.ply() < 120:
            for move in moves:
                for text in (board.san(move), board.lan(move), move.uci()):
                    assert read(board, text, strict_case=True) == move.uci(), board.fen()
            board.push(rng.choice(moves))


@given(st.text("abeh1248NBKQOo0x-=+/( ♘", max_size=7))
def test_whatever_is_typed_gives_a_legal_move_or_a_refusal(text):
    board = chess.Board("r3k2r/1P6/8/3pP3/8/2N1B3/P6P/R3K2R w KQkq d6 0 2")
    if spelling := spelling_of(text):
        try:
            assert read_move(board, spelling) in list(board.legal_moves)
        except (IllegalMove, AmbiguousMove) as refusal:
            assert spelling.string in str(refusal)


def test_no_command_or_abbreviation_is_taken_for_a_move():
    catalog.load()
    starts = {name[:end] for name in [*COMMANDS, *ALIASES] for end in range(1, len(name) + 1)}
    assert [start for start in starts if spelling_of(start)] == []
