import itertools
import random

import pytest

from ics.arena.openings import file_openings, own_openings
from ics.errors import UserError
from tests.outside import data_file
from tests.variants import ANTICHESS, ANTICHESS960, CHESS960, SUICIDE

E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"
D4 = "rnbqkbnr/pppppppp/8/8/3P4/8/PPP1PPPP/RNBQKBNR b KQkq -"
EPD = f'# two\n{E4} bm e5; id "é";\n\n  {D4} 0 1 \n'
PGN = '[Event "é"]\n\n1. e4 {best} (1. c4) *\n\n[Event "b"]\n\n1. d4 *\n'


def read(tmp_path, data, count=10):
    path = tmp_path / "openings.txt"
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return [board.epd() for board in file_openings(path, count, None)]


@pytest.mark.parametrize("text", [EPD, PGN, "1. e4\n\n1.d4\n", PGN.replace("\n\n", "\n")])
@pytest.mark.parametrize(
    ("encoding", "line_end"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")],
)
def test_a_file_reads_the_same_however_it_was_saved(text, encoding, line_end, tmp_path):
    assert read(tmp_path, text.replace("\n", line_end).encode(encoding)) == [E4, D4]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "no openings"),
        (f"{E4}\nhello", "line 2: expected a FEN"),
        ("8/8/8/8/8/8/8/K7 w - -", "line 1: impossible position"),
        ("k7/1Q6/1K6/8/8/8/8/8 b - -", "already over"),
        ('[Event "a"]\n\n1. e4 *\n\n[Event "b"]\n\n1. e5 *', "line 5: illegal san"),
        ("1. e4 -- 2. d4", "passes"),
        ('[Variant "Suicide"]\n\n1. e4', "this is suicide, not chess"),
    ],
)
def test_a_bad_opening_is_named_by_line(text, complaint, tmp_path):
    with pytest.raises(UserError, match=complaint):
        read(tmp_path, text)


def test_a_seed_picks_the_same_openings_from_a_real_file():
    one, same, other = (
        [b.fen() for b in file_openings(data_file("openings.epd"), 20, random.Random(seed))]
        for seed in (1, 1, 2)
    )
    assert one == same != other
    assert len(set(one)) == 20


@pytest.mark.parametrize("variant", [CHESS960, SUICIDE, ANTICHESS, ANTICHESS960])
def test_a_variant_has_different_openings_for_a_hundred_games(variant):
    boards = list(itertools.islice(own_openings(random.Random(1), variant), 50))
    assert len({board.epd() for board in boards}) == 50
    for board in boards:
        assert board.is_valid()
        assert type(board) is type(variant.board(None))
        assert bool(board.castling_rights) == (variant is CHESS960)
        assert not any(board.generate_legal_captures())


@pytest.mark.parametrize("text", ["1. e3 b5 2. Bxb5", '[Variant "Suicide"]\n\n1. e3 b5 2. Bxb5'])
def test_a_file_is_read_by_the_rules_of_the_variant(text, tmp_path):
    (path := tmp_path / "openings.pgn").write_text(text)
    [board] = file_openings(path, 1, None, SUICIDE)
    assert (board.uci_variant, board.ply(), board.castling_rights) == ("suicide", 3, 0)
    path.write_text(text.replace("Bxb5", "a3"))
    with pytest.raises(UserError, match="illegal san"):
        file_openings(path, 1, None, SUICIDE)


def test_our_own_openings_differ_and_leave_material_level():
    boards = list(itertools.islice(own_openings(random.Random(1)), 300))
    assert len({board.epd() for board in boards}) == 300
    for board in boards:
        pieces = [piece.symbol() for piece in board.piece_map().values()]
        assert sorted(p for p in pieces if p.islower()) == sorted(
            p.lower() for p in pieces if p.isupper()
        )
