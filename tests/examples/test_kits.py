"""The starter kits, as `chess-ics starter` writes them."""

import random
import re
import subprocess

import chess
import pytest

from ics.cli.main import main
from ics.drivers.program import Program
from tests.engine.test_movegen import perft_cases
from tests.outside import program

COMPILERS = {"java": "javac", "cpp": "g++"}


@pytest.fixture(scope="module", params=COMPILERS)
def kit(request, tmp_path_factory):
    program(COMPILERS[request.param])
    folder = tmp_path_factory.mktemp("kit") / request.param
    assert main(["starter", request.param, str(folder)]) == 0
    return folder


def answers(kit, commands, label):
    engine = Program.parse(str(kit))
    lines = "".join(f"{line}\n" for line in commands)
    done = subprocess.run(engine.command, cwd=kit, input=lines, capture_output=True, text=True)
    return re.findall(f"^{label}: (.*)", done.stdout, re.MULTILINE)


def test_its_board_counts_moves_exactly(kit):
    cases = [c for c in perft_cases("tricky.perft") if c[2] < 5e6 and chess.Board(c[0]).is_valid()]
    commands = (f"position fen {fen}\ngo perft {depth}" for fen, depth, _ in cases)
    assert len(cases) > 20
    assert answers(kit, commands, "Nodes searched") == [str(count) for *_, count in cases]


def test_its_fen_and_key_follow_random_games(kit):
    rng, commands, fens = random.Random(1), [], []
    for _ in range(5):
        board = chess.Board()
        while not board.is_game_over() and board.ply() < 160:
            board.push(rng.choice(list(board.legal_moves)))
            fens += [board.fen(en_passant="xfen")] * 2
            moves = " ".join(map(str, board.move_stack))
            commands += [f"position startpos moves {moves}\nd", f"position fen {fens[-1]}\nd"]
    assert answers(kit, commands, "Fen") == fens
    keys = answers(kit, commands, "Key")
    assert keys[::2] == keys[1::2]
    assert len(set(keys)) == len({fen.rsplit(" ", 2)[0] for fen in fens})


def test_it_plays_the_python_kit_and_is_built_only_when_it_has_changed(kit, tmp_path, capsys):
    assert main(["starter", "python", str(tmp_path / "py")]) == 0
    version = Program.parse(str(kit)).version
    capsys.readouterr()
    assert (
        main(["arena", str(kit), str(tmp_path / "py"), "--games=2", "--clock=60", "--format=csv"])
        == 0
    )
    out, err = capsys.readouterr()
    assert [row.endswith(",0,0,0,0") for row in out.splitlines()[1:]] == [True, True]
    assert "Building" not in err

    (player,) = kit.glob("[Pp]layer.[jc]*")
    source = player.read_text()
    player.write_text(source + "oops")
    assert main(["play", str(kit)]) == 1
    assert re.search(r"Building.*oops.*the build of \w+ failed", capsys.readouterr().err, re.DOTALL)
    player.write_text(source)
    assert Program.parse(str(kit)).version == version


def test_a_kit_never_overwrites_ones_work(tmp_path, capsys):
    (tmp_path / "player.py").write_text("mine")
    assert main(["starter", "python", str(tmp_path)]) == 1
    assert "already has player.py" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
