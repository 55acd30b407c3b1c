import chess
import chess.engine
import pytest

from engine import warm_up
from tests.engine.games import is_over
from tests.engine.talk import COMMAND, ROOT, Talk, popen_xboard


@pytest.fixture(scope="module")
def running():
    warm_up()
    with Talk() as talk:
        talk.ask("xboard", "protover 2", until="feature done=1")
        yield talk


@pytest.fixture
def xboard(running):
    running.ask("exit", "new", "easy", "nopost", "level 40 5 0", "sd 4", "ping 0", until="pong 0")
    return running


def test_the_handshake_does_not_wait_for_the_compiler(tmp_path):
    with Talk(NUMBA_CACHE_DIR=str(tmp_path)) as talk:
        wait, features, *_ = talk.ask("xboard", "protover 2", until="feature done=1")
        assert wait == "feature done=0" and "setboard=1" in features
    assert not list(tmp_path.glob("*/ready-*"))


def test_it_plays_black_and_answers_a_ping_after_its_move(xboard):
    move, pong = xboard.ask("usermove e2e4", "ping 7", until="pong")
    board = chess.Board()
    board.push_uci("e2e4")
    assert board.parse_uci(move.removeprefix("move "))
    assert pong == "pong 7"
    assert xboard.ask("hint", until="Hint")


def test_moves_are_taken_back_and_mate_is_claimed(xboard):
    moves = ["force", "e2e4", "e7e5", "remove", "f2f3", "e7e5", "a2a3", "undo", "usermove g4"]
    assert xboard.ask(*moves, "go", until="0-1") == ["move d8h4", "0-1 {Black mates}"]


@pytest.mark.parametrize(
    "clock", [["level 0 0:01 0.1"], ["level 40 5 0", "time 30", "otim 30000"], ["st 0.05"]]
)
def test_every_kind_of_clock_gives_a_move(xboard, clock):
    assert xboard.ask("new", *clock, "go", until="move")


@pytest.mark.parametrize("base", ["25+5", "0:30+5"])
def test_what_follows_the_base_time_is_ignored(xboard, base):
    assert xboard.ask(f"level 40 {base} 0", "ping 1", until="pong") == ["pong 1"]


def test_a_side_may_pass_unless_it_is_in_check(xboard):
    moves = ["force", "f2f3", "e7e5", "usermove @@@@", "undo", "g2g4", "--", "@@@@"]
    assert xboard.ask(*moves, "go", until="0-1") == ["move d8h4", "0-1 {Black mates}"]
    moves = ["new", "force", "e2e4", "f7f6", "d1h5", "@@@@"]
    assert xboard.ask(*moves, "ping 1", until="pong") == ["Illegal move: @@@@", "pong 1"]


def test_move_now(xboard):
    xboard.ask("new", "st 1000", "post", "go", until="5 ")
    assert xboard.ask("?", until="move")


def test_a_search_that_was_overtaken_never_moves(xboard):
    assert xboard.ask("new", "st 1000", "go", "force", "ping 1", until="pong") == ["pong 1"]
    lines = xboard.ask("setboard 7k/8/6K1/8/8/8/8/R7 w - - 0 1", "sd 2", "go", until="1-0")
    assert lines == ["move a1a8", "1-0 {White mates}"]


def test_analysis_follows_the_board(xboard):
    xboard.ask("force", "analyze", until="3 ")
    assert xboard.ask(".", until="stat01")
    assert xboard.ask("f2f3", "e7e5", "g2g4", until="2 100001")[-1].endswith("d8h4")


def test_a_draw_is_accepted_only_when_worse(xboard):
    for queen, answers in ("q", ["offer draw"]), ("Q", []):
        xboard.ask(f"setboard 7k/8/8/8/8/8/2{queen}5/K5N1 w - - 0 1", "go", until="move")
        assert xboard.ask("draw", "force", "ping 1", until="pong")[:-1] == answers


def test_chess960_castling_is_spelt_out(xboard):
    position = "setboard 4rkr1/4p1p1/8/8/8/8/8/6KR w H - 0 1"
    assert xboard.ask("variant fischerandom", position, "go", until="1-0")[0] == "move O-O"


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("flibber", "Error (unknown command): flibber"),
        ("usermove e2e5", "Illegal move: e2e5"),
        ("usermove Z0", "Illegal move: Z0"),
        ("level 40 soon 0", "Error ('soon' is not a number)"),
        ("usermove", "Illegal move:"),
        ("undo", "Error (no move to take back): undo"),
        ("level 40", "Error (expected"),
        ("time nan", "Error ('nan' is not a number)"),
        ("variant shogi", "Error (unsupported variant)"),
        ("setboard 8/8 w", "tellusererror Illegal position"),
        ("option BookFile=nowhere", "Error (there is no book file nowhere)"),
        ("egtpath nalimov /nowhere", "Error (the tablebases must be"),
    ],
)
def test_a_mistake_gets_a_message_and_play_goes_on(xboard, line, reply):
    assert xboard.ask(line, "ping 1", until="pong")[0].startswith(reply)
    assert xboard.ask("new", "sd 1", "go", until="move")


def test_python_chess_plays_a_pondered_game():
    with popen_xboard(COMMAND, cwd=ROOT, timeout=200) as bach:
        bach.configure({"SkillLevel": 5, "memory": 2, "cores": 2})
        board = chess.Board()
        while not is_over(board) and board.ply() < 80:
            limit = chess.engine.Limit(white_clock=5, black_clock=5)
            board.push(bach.play(board, limit, ponder=True).move)
        assert board.ply() > 10
