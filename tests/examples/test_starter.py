from pathlib import Path

import chess
import pytest

from examples import starter
from ics.cli.main import main


def test_it_plays_whole_games_without_a_forfeit(capsys):
    path = str(Path(starter.__file__))
    assert main(["arena", path, path, "--games", "2", "--clock", "60", "--format", "csv"]) == 0
    rows = capsys.readouterr().out.splitlines()[1:]
    assert [row.split(",")[5] for row in rows] == ["2", "2"]
    assert all(row.endswith(",0,0,0,0") for row in rows)


@pytest.mark.parametrize(
    ("fen", "best"),
    [
        ("6k1/5ppp/8/8/8/8/8/R1n3K1 w - - 0 1", "a1a8"),
        ("6k1/8/8/8/1R1q4/8/1p6/7K w - - 0 1", "b4d4"),
    ],
)
def test_it_prefers_mate_and_then_the_most_material(fen, best):
    assert starter.compute_move(chess.Board(fen), 60, 60).uci() == best


def test_it_has_a_move_when_there_is_no_time():
    assert starter.compute_move(chess.Board(), 0, 60) in chess.Board().legal_moves


@pytest.mark.parametrize(("my_time", "allowed"), [(180, 8), (1, 0.5)])
def test_a_move_gets_a_thirtieth_and_the_increment_but_never_the_whole_clock(my_time, allowed):
    timer = starter.Timer(my_time, increment=2)
    assert timer.allowed == allowed
    timer.started -= allowed
    assert timer.time_up()
