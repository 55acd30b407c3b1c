import io

import chess.pgn
import pytest

from ics.cli.main import main
from tests.drivers import engines


@pytest.fixture
def play(monkeypatch, capsys):
    def play(typed, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed.replace(" ", "\n")))
        assert main(["play", *arguments]) == 0
        return capsys.readouterr().out

    return play


def test_a_game_to_mate_is_saved(play, tmp_path):
    fool = engines.python_file(tmp_path, "return 'g4' if board.move_stack else 'f3'", "fool")
    out = play("e5 qh4 a6 quit", fool, "--color", "black", "--pgn", str(tmp_path / "g.pgn"))
    assert "fool plays f3." in out
    assert "1 | R N B K Q B N R\n" in out
    assert "0-1 {White is checkmated}\n> The game is over." in out
    game = chess.pgn.read_game(io.StringIO((tmp_path / "g.pgn").read_text()))
    assert [game.headers[tag] for tag in ("White", "Black", "Result")] == ["fool", "You", "0-1"]
    assert game.end().board().is_checkmate()


def test_the_default_opponent_is_a_bach_and_its_hints_are_strong(play):
    out = play("hint Kf1", "--fen", "6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1", "--move-time", "0.2")
    assert "Hint: Ra8# (+M1)" in out
    assert "BabyBach plays" in out


def test_losing_chess_is_won_by_giving_everything_away(play, tmp_path):
    fen, pgn = "8/2p5/8/3p4/4P3/8/8/8 w - - 0 1", tmp_path / "g.pgn"
    engine = engines.python_file(tmp_path)
    out = play("e5 exd5", engine, "--variant", "suicide", "--fen", fen, "--pgn", str(pgn))
    assert "You must capture." in out
    assert "mine plays c5." in out
    out = play("d6", engine, "--variant", "suicide", "--fen", "8/2p5/8/3P4/8/8/8/8 w - - 0 1")
    assert "1-0 {White wins by losing every piece}" in out
    assert chess.pgn.read_game(io.StringIO(pgn.read_text())).board().uci_variant == "suicide"


def test_a_shuffled_start_is_chosen_by_its_number(play, tmp_path):
    out = play("fen", engines.python_file(tmp_path), "--variant", "chess960", "--start", "0")
    assert "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1" in out


def test_a_bach_plays_and_advises_by_the_rules_of_losing_chess(play):
    fen = "8/2p5/8/8/3P4/8/8/8 b - - 0 1"
    out = play("hint c5", "--variant", "antichess", "--fen", fen, "--move-time", "0.2")
    assert "Hint: c5 (+M" in out
    assert "BabyBach plays dxc5#." in out
    assert "0-1 {Black wins by losing every piece}" in out


def test_undo_returns_to_your_turn(play, tmp_path):
    out = play("undo e4 resign undo fen undo fen", "--python", engines.python_file(tmp_path))
    assert "You have no move to take back." in out
    assert "2. rnbqkbnr/1ppppppp/8/p7/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2" in out
    assert f"1. {chess.STARTING_FEN}" in out


def test_moves_hint_and_go(play, tmp_path):
    fen = "7k/8/8/8/8/8/P7/K7 w - - 0 1"
    out = play("moves HINT go Kg8 e9 0000 help", engines.python_file(tmp_path), "--fen", fen)
    assert "Kb1 Kb2 a3 a4\n1. Hint: Kb1\n1. mine plays Kb1." in out
    assert "mine plays a3." in out
    assert "e9 is no legal move" in out
    assert "0000 is no legal move" in out
    assert "  undo    Take back your last move" in out


def test_a_crash_shows_the_traceback_and_the_game_goes_on(play, tmp_path):
    body = "assert board.peek().uci() != 'e2e4', 'too hard'\nreturn 'd5'"
    out = play("e4 undo d4", engines.python_file(tmp_path, body))
    assert "AssertionError: too hard\nmine exited with status 1\n  FEN: " in out
    assert "mine plays d5." in out


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--fen", "8/8/8/8/8/8/8/8 w - - 0 1"], "impossible position"),
        (["--fen", "hello"], "expected a FEN"),
        (["--start", "5"], "goes with --variant chess960"),
        (["--variant", "fr", "--start", "960"], "from 0 to 959"),
        (["--option", "UCI_Variant=suicide"], "use --variant"),
        (["--level", "0"], "from 1 to 20"),
        (["--move-time", "nan"], "seconds"),
        (["NoSuchBach"], "cannot find"),
        (["BachChoi"], 'Did you mean "BachChoy"?'),
        (["AntiBach"], "use level:N with --variant antichess"),
    ],
)
def test_a_mistake_gets_one_line(arguments, complaint, capsys):
    assert main(["play", *arguments]) == 1
    assert complaint in capsys.readouterr().err
