import bz2
import gzip
import io
import itertools
import lzma
import random
import zipfile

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
        ("1. e4 e5 2. Sf3 Sc6 3. Lc4 *", "line 1: at move 2, 'Sf3' is not a move"),
        (f"{E4} 0 1 moves e7e5", "moves cannot follow a FEN"),
        (f"{E4} hmvc many;", "half-move clock"),
        ("bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq -", "those of chess960"),
        ("rnbqkrnb/pppppppp/8/8/8/8/PPPPPPPP/RNBQKRNB w KQkq -", "those of chess960"),
        ("1r2k3/8/8/8/8/8/8/4K3 w b -", "those of chess960"),
        ('[FEN "8/8/8/8/8/8/8/K7 w - - 0 1"]\n1. Kb1', "impossible position"),
    ],
)
def test_a_bad_opening_is_named_by_line(text, complaint, tmp_path):
    with pytest.raises(UserError, match=complaint):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("line", "rest"),
    [
        ("4k3/7r/8/8/8/8/R7/4K3 w - - hmvc 90; fmvn 70;", "- - 90 70"),
        ('4k3/7r/8/8/8/8/R7/4K3 w - - fmvn 70; c0 "hmvc 5; fmvn 6";', "- - 0 70"),
        ("4k3/7r/8/8/8/8/R7/4K3 w - - 3 20,0.5", "- - 3 20"),
        ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NBQKBNR w KQkq - 0 1", "Kkq - 0 1"),
        ("r4rk1/8/8/8/8/8/8/R3K2R w KQq - 0 1", "KQ - 0 1"),
    ],
)
@pytest.mark.parametrize("form", ["{}", "[FEN {!r}]"])
def test_counters_are_kept_and_an_impossible_right_is_dropped(line, rest, form, tmp_path):
    (path := tmp_path / "book").write_text(form.format(line).replace("'", '"'))
    [board] = file_openings(path, 1, None)
    assert board.fen() == " ".join([*line.split()[:2], rest])


def zipped(**files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def zipped_on_a_mac(data):
    return zipped(**{"a/": "", "a/b.epd": data, "a/README": "", "__MACOSX/a/._b.epd": "\0"})


@pytest.mark.parametrize(
    "pack",
    [gzip.compress, bz2.compress, lzma.compress, zipped_on_a_mac, lambda data: zipped(book=data)],
)
def test_a_packed_book_is_read_unless_it_is_damaged_or_too_large(pack, tmp_path, monkeypatch):
    packed = pack(EPD.encode())
    assert read(tmp_path, packed) == [E4, D4]
    with pytest.raises(UserError, match="cannot unpack"):
        read(tmp_path, packed[:-30])
    monkeypatch.setattr("ics.arena.openings.LARGEST_FILE_MB", 1)
    with pytest.raises(UserError, match="unpacks to over 1 MB"):
        read(tmp_path, pack(b"\n" * 1_000_001))


def test_no_book_is_guessed_among_several(tmp_path):
    with pytest.raises(UserError, match="holds 2 files"):
        read(tmp_path, zipped(**{"a.epd": E4, "b.pgn": PGN}))


@pytest.mark.parametrize("seed", range(4))
def test_an_opening_that_ends_the_game_gives_way_to_another(seed, tmp_path):
    (path := tmp_path / "study.pgn").write_text("1. f3 e5 2. g4 Qh4#\n" * 9 + "1. e4\n1. d4")
    boards = file_openings(path, 2, random.Random(seed), tell=(told := []).append)
    assert {board.epd() for board in boards} == {E4, D4}
    assert len(told) == 1 and "already over" in told[0]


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


def test_a_giveaway_book_is_one_of_antichess(tmp_path):
    (path := tmp_path / "openings.pgn").write_text('[Variant "giveaway"]\n\n1. e3 b5 2. Bxb5')
    [board] = file_openings(path, 1, None, ANTICHESS)
    assert (board.uci_variant, board.ply(), board.castling_rights) == ("antichess", 3, 0)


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
