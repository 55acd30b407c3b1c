"""`review` and `suite`, which need no server."""

import io
import json
from pathlib import Path

import chess.pgn
import pytest

from ics.cli.main import main

STARTER = str(Path(__file__).parents[2] / "examples" / "starter.py")
GAMES = """[White "Jörg"]
[TimeControl "60+1"]

1. f3 {[%clk 0:01:00]} e5 {[%clk 0:01:00]} (1... d5 2. d4) 2. g4 {[%clk 0:00:55]} Qh4# 0-1

[White "Broken"]

1. e4 e5 2. Ke3 *

[Variant "Horde"]

1. e4 *

[Variant "Antichess"]
[Result "*"]
1. e3 b5 2. Bxb5 *
[Event "No moves"]

*
"""


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_bad_game_is_named_and_the_rest_are_reviewed(tmp_path, capsys, encoding):
    (path := tmp_path / "games.pgn").write_text(GAMES, encoding, newline="\r\n")
    assert main(["review", str(path), "--format", "json"]) == 1
    out, err = capsys.readouterr()
    assert "game 2 at line 6: illegal san: 'Ke3'" in err and "game 3 at line 10" in err
    mate, losing, empty = json.loads(out)
    assert mate["white"]["name"] == "Jörg" and mate["opening"]["eco"] == "A00"
    blunder, last = mate["moves"][2:]
    assert (blunder["ply"], blunder["judgement"], blunder["seconds"]) == (3, "blunder", 6)
    assert (last["best"], last["judgement"], last["score"]) == ("Qh4#", None, {"result": "0-1"})
    assert (losing["moves"][2]["best"], empty["moves"]) == ("Bxb5", [])


def test_annotated_pgn_has_the_same_games_and_can_be_reviewed_again(tmp_path, capsys):
    (path := tmp_path / "games.pgn").write_text(GAMES, "utf-8")
    main(["review", str(path), "--format", "pgn"])
    path.write_text(text := capsys.readouterr().out, "utf-8")
    game = chess.pgn.read_game(io.StringIO(text))
    assert game.end().board().is_checkmate() and list(game.mainline())[2].nags == {4}
    assert main(["review", str(path)]) == 0
    assert "2. g4??" in (table := capsys.readouterr().out) and "Game 3:" in table


SUITE = """6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#; id "mate; in one";
# The pawn is defended.
4k3/8/4p3/3p4/8/8/8/3QK3 w - - 0 1 am Qxd5
8/8/8/8/8/8/1p6/R7 w - - bm Rc1, Rb1 Ra2; variant "antichess";
"""


def test_a_suite_scores_any_engine(tmp_path, capsys):
    (path := tmp_path / "suite.epd").write_text(SUITE)
    assert main(["suite", STARTER, str(path), "--format", "json"]) == 0
    mate, poisoned, _ = json.loads(capsys.readouterr().out)
    assert (mate["id"], mate["solved"]) == ("mate; in one", True)
    assert (poisoned["solved"], poisoned["played"], poisoned["wanted"]) == (
        False,
        "Qxd5",
        "not Qxd5",
    )
    path.write_text(SUITE.rpartition("8/8/8/8/8/8/1p6")[0])
    assert main(["suite", "JSBach", str(path), "--depth", "4"]) == 0
    assert capsys.readouterr().out == "Solved 2 of 2.\n"


@pytest.mark.parametrize(("operations", "cause"), [("bm Ra9;", "Ra9"), ('id "x";', "neither bm")])
def test_a_bad_position_is_named_by_its_line(tmp_path, capsys, operations, cause):
    (path := tmp_path / "suite.epd").write_text(f"\n6k1/5ppp/8/8/8/8/8/R3K3 w - - {operations}")
    assert main(["suite", STARTER, str(path)]) == 1
    assert "line 2" in (error := capsys.readouterr().err) and cause in error
