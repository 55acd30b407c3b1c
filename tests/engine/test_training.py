"""Self-play, and the trainer of the network."""

import random

import chess
import numpy as np
import pytest

from engine import weights
from engine.core.state import UNKNOWN
from engine.notation import write_move
from engine.searcher import NeuralSearcher
from engine.training import games, model, selfplay, train
from engine.training.samples import ODDS_SCALE, sample
from tests.engine.test_evaluation import evaluation

QUICKLY = ["--games", "60", "--nodes", "50", "--threads", "2"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(selfplay, "GAMES_A_FILE", 25)
        selfplay.main([str(folder), *QUICKLY])
        yield folder


@pytest.fixture(scope="module")
def played(folder):
    return [game for path in sorted(folder.iterdir()) for game in games.read(path)]


@pytest.fixture(scope="module")
def samples(played):
    return sample(played, foresight=0.8)


def board_of(row):
    board = chess.Board(None)
    for side, colour in enumerate(chess.COLORS):
        for kind, squares in enumerate(row["pieces"] & row["sides"][side]):
            for square in chess.scan_forward(int(squares) % 2**64):
                board.set_piece_at(square, chess.Piece(kind + 1, colour))
    board.turn = not row["turn"]
    return board


def test_the_games_are_legal_varied_and_rightly_scored(played):
    assert len({game.moves.tobytes() for game in played}) == 60
    assert 3 < sum(game.start != games.USUAL_START for game in played) < 30
    assert {game.result for game in played} == {1, 0, -1}
    for game in played:
        board = chess.Board.from_chess960_pos(game.start)
        for move in game.moves.tolist():
            board.push_uci(write_move(move, chess960=True))
        last_for_white = game.scores[-1] * (-1 if board.turn else 1)
        assert not game.result or game.result * last_for_white >= 700
        assert game.scores[0] == UNKNOWN


def test_a_second_run_plays_only_what_is_missing_and_plays_it_alike(folder):
    first, second, _ = sorted(folder.iterdir())
    written, lost = first.stat().st_mtime_ns, [game.moves.tolist() for game in games.read(second)]
    second.unlink()
    selfplay.main([str(folder), *QUICKLY])
    assert [game.moves.tolist() for game in games.read(second)] == lost
    assert first.stat().st_mtime_ns == written


def test_asking_for_more_games_fills_a_short_file(tmp_path, capsys):
    for count in "2", "5", "5":
        selfplay.main([str(tmp_path), "--games", count, "--nodes", "20"])
    assert len(list(games.read(tmp_path / "1-00000.npz"))) == 5
    assert capsys.readouterr().out.endswith(f"Played 0 games. 5 were in {tmp_path} already.\n")


def test_an_interruption_says_how_to_go_on(tmp_path, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(selfplay, "play_file", interrupted)
    with pytest.raises(SystemExit, match="The same command goes on"):
        selfplay.main([str(tmp_path), *QUICKLY])


def test_a_damaged_file_is_read_rightly_or_refused_by_name(played, tmp_path):
    path, dice, refused = tmp_path / "1-00000.npz", random.Random(1), 0
    games.write(path, played[:1])
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + dice.randbytes(1) + whole[at + 1 :])
        try:
            [game] = games.read(path)
        except ValueError as error:
            assert str(path) in str(error)
            refused += 1
        else:
            assert game.moves.tolist() == played[0].moves.tolist()
    assert refused > len(whole) / 2


def test_a_folder_that_is_named_twice_is_read_once(folder):
    assert train.read_samples([folder, folder / ".." / folder.name], 0.5)[2] == 60


def test_a_full_disk_leaves_the_earlier_network_whole(folder, tmp_path, monkeypatch, capsys):
    def fill_the_disk(file, **_):
        file.write(b"PK")
        raise OSError("No space left on device")

    path = tmp_path / "mine.npz"
    weights.shipped_network().write(path)
    monkeypatch.setattr(np, "savez_compressed", fill_the_disk)
    with pytest.raises(SystemExit, match="2"):
        train.main([str(folder), "--output", str(path)])
    assert "mine.npz cannot be written: No space" in capsys.readouterr().err
    assert weights.read_trained(path).made_by == weights.shipped_network().made_by
    assert list(tmp_path.iterdir()) == [path]


def test_targets_run_from_the_scores_to_the_result(played):
    game = next(game for game in played if game.result == -1)
    at_the_result = sample([game], foresight=1)
    assert (at_the_result["target"] == at_the_result["turn"]).all() and len(at_the_result) > 5
    expected = 1 / (1 + np.exp(-game.scores[game.scores != UNKNOWN] / ODDS_SCALE))
    for target in sample([game], foresight=0)["target"]:
        assert np.isclose(expected, target).any()


def test_the_integer_network_agrees_with_the_trained_one(samples):
    trainer, rows = train.Trainer(seed=1), samples[::20]
    untrained = trainer.scores(rows)
    list(trainer.steps(samples, epochs=30, rate=0.005, decay=0))
    searcher = NeuralSearcher(model.quantised(trainer.parameters, "a test"))
    trained = trainer.scores(rows)
    errors = np.abs([evaluation(searcher, board_of(row)) for row in rows] - trained)
    assert errors.mean() < 5 and errors.max() < 25
    assert np.abs(trained - untrained).mean() > 50


@pytest.mark.parametrize("name", ["inputs", "outputs", "weights"])
def test_the_gradient_is_the_slope_of_the_error(samples, name):
    trainer, dice = train.Trainer(seed=1), np.random.default_rng(2)
    values = trainer.parameters[name]
    trainer.parameters.outputs[:] = dice.normal(0, 20, trainer.parameters.outputs.shape)
    trainer.learn(samples)
    step = np.sign(trainer.gradient[name]) * (1e-5 if name == "inputs" else 1e-2)
    expected = (trainer.gradient[name] * step).sum() / len(samples)
    before = trainer.error(samples)
    values += step
    assert trainer.error(samples) - before == pytest.approx(expected, rel=0.03)


def test_the_trainer_writes_a_network_with_its_command(folder, tmp_path, capsys):
    train.main([str(folder), "--epochs", "9", "--output", str(tmp_path / "new.npz")])
    trained, summary = weights.read_trained(tmp_path / "new.npz"), capsys.readouterr().out
    assert "--epochs 9" in trained.made_by and summary.strip() in trained.made_by
    assert summary.startswith("60 games, ") and trained.outputs.any()


def test_training_goes_on_from_an_earlier_network(folder, tmp_path):
    old, new = weights.SHIPPED_NETWORK, tmp_path / "new.npz"
    train.main([str(folder), "--start", str(old), "--rate", "1e-9", "--output", str(new)])
    old, new = weights.read_trained(old), weights.read_trained(new)
    assert (new.inputs == old.inputs).all() and (new.outputs == old.outputs).all()
    assert new.weights == old.weights


@pytest.mark.parametrize(
    ("command", "arguments", "complaint"),
    [
        (train, ["empty"], "required: --output"),
        (train, ["empty", "--output=n"], "hold 0 games"),
        (train, ["empty", "typo", "--output=n"], "'typo'"),
        (train, [".", "--output=n"], "broken.npz is not a file of self-play games"),
        (train, [".", "--output=n", "--epochs=0"], "1 or more"),
        (train, [".", "--output=n", "--seed=-1"], "--seed 0 or more"),
        (train, [".", "--output=n", "--rate=nan"], "from 0 to 1"),
        (train, [".", "--output=n", "--decay=inf"], "from 0 to 1"),
        (train, [".", "--output=empty"], "empty cannot be written"),
        (train, [".", "--output=nowhere/n"], "cannot be written"),
        (selfplay, ["new", "--network", "broken.npz"], "broken.npz is not a network"),
        (selfplay, ["new", "--nodes", "0"], "1 or more"),
    ],
)
def test_a_mistake_is_named(command, arguments, complaint, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "broken.npz").write_bytes(b"PK\3\4")
    (tmp_path / "empty").mkdir()
    with pytest.raises(SystemExit, match="2"):
        command.main(arguments)
    assert complaint in capsys.readouterr().err
