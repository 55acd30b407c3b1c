import pytest

from tests.harness import FOOLS_MATE, last_board

END = "{Game 1 (Ann vs. Bob) %s\n"
STALEMATE_WHEN_LOSING = "8/8/8/p1p5/P7/2P5/8/8 w - - 0 1"


def clocks(text):
    board = last_board(text)
    return int(board[24]), int(board[25])


@pytest.mark.parametrize(
    ("terms", "moves", "ending"),
    [
        ("", FOOLS_MATE, "Ann checkmated} 0-1"),
        ("", "b1c3 b8c6 c3b1 c6b8 b1a3 b8a6 a3b1 a6b8", "Game drawn by repetition} 1/2-1/2"),
        (
            "fen 4k1n1/8/8/8/4p3/8/3P4/K3R1N1 w - - 0 1",
            "d2d4 g8h6 g1h3 h6g8 h3g1 g8h6 g1h3 h6g8 h3g1",
            "Game drawn by repetition} 1/2-1/2",
        ),
        (  # here the pawn can be taken, so the first of the look-alikes does not count
            "fen 4k1n1/8/8/8/4p3/8/3P4/K5N1 w - - 0 1",
            "d2d4 g8h6 g1h3 h6g8 h3g1 g8h6 g1h3 h6g8 h3g1 g8h6",
            "Game drawn by repetition} 1/2-1/2",
        ),
        (  # nor does one with other castling rights
            "fen 4k3/8/8/8/8/8/8/4K2R w K - 0 1",
            "Rh2 Kd8 Rh1 Ke8 Rh2 Kd8 Rh1 Ke8 Rh2",
            "Game drawn by repetition} 1/2-1/2",
        ),
        ("fen 6k1/5ppp/8/8/8/8/8/R5K1 w - - 99 80", "a1a8", "Bob checkmated} 1-0"),
        (
            "fen 6k1/5ppp/8/8/8/8/8/R5K1 w - - 99 80",
            "a1a7",
            "Game drawn by the 50 move rule} 1/2-1/2",
        ),
        ("fen 7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "Qf7", "Game drawn by stalemate} 1/2-1/2"),
        (
            "fen 7k/8/8/8/8/8/r7/KN6 w - - 0 1",
            "Kxa2",
            "Neither player has mating material} 1/2-1/2",
        ),
        (
            "suicide fen 8/8/8/8/8/1p6/8/R7 w - - 0 1",
            "Ra2 bxa2",
            "Ann wins by losing all material} 1-0",
        ),
        (
            f"suicide fen {STALEMATE_WHEN_LOSING}",
            "c3c4",
            "Game drawn by stalemate (equal material)} 1/2-1/2",
        ),
        (f"antichess fen {STALEMATE_WHEN_LOSING}", "c3c4", "Bob wins by stalemate} 0-1"),
        (f"giveaway fen {STALEMATE_WHEN_LOSING}", "c3c4", "Bob wins by stalemate} 0-1"),
        (
            "suicide fen 8/8/8/p7/P7/8/7P/8 w - - 0 1",
            "h3",
            "Bob wins by having less material (stalemate)} 0-1",
        ),
        (
            "suicide fen 7b/8/8/8/8/8/p7/1B6 w - - 0 1",
            "Bxa2",
            "Game drawn by stalemate (opposite color bishops)} 1/2-1/2",
        ),
    ],
)
async def test_a_game_ends_on_this_move_and_no_sooner(server, terms, moves, ending):
    ann, bob = await server.start_game(terms=terms)
    await server.play(ann, bob, moves.rpartition(" ")[0])
    assert "{Game" not in await ann.heard() + await bob.heard()
    *earlier, last = moves.split()
    mover, other = (bob, ann) if len(earlier) % 2 else (ann, bob)
    for heard in (await mover.ask(last), await other.heard()):
        assert heard.index("<12>") < heard.index(END % ending)


async def test_castling_restarts_the_count_of_a_hundred_plies(server):
    ann, bob = await server.start_game(terms="fen 4k3/r7/8/8/8/8/8/4K2R w K - 99 80")
    assert last_board(await ann.ask("refresh"))[15] == "99"
    heard = await ann.ask("e1g1")
    assert "{Game" not in heard and last_board(heard)[15] == "0"
    assert last_board(await bob.ask("Ra6"))[15] == "1"


@pytest.mark.parametrize("text", ["0000", "--", "a1a1", "e2e5"])
async def test_nobody_can_pass(server, text):
    ann, bob = await server.start_game()
    assert f"Illegal move ({text})." in await ann.ask(text)
    assert "It is not your move." in await bob.ask("e5")
    assert last_board(await ann.ask("e4"))[29] == "e4"


async def test_losing_chess_has_compulsory_captures_and_no_castling(server):
    ann, bob = await server.start_game(terms="suicide", moves="g1f3 a7a6 g2g3 a6a5 f1g2 a5a4")
    assert "Illegal move (O-O)." in await ann.ask("O-O")
    assert last_board(await ann.ask("b3"))[11:15] == ["0"] * 4
    assert "Illegal move (e5)." in await bob.ask("e5")


async def test_each_first_move_is_free_and_earns_no_increment(server):
    ann, bob = await server.start_game()
    for player, move, expected in (
        (ann, "e4", (180_000, 180_000)),
        (bob, "e5", (180_000, 180_000)),
        (ann, "Nf3", (174_750, 180_000)),
        (bob, "Nc6", (174_750, 174_750)),
    ):
        await server.advance(7.25)
        assert clocks(await player.ask(move)) == expected
    await server.advance(1)
    assert "White (Ann) : 2:53.750\nBlack (Bob) : 2:54.750" in await bob.ask("time")


async def test_the_server_calls_the_flag_itself_and_on_time(server):
    ann, bob = await server.start_game(terms="1 0", moves="e4 e5")
    await server.advance(59.999)
    assert "Opponent is not out of time." in await bob.ask("flag")
    await server.advance(0.001)
    assert END % "Ann forfeits on time} 0-1" in await bob.heard()
    assert "You are not playing" in await ann.ask("Nf3")


@pytest.mark.parametrize(
    ("fen", "moves", "ending"),
    [
        (
            "8/8/4k3/8/8/8/5K2/5Q2 w - - 0 1",
            "Qd3 Ke7 Qf3 Kd6",
            "Ann ran out of time and Bob has no material to mate} 1/2-1/2",
        ),
        (
            "8/8/8/8/p7/8/k1K2N2/8 w - - 0 1",
            "Nd1 Ka1 Nf2 Ka2 Ne4 a3 Nc5",
            "Bob forfeits on time} 1-0",
        ),
    ],
)
async def test_a_flag_loses_only_if_some_mate_is_possible(server, fen, moves, ending):
    ann, _ = await server.start_game(terms=f"1 0 fen {fen}", moves=moves)
    await server.advance(60)
    assert END % ending in await ann.heard()


@pytest.mark.parametrize("moves", ["", "e4"])
async def test_a_game_without_a_first_move_is_aborted_after_30_seconds(server, moves):
    ann, _ = await server.start_game(moves=moves)
    await server.advance(29.9)
    assert await ann.heard() == ""
    await server.advance(0.1)
    heard = await ann.heard()
    assert END % "Game aborted on move 1} *" in heard
    assert f"{'Bob' if moves else 'Ann'} did not make a first move in time." in heard
    assert "Ann has no history games." in await ann.ask("history")


async def test_an_untimed_game_waits_for_ever_and_is_unrated(server):
    ann, bob = await server.start_game(terms="0 0 rated")
    await server.advance(86_400)
    await server.play(ann, bob, "e4 e5")
    await server.advance(86_400)
    assert "No ratings adjustment done." in await ann.ask("resign")


async def test_no_minutes_and_an_increment_start_with_ten_seconds(server):
    ann, _ = await server.start_game(terms="0 5")
    assert clocks(await ann.ask("refresh")) == (10_000, 10_000)


async def test_abort_is_free_until_both_have_moved(server):
    ann, bob = await server.start_game(moves="e4")
    assert END % "Game aborted on move 1} *" in await ann.ask("abort")
    await server.start_game(ann, bob, moves="e4 e5")
    assert "{Game" not in await ann.ask("abort")
    assert 'Ann would like to abort the game; type "abort" to accept.' in await bob.heard()
    assert END % "Game aborted by mutual agreement} *" in await bob.ask("abort")


async def test_a_draw_offer_outlasts_ones_own_move_but_not_the_answer(server):
    ann, bob = await server.start_game(moves="e4 e5")
    await ann.ask("draw", "Nf3")
    assert "You have already asked Bob" in await ann.ask("draw")
    assert "Ann offers you a draw." in await bob.ask("Nc6")
    assert "Bob declines the draw request." in await ann.heard()
    assert "There are no offers to accept." in await bob.ask("accept")
    await ann.ask("draw", "Bb5")
    assert END % "Game drawn by mutual agreement} 1/2-1/2" in await bob.ask("draw")


async def test_a_takeback_restores_the_position_both_clocks_and_the_running_side(server):
    ann, bob = await server.start_game(moves="e4 e5")
    await server.advance(5)
    before = last_board(await ann.ask("Nf3"))
    await server.advance(11)
    await bob.ask("Nc6")
    await server.advance(3)
    await bob.ask("takeback")
    assert "Bob would like to take back 1 half move(s)." in await ann.heard()
    assert last_board(await ann.ask("takeback")) == before
    await server.advance(2)
    assert clocks(await ann.ask("refresh")) == (177_000, 178_000)


async def test_a_takeback_forgets_the_repetitions_that_it_undoes(server):
    ann, bob = await server.start_game(moves="Nf3 Nf6 Ng1 Ng8")
    await ann.ask("takeback 2"), await bob.ask("accept")
    assert "{Game" not in await server.play(ann, bob, "Ng1 Ng8 Nf3 Nf6 Ng1")
    assert "repetition" in await bob.ask("Ng8")


async def test_after_a_takeback_to_the_start_the_first_move_limit_ends_the_game(server):
    ann, bob = await server.start_game(moves="c4")
    assert "There are only 1 half moves in your game." in await ann.ask("takeback 2")
    await ann.ask("takeback 1"), await bob.ask("accept t takeback")
    await server.advance(30)
    assert END % "Game aborted on move 1} *" in await ann.heard()


async def test_a_takeback_request_does_not_survive_a_move(server):
    ann, bob = await server.start_game(moves="e4 e5")
    await ann.ask("takeback 2", "Nf3")
    assert "There are no offers to accept." in await bob.ask("accept")


async def test_added_time_moves_the_flag(server):
    ann, bob = await server.start_game(terms="1 0", moves="e4 e5")
    assert clocks(await bob.ask("moretime 30")) == (90_000, 60_000)
    await server.advance(89.9)
    assert "{Game" not in await ann.heard()
    await server.advance(0.1)
    assert "Ann forfeits on time" in await ann.heard()


async def test_sides_can_be_switched_only_in_an_unrated_game(server):
    ann, bob = await server.start_game(moves="e4")
    assert "only in an unrated game" in await ann.ask("switch")
    await ann.ask("abort")
    await server.start_game(ann, bob, "unrated", moves="e4")
    await ann.ask("switch")
    assert last_board(await bob.ask("switch"))[17:20] == ["Bob", "Ann", "-1"]
    assert "{Game 1 (Bob vs. Ann) Ann resigns} 1-0" in await ann.ask("e5", "resign")
    assert " 1: -    0 B    0 Bob " in await ann.ask("history")


async def test_promote_sets_the_piece_for_a_move_that_names_none(server):
    ann, _ = await server.start_game(terms="fen 8/2P5/8/8/8/8/7k/K7 w - - 0 1")
    assert "Promotion piece set to ROOK." in await ann.ask("promote r")
    assert last_board(await ann.ask("c7c8"))[27:30:2] == ["P/c7-c8=R", "c8=R"]


async def test_resign_must_be_typed_in_full(server):
    ann, _ = await server.start_game(moves="e4 e5")
    assert 'Type "resign" in full.' in await ann.ask("resi")
    assert "You have no stored game" in await ann.ask("resign now")
    assert END % "Ann resigns} 0-1" in await ann.ask("RESIGN")


async def test_a_game_takes_the_lowest_free_number_but_a_new_id(server):
    ann, bob = await server.start_game()
    await server.start_game("Cyd", "Dee")
    await ann.ask("resign")
    await server.start_game(ann, bob)
    assert {game.number: game.record.id for game in server.hall.games.live.values()} == {1: 3, 2: 2}


async def test_a_takeback_does_not_take_back_a_gift_of_time(server):
    ann, bob = await server.start_game(terms="1 0", moves="e4 e5")
    await bob.ask("moretime 10")
    await server.play(ann, bob, "Nf3 Nc6")
    await ann.ask("moretime 5")
    for plies in (1, 1, 2):
        await ann.ask(f"takeback {plies}")
        assert clocks(await bob.ask("accept")) == (70_000, 65_000)


async def test_a_move_that_shirks_a_capture_is_told_why(server):
    ann, _ = await server.start_game(terms="suicide", moves="e4 d5")
    assert "Illegal move (e5).\nYou must capture.\n" in await ann.ask("e5")


async def test_a_draw_claimed_with_a_move_plays_it_and_offers_if_it_was_none(server):
    ann, bob = await server.start_game(moves="Nf3 Nf6 Ng1 Ng8 Nf3 Nf6")
    assert "Illegal move (e2e5)." in await ann.ask("draw e2e5")
    assert last_board(await ann.ask("draw f3g1"))[29] == "Ng1"
    assert "Ann offers you a draw." in await bob.ask("decline")
    assert END % "Game drawn by repetition} 1/2-1/2" in await bob.ask("draw f6g8")
    await server.start_game(ann, bob, moves="e4 e5")
    await bob.ask("draw")
    assert "drawn by mutual agreement" in await ann.ask("draw d2d4")


async def test_a_pause_stops_both_clocks_until_they_agree_or_ten_minutes_pass(server):
    ann, bob = await server.start_game(moves="e4")
    assert "The clock is not ticking yet." in await ann.ask("pause")
    assert "The clock is not paused." in await bob.ask("e5", "unpause")
    await server.advance(10)
    await ann.ask("pause")
    assert "Game 1: Game clock paused." in await bob.ask("pause")
    await server.advance(400)
    assert "not out of time" in await bob.ask("flag")
    assert clocks(await ann.ask("d4", "unpause")) == (170_000, 180_000)
    assert "Game 1: Game clock resumed." in await bob.ask("accept")
    await server.advance(20)
    await ann.ask("pause"), await bob.ask("pause"), await server.advance(599)
    assert "resumed" not in await bob.heard()
    await server.advance(31)
    heard = await bob.ask("refresh")
    assert "Game clock resumed." in heard and clocks(heard) == (170_000, 130_000)
    await server.advance(130)
    assert "Bob forfeits on time" in await ann.heard()


async def test_a_pool_game_cannot_be_paused(server):
    ann, _ = await server.login("Ann", "211"), await server.login("Bob", "211")
    await server.advance(6)
    assert "cannot be paused" in await ann.ask("pause")
