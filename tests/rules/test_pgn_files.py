import io
import random

import chess
import chess.pgn
import pytest

from ics.rules.pgn_files import find_games, read_game, read_tags
from ics.rules.variants import CHESS
from ics.text.files import read_text
from ics.web.analysis import read_pasted_text
from tests.outside import data_file


def main_lines(text):
    games = (read_game(game) for _, game in find_games(text))
    return [" ".join(node.san() for node in game.mainline()) for game in games]


@pytest.mark.parametrize(
    "text",
    [
        '[Event "a"]\n\n{ My main line }\n1. e4 e5 2. Nf3 *',
        '[Event "a"]\n\n\n[Site "b"]\n{ one }\n\n\n1. e4 e5\n\n2. Nf3\n\n*\n{ after }',
        '{ A preface }\n\n[Event "a"] [Site "b"] 1. e4 e5 2. Nf3 1/2-1/2',
        '1. e4 { :( or\n1. d4\n\n[Event "quoted"]\n} e5 2. Nf3',
        "1. e4 {[\n%clk 0:01:00]} e5 { mate,\n# 3 } 2. Nf3",
        "# ours\n% {\n1. e4 ; {(\n1... e5 2. Nf3",
        "1. e4 (\n1. d4 d5 (1... f5 0-1) 2. c4) 1. ... e5 2. Nf3",
        "1.e4!? +/- e5$1 -+ 2.♘f3 N∞",
        "1 e2\u2013e4, 1…e7e5= 2 Ng1-f3± ½\u2013½",
    ],
)
def test_one_game_is_read_as_one(text):
    assert main_lines(text) == ["e4 e5 Nf3"]


@pytest.mark.parametrize(
    "text",
    [
        "1. e4 * 1. d4 *",
        "1. e4\n1. d4",
        "e4 1-0\nd4 0-1",
        '[Event "a"]\n1. e4\n[Event "b"]\n1. d4',
        '[Event "a"] 1. e4 * [Event "b"] 1. d4 *',
        '[Event "a"]\n\n1. e4 { :( }\n1. d4',
    ],
)
def test_two_games_are_read_as_two(text):
    assert main_lines(text) == ["e4", "d4"]


def test_a_game_of_tags_alone_does_not_lend_them_to_the_next():
    text = '[Event "a"]\n[fen "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"]\n\n[Event "b"]\n\n1. e4'
    ending, opening = (read_game(game) for _, game in find_games(text))
    assert (len(ending.board().piece_map()), opening.board()) == (3, chess.Board())


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        *(
            (f"1. e4 e5 2. {w}", f"at move 2, '{w}'")
            for w in ("Sf3", "Cc3", "Pf3", "\u041af3", "nf3")
        ),
        ("1. e4 e5 2. Nf3Nc6", "'Nf3Nc6'"),
        ("1. e4/d5", "'e4/d5'"),
        ("1. e4 e5 or c5", "'or'"),
        ("1. e4 e5 (1... c5 2. Sf3)", "'Sf3'"),
        ("1. e4 [%clk 0:01:00] e5", r"'\['"),
        ("1. e4 { best e5 2. Nf3 { usual } Nc6", "at move 1, a { is not closed"),
        ("1. e4 best } e5", "'best'"),
        ("1. e4 e5 (1... c5 2. Nf3 *", r"at move 2, a \( is not closed"),
        ("1. e4 e5 ) 2. Nf3", "closes nothing"),
        ("(1. d4) 1. e4", "follows no move"),
        ("1. e4 e5 1. d4 d5", "move 2 is numbered 1"),
        ("1. e4 e5 * 2. Nf3", "move 1 is numbered 2"),
        ("1. e4 e5 3. Bc4", "move 2 is numbered 3"),
        ("[FEN 4k3/8/8/8/8/8/4P3/4K3 w - - 0 1]\n1. e4", "a tag is written"),
        ('[SetUp "1"]\n1. e4', "no FEN"),
        ('[Variant "Atomic"]\n[Variant "Standard"]\n1. e4', "two Variant tags"),
    ],
)
def test_nothing_is_passed_over(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        main_lines(text)


@pytest.mark.parametrize("move", ["exf6 e.p.", "exf6e.p.", "exf6 ep", "e5\u00d7f6!?"])
def test_spellings_of_en_passant(move):
    assert main_lines(f"1. e4 e6 2. e5 f5 3. {move} Nxf6") == ["e4 e6 e5 f5 exf6 Nxf6"]


@pytest.mark.parametrize("fault", ["{ open", "( 1. d4"])
def test_a_bracket_left_open_costs_only_its_own_game(fault):
    text = f'[Round "1"]\n\n1. e4 {fault} *\n\n[Round "2"]\n\n1. d4 {{ fine }} *'
    _, (line, second) = find_games(text)
    assert (line, main_lines(second)) == (5, ["d4"])


@pytest.mark.parametrize(
    ("written", "meant"),
    [(r"a \"b\"] \\", 'a "b"] \\'), ('Ann "Ace" Lee', 'Ann "Ace" Lee'), ("C:\\", "C:\\")],
)
def test_a_tag_is_read_with_escapes_or_without(written, meant):
    assert read_tags(f'[Site "{written}"]\n[Round "1"]') == {"Site": meant, "Round": "1"}


@pytest.mark.parametrize(
    "name",
    ["antichess-programfox", "chessbase-empty-line", "cutechess-fischerrandom", "utf8-bom"],
)
def test_real_files_read_as_python_chess_reads_them(name):
    text = read_text(data_file(f"games/{name}.pgn"), 1)
    file = io.StringIO(text)
    theirs = list(iter(lambda: chess.pgn.read_game(file), None))
    ours = [read_game(game) for _, game in find_games(text)]
    assert [(g.end().board().fen(), g.headers["Result"]) for g in ours] == [
        (g.end().board().fen(), g.headers["Result"]) for g in theirs
    ]


@pytest.mark.parametrize("seed", range(5))
def test_any_tree_that_python_chess_writes_is_read_back(seed):
    rng, nodes = random.Random(seed), [game := chess.pgn.Game()]
    for _ in range(200):
        node = rng.choice(nodes[-3:])
        if moves := [move for move in node.board().legal_moves if not node.has_variation(move)]:
            comment = rng.choice(["", "", "1. e4 ; :)", "[%clk 0:00:01]"])
            nodes.append(node.add_variation(rng.choice(moves), comment=comment))
    [(_, text)] = find_games(game.accept(chess.pgn.StringExporter(columns=40)))
    read_back = read_game(text)
    del read_back.headers["Variant"]
    assert str(read_back) == str(game)


def test_the_analysis_board_keeps_a_line_that_begins_inside_a_comment():
    _, _, nodes = read_pasted_text("1. e4 {[\n%clk 0:01:00]} e5 {[\n%clk 0:01:00]}", CHESS)
    assert [node["san"] for node in nodes[1:]] == ["e4", "e5"]
