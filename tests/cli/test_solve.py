from pathlib import Path

import pytest

from engine import warm_up
from ics.cli.main import main
from tests.engine.conftest import installed

ROOK_ENDING = "8/8/8/4k3/8/8/8/K6R w - - 0 1"


def run(capsys, *words):
    status = main(["solve", "--seconds", "20", *words])
    out, err = capsys.readouterr()
    return status, out.splitlines(), err


@pytest.mark.parametrize(
    ("words", "last"),
    [
        (["kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"], "win in 2 moves: Ra6"),
        (["kbK5/pp6/1P6/8/8/8/8/R7", "w", "--moves", "1.Ra6"], "loss in 1 move, after "),
        (["k7/8/K7/P7/8/8/8/8 b - - 0 1"], "draw: Kb8 holds it"),
        (["startpos", "--moves", "1. f3 e7e5 2. g4 Qh4#"], "loss: the game is over"),
        (["8/8/8/p1p5/P7/2P5/8/8 w", "--variant", "suicide"], "draw: c4"),
        (["8/8/8/p1p5/P7/2P5/8/8 w", "--variant", "Giveaway"], "loss in 1 move"),
        (["8/P7/8/8/8/5k2/8/7b w", "--variant", "antichess960"], "win in 5 moves: a8=K"),
        (["2rkr3/2p1p3/8/8/8/8/8/RK6 w A", "--variant", "chess960"], "win in 1 move: O-O-O#"),
        (["startpos", "--seconds", "0.05"], "unknown"),
    ],
)
def test_the_last_line_is_the_verdict(capsys, words, last):
    status, lines, _ = run(capsys, *words)
    assert status == 0
    assert lines[-1].startswith(last)


def test_the_line_is_given(capsys):
    _, lines, _ = run(capsys, "4r2k/6pp/8/6N1/2Q5/8/8/K7 w - - 0 1")
    assert lines[-2] == "Line: 1. Nf7+ Kg8 2. Nh6+ Kh8 3. Qg8+ Rxg8 4. Nf7#"


def test_tablebases_come_from_the_settings_or_a_flag(capsys, tmp_path):
    folder = Path(installed("/usr/share/gaviotatb/gtb4")).resolve()  # with its drive, under Wine
    config = tmp_path / "config.toml"
    config.write_text(f"[engine]\ntablebases = ['{folder}']\n")
    for words in (["--config", str(config)], ["--tablebases", str(folder)]):
        _, lines, _ = run(capsys, ROOK_ENDING, *words)
        assert lines[0].startswith("Proof: tablebases")
        assert lines[-1].startswith("win in ")


def test_long_work_shows_progress(capsys):
    warm_up(prove=True)
    _, lines, progress = run(capsys, "startpos", "--seconds", "1.5", "--memory", "32")
    assert "32 MB" in progress
    assert "no proof yet" in progress
    assert lines[-1].startswith("unknown")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["nonsense"], "bad FEN"),
        (["8/8/8/8/8/8/8/K7 w"], "one king"),
        (["k6R/8/8/8/8/8/8/K7 w"], "in check"),
        (["startpos", "--moves", "e4 0000"], "'0000' is not a legal move"),
        (["startpos", "--seconds", "0"], "--seconds"),
        (["startpos", "--seconds", "nan"], "--seconds"),
        (["startpos", "--memory", "1"], "memory must be from 16"),
        (["startpos", "--tablebases", "nowhere"], "no tablebase folder"),
    ],
)
def test_a_mistake_gets_one_clear_line(capsys, words, complaint):
    status, lines, error = run(capsys, *words)
    assert (status, lines) == (1, [])
    assert complaint in error
    assert error.count("\n") == 1
