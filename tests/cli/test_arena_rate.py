import csv
import gzip
import io
import json

import pytest

from ics.cli.main import main
from tests.outside import data_file


def game(white, black, result, **tags):
    tags = {"White": white, "Black": black, "Result": result, **tags}
    return "".join(f'[{k} "{v}"]\n' for k, v in tags.items()) + f"\n1. e4 {result}\n\n"


@pytest.fixture
def rate(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def rate(text, *options):
        (tmp_path / "games.pgn").write_text(text, "utf-8")
        status = main(["arena", "--rate", "games.pgn", *options, "--format", "json"])
        out, err = capsys.readouterr()
        return status, {row["name"]: row for row in json.loads(out or "[]")}, err

    return rate


def test_a_real_match_is_rated_from_a_known_rating(capsys):
    path = str(data_file("games/kasparov-deep-blue-1997.pgn"))
    assert main(["arena", "--rate", path, path, "--anchor", "Garry Kasparov=2785"]) == 0
    out = capsys.readouterr().out
    assert "Garry Kasparov vs Deep Blue (Computer): +1 =3 -2, 41.7%, Elo -58" in out
    assert out.splitlines()[3].split()[:5] == ["1", "Deep", "Blue", "(Computer)", "2843"]


def test_files_are_pooled_and_a_separate_group_gets_no_elo(rate, tmp_path):
    more = game("Bob", "Cy", "1-0") + game("Cy", "Bob", "1/2-1/2")
    (tmp_path / "more.gz").write_bytes(gzip.compress(more.encode("utf-16")))
    text = game("X", "Y", "1-0") * 9 + game("Ann", "Bob", "1-0") * 3 + game("Bob ", "Ann", "1-0")
    status, rows, err = rate(text, "more.gz")
    elos = {name: row["elo"] for name, row in rows.items()}
    assert (status, elos) == (0, {"Ann": 191, "Bob": 0, "Cy": -191, "X": None, "Y": None})
    assert "2 players have no Elo" in err


def test_bad_games_are_named_and_the_rest_are_rated(rate):
    games = [
        game("Ann", "Bob", "1-0").replace("e4", "e4 { open"),
        game("Ann", "?", "1-0"),
        game("Ann", "Ann", "1-0"),
        game("Ann", "Bob", "1-0").replace("e4 1-0", "e4 0-1"),
        game("Ann", "Bob", "won"),
        game("Ann", "Bob", "*"),
        game("Ann", "Bob", "1-0", Void="1"),
        game("Ann", "Bob", "1-0", Variant="Crazyhouse"),
        game("Ann", "Bob", "*", Variant="From Position").replace("e4 *", "e4 {1-0} ½-½"),
    ]
    status, rows, err = rate("".join(games))
    assert (status, [rows["Ann"][key] for key in ("wins", "draws", "losses")]) == (1, [1, 1, 0])
    assert err.splitlines()[:5] == [
        "chess-ics: games.pgn, game 2 at line 7: it does not name Black",
        "chess-ics: games.pgn, game 3 at line 13: Ann has both colours",
        "chess-ics: games.pgn, game 4 at line 19: its result is given as both 0-1 and 1-0",
        "chess-ics: games.pgn, game 5 at line 25: 'won' is not a result",
        "Games left out: 4 faulty, 1 unfinished, 1 void, 1 of crazyhouse.",
    ]
    assert rate("".join(games), "--variant", "crazyhouse")[1]["Ann"]["games"] == 1


def test_past_a_hundred_bad_games_are_only_counted(rate):
    status, rows, err = rate("1. e4 1-0\n" * 150 + game("Ann", "Bob", "1-0"))
    assert (status, len(rows), err.count("does not name")) == (1, 2, 100) and "150 faulty" in err


def test_the_history_goes_by_date_and_keeps_a_name_as_text(rate, tmp_path):
    text = game("Jörg", "=1+1", "0-1", Date="2026.03.01", Time="9:30")
    text += game("Jörg", "=1+1", "1/2-1/2", Date="????.??.??")
    text += game("Jörg", "=1+1", "1-0", Date="2027.01.01", UTCDate="2026.02.??")
    assert rate(text, "--history", "h.csv")[0] == 0
    rows = list(csv.reader(io.StringIO((tmp_path / "h.csv").read_text("utf-8"))))
    assert rows[:3] == [
        ["game", "date", "name", "opponent", "points", "rating", "rd"],
        ["1", "2026-02", "Jörg", "'=1+1", "1", "1662", "290"],
        ["1", "2026-02", "'=1+1", "Jörg", "0", "1338", "290"],
    ]
    assert [(row[1], row[4]) for row in rows[3::2]] == [("2026-03-01", "0"), ("", "0.5")]
    assert int(rows[3][5]) < int(rows[5][5]) < 1500


def test_too_many_players_are_refused(rate, monkeypatch):
    monkeypatch.setattr("ics.arena.past_games.MOST_LINKED", 2)
    status, _, err = rate(game("Ann", "Bob", "1-0") + game("Bob", "Cy", "1-0"))
    assert status == 1 and "link 3 players" in err


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("games.pgn", "add --rate"),
        ("a b --history h.csv", "go with --rate"),
        ("--rate games.pgn --games 2", "--games is for a match"),
        ("--rate games.pgn --anchor Ann", "a name and a rating"),
        ("--rate games.pgn --anchor Anne=1", "Ann"),
        ("--rate games.pgn --variant suicide", "no game to rate"),
        ("--rate games.pgn --history games.pgn", "would overwrite"),
        ("--rate games.pgn --history nowhere/h.csv", "cannot write"),
        ("--rate games.pgn lost.pgn", "cannot read lost.pgn"),
    ],
)
def test_a_mistake_is_explained(words, complaint, rate, capsys):
    rate(game("Ann", "Bob", "1-0"))
    assert main(["arena", *words.split()]) == 1
    out, err = capsys.readouterr()
    assert not out and complaint in err.splitlines()[-1]
