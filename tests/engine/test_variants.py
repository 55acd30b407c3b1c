"""King of the hill, three-check, atomic and crazyhouse, with python-chess as the referee."""

import itertools
import random

import chess
import chess.engine
import numpy as np
import pytest

from bench import variant_tune
from engine import Engine, Request, Solver, warm_up, weights
from engine.boards import new_board
from engine.core.memory import Table
from engine.core.variant_features import ODDS_SCALE
from engine.notation import read_fen, write_move
from engine.request import MATE_SCORE, START_FEN
from engine.variant_searcher import VariantSearcher
from tests.engine.games import is_over, play_out
from tests.engine.talk import COMMAND, ROOT, Talk, popen_xboard
from tests.engine.test_movegen import perft_cases
from tests.engine.test_player import python

VARIANTS = "kingofthehill", "threecheck", "atomic", "crazyhouse"
each_variant = pytest.mark.parametrize("variant", VARIANTS)


@pytest.fixture(scope="module", autouse=True)
def compiled():
    warm_up("atomic")


def searcher_for(variant):
    return VariantSearcher(weights.of_variant(variant))


def random_game(variant, dice, chess960=False):
    """Its positions, up to and including the last."""
    start = chess.Board.from_chess960_pos(dice.randrange(960)).fen() if chess960 else START_FEN
    board = new_board(start, chess960, variant)
    yield board
    while board.ply() < 160 and (legal := list(board.legal_moves)):
        rare = [move for move in legal if board.is_castling(move) or board.is_en_passant(move)]
        board.push(dice.choice(rare if rare and dice.random() < 0.5 else legal))
        yield board


@pytest.mark.parametrize("variant", ["3check", "atomic", "crazyhouse"])
def test_perft_is_exact(bach, variant):
    cases = list(perft_cases(f"{variant}.perft"))
    assert len(cases) > 5
    for fen, depth, leaves in cases:
        counts = bach.perft(Request(fen, variant=variant, chess960=True), depth)
        assert sum(counts.values()) == leaves, fen


@each_variant
@pytest.mark.parametrize("chess960", [False, True])
def test_random_games_agree_with_python_chess(variant, chess960):
    played, read = searcher_for(variant), searcher_for(variant)
    dice, keys, endings = random.Random(1), {}, 0
    for _ in range(12):
        for board in random_game(variant, dice, chess960):
            setup = read_fen(board.fen(), chess960, variant)
            read.set_position(setup)
            if board.move_stack:
                played.play([board.peek().uci()])
            else:
                played.set_position(setup)
            moves = sorted(write_move(move, chess960) for move in played.legal_moves())
            assert moves == sorted(move.uci() for move in board.legal_moves), board.fen()
            assert played.in_check == board.is_check()
            if moves:
                assert played.history()[-1] == read.history()[-1], board.fen()
                assert keys.setdefault(played.history()[-1], board.epd()) == board.epd()
            else:
                lost = board.is_variant_loss() or board.is_checkmate()
                assert played.verdict().score == -MATE_SCORE * lost
                endings += 1
    assert endings


@each_variant
def test_an_announced_win_is_one_and_a_win_in_one_is_never_missed(bach, variant):
    dice, wins = random.Random(2), 0
    for _ in range(60):
        if wins >= 5:
            return
        for board in random_game(variant, dice):
            if board.ply() % 5 or not any(board.legal_moves):
                continue
            answer = bach.think(Request(board.fen(), variant=variant, depth=3))
            line = board.copy(stack=False)
            for move in answer.pv:
                line.push_uci(move)
            assert (answer.mate == 1) == any(wins_at_once(board, m) for m in board.legal_moves)
            if answer.mate == 2:
                line = board.copy(stack=False)
                line.push_uci(answer.move)
                for reply in list(line.legal_moves):
                    line.push(reply)
                    assert any(wins_at_once(line, move) for move in line.legal_moves), line.fen()
                    line.pop()
                wins += 1
    pytest.fail("too few wins in two came up")


def wins_at_once(board, move):
    board.push(move)
    won = board.is_variant_loss() or board.is_checkmate()
    board.pop()
    return won


@pytest.mark.parametrize(
    ("variant", "fen", "move", "mate"),
    [
        ("kingofthehill", "k7/7q/8/8/8/4K3/8/8 w - - 0 1", "e3d4", 1),
        ("threecheck", "4k3/8/8/8/8/8/q7/4K2N b - - 3+1 0 1", None, 1),
        ("threecheck", "4k3/8/8/8/8/8/q7/4K2N b - - 0 1 +0+2", None, 1),
        # In check, and the blast still comes first.
        ("atomic", "3qk3/8/8/8/8/8/4r3/3RK3 w - - 0 1", "d1d8", 1),
        ("crazyhouse", "6rk/6pp/8/8/8/8/8/K7[N] w - - 0 1", "N@f7", 1),
        ("crazyhouse", "6rk/6pp/8/8/8/8/8/K7/N w - - 0 1", "N@f7", 1),
        # The fifty-move count is nothing to crazyhouse.
        ("crazyhouse", "4r2k/6pp/7N/8/8/8/7K/8[Q] w - - 120 90", "Q@g8", 2),
    ],
)
def test_it_wins_by_the_variants_rule(bach, variant, fen, move, mate):
    answer = bach.think(Request(fen, variant=variant, depth=5))
    assert answer.mate == mate
    assert move in (None, answer.move)


def test_a_promoted_piece_goes_into_the_pocket_as_a_pawn(bach):
    def drops(queen):
        fen = f"k7/8/8/8/8/8/{queen}7/K7[-] w - - 0 1"
        moves = bach.perft(Request(fen, ("a1a2", "a8b8"), variant="crazyhouse"), 1)
        return {move[0] for move in moves if "@" in move}

    assert (drops("q"), drops("q~")) == ({"Q"}, {"P"})


def test_a_repetition_in_crazyhouse_may_span_captures():
    searcher = searcher_for("crazyhouse")
    moves = ["P@b7", "a7b7", "h1h2", "P@h3", "h2h3", "b7a7", "h3h2", "a7a8", "h2h1", "a8b8"]
    searcher.set_position(read_fen("8/k7/8/8/8/8/8/7K[P] w - - 0 1", variant="crazyhouse"))
    searcher.play([*moves, "h1g1", "b8a8", "g1h2", "a8b7", "h2h1", "b7a7"])
    assert searcher.history()[0] == searcher.history()[-1] and len(searcher.history()) == 17


@pytest.mark.parametrize(
    ("variant", "fen", "cause"),
    [
        ("crazyhouse", "k7/8/8/8/8/8/8/7K[K] w - - 0 1", "pockets"),
        ("crazyhouse", START_FEN.replace(" w", "[p] w"), "more than 32"),
        ("atomic", "k7/8/8/8/8/8/8/7K[p] w - - 0 1", "8 ranks"),
        ("atomic", "k7/8/8/8/8/8/8/R6K w - - 0 1", "in check"),
        ("atomic", "q7/8/8/8/8/8/8/7Q w - - 0 1", "one king"),
        ("kingofthehill", "k7/8/8/8/8/8/8/7K w - - 3+3 0 1", "only three-check"),
        ("threecheck", "k7/8/8/8/8/8/8/7K w - - 4+3 0 1", "expected board"),
        ("atomic superqueen", START_FEN, "house rules"),
    ],
)
def test_a_bad_position_is_refused_with_its_cause(bach, variant, fen, cause):
    with pytest.raises(ValueError, match=cause):
        bach.think(Request(fen, variant=variant, depth=1))


@pytest.mark.parametrize("move", ["e4e4", "Q@e4", "K@e4", "P@e8", "P@a1", "P@h1", "P@e44"])
def test_an_illegal_drop_is_refused(bach, move):
    with pytest.raises(ValueError, match="illegal move"):
        bach.think(Request("k7/8/8/8/8/8/8/7K[Pq] w - - 0 1", (move,), variant="crazyhouse"))


def evaluation(searcher, board):
    searcher.set_position(read_fen(board.fen(), variant=board.uci_variant))
    searcher.forget()
    searcher.begin(Table(1))
    searcher.restrict([next(iter(board.legal_moves)).uci()])  # for speed
    searcher.deepen(1)
    return int(searcher.state.frames[0].static)


@each_variant
def test_neither_colour_nor_wing_is_favoured(variant):
    searcher, scores = searcher_for(variant), set()
    for position in itertools.islice(random_game(variant, random.Random(5)), 0, None, 2):
        board = position.copy(stack=False)
        board.castling_rights = 0
        if any(board.legal_moves) and not board.is_check():
            twins = board, board.mirror(), board.transform(chess.flip_horizontal)
            (score,) = {evaluation(searcher, twin) for twin in twins}
            scores.add(score)
    assert len(scores) > 5


@each_variant
def test_each_band_of_levels_beats_the_one_below(bach, variant):
    for weak, strong in (1, 9), (9, 16):
        points = 0
        for seed in range(6):
            bach.new_game()
            sides = [{"level": level, "seed": seed} for level in (strong, weak)]
            white, black = sides[::-1] if seed % 2 else sides
            result = play_out(bach, new_board(START_FEN, variant=variant), white, black)
            points += result == ("0-1" if seed % 2 else "1-0")
        assert points >= 5


@each_variant
def test_every_level_plays_and_a_seed_repeats(bach, variant):
    for level in range(1, 21):
        request = Request(moves=("e2e4", "d7d5", "e4d5"), variant=variant, level=level, nodes=3000)
        answer = bach.think(request)
        assert bach.perft(request, 1).keys() >= {answer.move}
        assert level == 20 or Engine(hash_mb=1).think(request).pv == answer.pv


def test_the_solver_declines_and_a_request_to_prove_just_plays(bach):
    request = Request(variant="atomic", depth=2, prove=True)
    answer = bach.think(request)
    assert answer.move and answer.proof is None
    with pytest.raises(ValueError, match="not atomic"):
        Solver().solve(request)


def test_both_builds_load_from_the_cache_into_one_process():
    warm_up()
    code = """
import engine
for variant in "chess", "crazyhouse", "chess":
    print(engine.Engine().think(engine.Request(variant=variant, depth=9)).nodes)
from engine.core import jit, root
print(len(root.deepen.stats.cache_misses), len(jit.for_variants(root.deepen).stats.cache_misses))
"""
    order = "chess", "crazyhouse", "chess"
    nodes = [str(Engine().think(Request(variant=variant, depth=9)).nodes) for variant in order]
    assert python(code).split() == [*nodes, "0", "0"]
    assert nodes[0] != nodes[1]


@pytest.mark.parametrize("open_engine", [chess.engine.SimpleEngine.popen_uci, popen_xboard])
def test_python_chess_plays_a_game_of_each(open_engine):
    warm_up()
    with open_engine(COMMAND, cwd=ROOT, timeout=200) as engine:
        for variant in VARIANTS:
            board = new_board(START_FEN, variant=variant)
            while not is_over(board):
                limit = chess.engine.Limit(depth=4 if board.turn else 1)
                board.push(engine.play(board, limit, game=variant).move)
            assert board.ply() > 4  # and python-chess has refused no move
            assert any(move.drop for move in board.move_stack) == (variant == "crazyhouse")


def test_xboard_is_told_the_result():
    warm_up()
    endings = [
        ("kingofthehill", "k7/8/8/8/8/4K3/8/8 w - - 0 1", "1-0 {King in the centre}"),
        ("3check", "4k3/8/8/8/8/8/q7/4K2N b - - 3+1 0 1", "0-1 {Three checks}"),
        ("atomic", "3qk3/8/8/8/8/8/8/3R3K w - - 0 1", "1-0 {King exploded}"),
        ("crazyhouse", "6rk/6pp/8/8/8/8/8/K7[N] w - - 0 1", "1-0 {White mates}"),
    ]
    with Talk() as talk:
        talk.ask("xboard", "protover 2", until="feature done=1")
        for variant, fen, claim in endings:
            talk.send("new", f"variant {variant}", "force", f"setboard {fen}", "sd 2")
            assert talk.ask("go", until=claim[:3])[-1] == claim


def test_xboard_is_told_the_board_of_the_one_variant_that_it_does_not_know():
    with Talk() as talk:
        talk.ask("xboard", "protover 2", until="feature done=1")
        said = talk.ask("variant atomic", "variant kingofthehill", "ping 1", until="pong")
    assert said == [f"setup (PNBRQKpnbrqk) 8x8+0_fairy {chess.STARTING_FEN}", "pong 1"]


def test_a_file_of_weights_survives_and_must_have_its_network(tmp_path):
    shipped, copy = weights.of_variant("atomic"), tmp_path / "atomic.json"
    weights.write(copy, weights.read(shipped), "a test", weights.read_network(shipped))
    assert weights.read(copy) == weights.read(shipped)
    assert np.array_equal(weights.read_network(copy), weights.read_network(shipped))
    with pytest.raises(ValueError, match="needs a network"):
        VariantSearcher(weights.SHIPPED)


def test_the_tuner_learns_and_the_engine_evaluates_as_it_has_learned(tmp_path):
    dice, path = random.Random(1), tmp_path / "crazyhouse.json"
    searcher = searcher_for("crazyhouse")
    games = [variant_tune.play_game(searcher, "crazyhouse", Table(1), 30, dice) for _ in range(20)]
    data = variant_tune.sample(games, "crazyhouse", foresight=0.5)
    model = variant_tune.Model("crazyhouse", data, straying=70)
    before = model.error(data)
    variant_tune.train(model, data, epochs=40, penalty=1)
    assert model.error(data) < before / 2

    variant_tune.write(path, model.linear, model.network)
    searcher, checked = VariantSearcher(path), 0
    moves = [each.partition(":")[0].rstrip("?") for each in games[0].split()]
    board = new_board(START_FEN, variant="crazyhouse")
    for ply, move in enumerate(moves):
        # With every other move marked as random, the only row is for this board.
        game = " ".join([*(f"{earlier}?:0" for earlier in moves[:ply]), f"{move}:0"])
        row = variant_tune.sample([game], "crazyhouse", foresight=0)
        if len(row.targets):
            expected = model.run(row, slice(None))[0][0] * ODDS_SCALE * (1 if board.turn else -1)
            assert evaluation(searcher, board) == pytest.approx(expected, abs=15, rel=0.02)
            checked += 1
        board.push_uci(move)
    assert checked > 10
