import csv
import io
import json
import signal
import subprocess
import sys

import chess.pgn
import pytest

from ics.cli.main import main
from tests.drivers import engines
from tests.outside import program

# White mates in one, so a sound player takes every game as White and no game as Black.
MATE_IN_ONE = "6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1"
MATES = "return 'a1a8'"
# One at a time, since to start Bach costs more than these games.
TWO_SHORT_GAMES = "--games 2 --nodes 3000 --concurrency 1"


@pytest.fixture
def quick(tmp_path):
    (tmp_path / "mate.epd").write_text(MATE_IN_ONE)
    return ["--openings", str(tmp_path / "mate.epd"), "--clock", "60", "--concurrency", "1"]


def test_engines_run_in_their_own_folders_under_their_own_names(quick, tmp_path, capsys):
    players, log, pgn = [], tmp_path / "e.log", tmp_path / "g.pgn"
    for name in ("Deep", "Shallow"):
        (folder := tmp_path / name).mkdir()
        (folder / "weights").touch()
        said = {
            "uci": b"error: uci",
            "protover": b'feature setboard=1 myname="%s" done=1' % name.encode(),
            "go": b"move a1a8",
        }
        players += [engines.scripted(folder, said, top="open('weights')"), f"dir={folder}"]
    options = ["--clock", "0+60", "--games", "2", "--log", str(log), "--pgn", str(pgn)]
    assert main(["arena", *players, *quick, *options]) == 0
    assert "Deep vs Shallow: +1 =0 -1" in capsys.readouterr().out
    assert [game.headers["TimeControl"] for game in read_games(pgn)] == ["0+60"] * 2
    assert log.read_text().count("> result 1-0 {Black is checkmated}") == 4
    assert main(["arena", *players, "--log", str(log), "--cluster", "tcp://127.0.0.1:1"]) == 1
    assert "does not go with --cluster" in capsys.readouterr().err


def read_games(path):
    with path.open() as file:
        return list(iter(lambda: chess.pgn.read_game(file), None))


def test_two_real_engines_play_each_opening_with_both_colours(tmp_path, capsys):
    players = [program("stockfish"), "name=SF", "nodes=3000", "option.Hash=1", program("fairymax")]
    pgn = tmp_path / "games.pgn"
    options = f"--depth 1 --games 4 --concurrency 2 --seed 1 --pgn {pgn}"
    assert main(["arena", *players, *options.split()]) == 0
    assert "SF vs fairymax: +4 =0 -0, 100.0%, Elo +inf (95%: +7 to +inf)" in capsys.readouterr().out
    games = sorted(read_games(pgn), key=lambda game: game.headers["Round"])
    assert [game.headers["White"] for game in games] == ["SF", "fairymax"] * 2
    assert all(game.end().board().is_checkmate() for game in games)
    starts = [list(game.mainline_moves())[:6] for game in games]
    assert starts[0] == starts[1] != starts[2] == starts[3]


def test_a_level_and_a_bach_play_at_their_own_strengths(capsys):
    assert main(["arena", "level:18", "babybach", *TWO_SHORT_GAMES.split()]) == 0
    assert "level:18 vs BabyBach: +2 =0 -0" in capsys.readouterr().out


@pytest.mark.parametrize("variant", ["suicide", "antichess960", "chess960"])
def test_the_levels_play_the_variants(variant, tmp_path, capsys):
    options = f"--variant {variant} {TWO_SHORT_GAMES} --seed 1 --pgn {tmp_path / 'g.pgn'}"
    assert main(["arena", "level:20", "level:1", *options.split()]) == 0
    assert "level:20 vs level:1: +2 =0 -0" in capsys.readouterr().out
    assert all(game.end().board().is_game_over() for game in read_games(tmp_path / "g.pgn"))


def test_forfeits_are_counted_by_cause_and_explained(tmp_path, quick, capsys):
    def player(name, body):
        return engines.python_file(tmp_path, body, name)

    players = [
        *(player("sound", MATES), "elo=1500"),
        player("crasher", "raise KeyError('oops')"),
        player("cheat", "return 'a1b8'"),
        *(player("sleeper", "time.sleep(600)"), "clock=0.1"),
        *(player("slow", f"time.sleep(0.02); {MATES}"), "clock=0.01"),
    ]
    assert main(["arena", *players, *quick, "--games", "2", "--gauntlet", "--format", "csv"]) == 0
    out, err = capsys.readouterr()
    rows = {row["name"]: row for row in csv.DictReader(io.StringIO(out))}
    causes = ("time", "crash", "hang", "illegal")
    assert {name: [c for c in causes if row[c] == "1"] for name, row in rows.items()} == {
        "sound": [],
        "crasher": ["crash"],
        "cheat": ["illegal"],
        "sleeper": ["hang"],
        "slow": ["time"],
    }
    assert [rows["sound"][column] for column in ("rank", "elo", "wins")] == ["1", "1500", "8"]
    assert "KeyError: 'oops'" in err
    assert f"cheat played a1b8, which is not a legal move\n  FEN: {MATE_IN_ONE}" in err


def test_a_round_robin_of_namesakes(tmp_path, quick, capsys):
    player = engines.uci(tmp_path, b"bestmove a1a8")
    named = [player, "name=x"] * 3
    assert main(["arena", *named, *quick, "--games", "2", "--format", "json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    assert sorted((r["name"], r["games"], r["score"], r["elo"]) for r in rows) == [
        (f"x#{place}", 4, 50, 0) for place in (1, 2, 3)
    ]


@pytest.mark.parametrize(("order", "verdict"), [(1, "passed"), (-1, "failed")])
def test_sprt_stops_the_match(order, verdict, tmp_path, quick, capsys):
    players = [
        engines.uci(tmp_path, b"bestmove a1a8", name="a"),
        engines.xboard(tmp_path, b"resign"),
    ]
    assert main(["arena", *players[::order], *quick, "--sprt", "0", "200"]) == 0
    games = {"passed": 16, "failed": 10}[verdict]  # 2.94 / ln(0.76 / 0.5), 2.94 / ln(0.5 / 0.24)
    assert f"SPRT [0, 200] {verdict} after {games} games" in capsys.readouterr().out


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_reports_the_games_that_were_finished(tmp_path, quick):
    players = [
        engines.python_file(tmp_path, MATES, "sound"),
        engines.python_file(tmp_path, "time.sleep(600)", "sleeper"),
    ]
    command = [sys.executable, "-m", "ics", "arena", *players, *quick]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        next(line for line in run.stderr if line.startswith("Game 1/20"))
        run.send_signal(signal.SIGINT)
        out, err = run.communicate()
    assert (run.returncode, err) == (130, "Interrupted. Games in progress do not count.\n")
    assert "sound vs sleeper: +1 =0 -0" in out


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("A", "at least two players"),
        ("A A --games 3", "even number"),
        ("A A nodse=3", "unknown setting 'nodse'"),
        ("depth=3 A A", "must follow the player"),
        ("A A --nodes many", "nodes: expected a whole number"),
        ("A A --nodes 5", "compute_move takes only times"),
        ("A A --clock 1 --move-time 1", "not both"),
        ("A elo=1 A elo=2", "only one player"),
        ("A A A --sprt 0 5", "two players"),
        ("A A --sprt 5 0", "the lower first"),
        ("A A --concurrency 0", "from 1 to 256"),
        ("A A --openings nowhere.epd", "cannot read nowhere.epd"),
        ("A A --pgn nowhere/games.pgn", "cannot write"),
        ("A A --option Hash=1", "no option 'Hash'"),
    ],
)
def test_a_mistake_gets_one_line(words, complaint, tmp_path, capsys):
    engine = engines.python_file(tmp_path)
    assert main(["arena", "--seed", "1", *(engine if w == "A" else w for w in words.split())]) == 1
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert complaint in err


@pytest.mark.parametrize(
    ("variant", "tag", "rival"),
    [
        ("suicide", "Suicide", ["sjeng", "clock=1+0.02"]),
        ("giveaway", "Antichess", ["sjeng", "clock=1+0.02"]),
        ("antichess960", "Antichess", ["fairy-stockfish", "depth=1"]),
        ("wild/fr", "Chess960", ["stockfish", "depth=1"]),
    ],
)
def test_real_engines_play_each_variant_to_its_end(variant, tag, rival, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # Sjeng leaves files
    pgn = tmp_path / "games.pgn"
    players = [program("fairy-stockfish"), "nodes=2000", program(rival[0]), *rival[1:]]
    options = f"--variant {variant} --games 2 --seed 1 --margin 10 --pgn {pgn}"
    assert main(["arena", *players, *options.split()]) == 0
    first, second = read_games(pgn)
    assert first.board() == second.board()
    for game in (first, second):
        assert (game.errors, game.headers["Variant"]) == ([], tag)
        ending, result = game.end().comments[-1], game.headers["Result"]
        # In about one game of 20, Sjeng resigns or ends its search with no move.
        if ending.endswith(("resigns", "forfeits by hang")):
            loser = {"0-1": "White", "1-0": "Black"}[result]
            assert game.headers[loser] == "sjeng"
            assert not game.end().board().is_game_over()
        else:
            assert game.end().board().result(claim_draw=True) == result
