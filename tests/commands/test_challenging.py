import re

import chess
import pytest

from tests.harness import last_board


@pytest.fixture
async def pair(server):
    return await server.login("Ann"), await server.login("Bob")


@pytest.mark.parametrize(
    ("typed", "described"),
    [
        ("match Bob", "Ann (----) Bob (----) rated blitz 3 2"),
        ("m bo 5", "Ann (----) Bob (----) rated blitz 5 0"),
        ("MATCH BOB  1 0 u  w", "Ann (----) [white] Bob (----) unrated lightning 1 0"),
        ("match Bob black 15+10", "Ann (----) [black] Bob (----) rated standard 15 10"),
        ("match Bob untimed", "Ann (----) Bob (----) unrated untimed 0 0"),
        ("match Bob 5 0 u  suicide", "Ann (----) Bob (----) unrated suicide 5 0"),
        ("match Bob antichess960", "Ann (----) Bob (----) rated suicide 3 2"),
        ("match Bob 5 0 r wild fr", "Ann (----) Bob (----) rated wild 5 0 Loaded from wild/fr"),
    ],
)
async def test_terms(pair, typed, described):
    ann, bob = pair
    assert f"Issuing: {described}.\n" in await ann.ask(typed)
    assert f'Challenge: {described}.\nYou can "accept" or "decline"' in await bob.heard()


@pytest.mark.parametrize(
    ("typed", "refusal"),
    [
        ("match", "NAME is missing.\nUsage: match NAME"),
        ("match Ann", "You can't match yourself."),
        ("match Bop", 'There is no player matching the name Bop. Did you mean "Bob"?'),
        ("match Bob 3 2 1", "A clock is two numbers"),
        ("match Bob 301", "A game has at most 300 minutes"),
        ("match Bob -1", '"-1" is not a term of a game.'),
        ("match Bob wihte", 'Did you mean "white"?'),
        ("match Bob level 3", "Only a house bot"),
        ("match Bob level 21", "A level is from 1 to 20."),
        ("match Bob wild 7", "followed by 0, 1, 2, 3, 4, 5, 8, 8a or fr"),
        ("match Bob atomic superqueen", "House rules go with suicide or antichess"),
        ("match Bob suicide scrambled 7", "a number from 1 to 6"),
        ("match Bob suicide scrambled 1 3 2 scrambled 2", "in only one way"),
        ("match Bob suicide samevalue", "Only a house bot"),
        ("match Bob start 5", '"start" goes with chess960'),
        ("match Bob chess960 start 960", "A start position is from 0 to 959."),
        ("match Bob fen", "That is not a FEN"),
        ("match Bob fen 8/8/8 w - - 0 1", "That is not a FEN: expected 8 rows"),
        ("match Bob fen 8/8/8/8/8/8/8/K7 w - - 0 1", "a king is missing"),
        ("match Bob fen k7/8/8/8/8/8/8/R6K w - - 0 1", "the side that is not to move is in check"),
        ("match Bob fen k7/8/8/8/8/8/8/1R5K w K - 0 1", "castling rights"),
        ("match Bob fen k7/8/8/8/8/8/8/7K w - - 0 1", "already over"),
        ("match Bob fen k7/8/8/8/8/8/8/1R5K w - - 100 60", "already over"),
        ("match Bob fen k7/8/8/8/8/8/8/1R5K w - - 0 99999", "move number is at most 500"),
    ],
)
async def test_bad_terms_are_refused_with_the_cause(pair, typed, refusal):
    ann, bob = pair
    assert refusal in await ann.ask(typed)
    assert await bob.heard() == ""


async def test_a_game_with_a_guest_or_from_a_fen_is_unrated_and_says_so(server, pair):
    ann, _ = pair
    await server.guest("Foo")
    heard = await ann.ask("match Foo rated")
    assert "since a guest is playing." in heard and "Foo (++++) unrated blitz" in heard
    heard = await ann.ask('match Bob rated fen "k7/8/8/8/8/8/8/1R5K b - -"')
    assert "since its start position was chosen." in heard
    assert "The game starts from k7/8/8/8/8/8/8/1R5K b - - 0 1" in heard


async def test_colours_alternate_from_the_last_finished_game_even_after_a_restart(server):
    async def white_of_next_game(ending):
        await ann.ask("match Bob")
        white = re.search(r"Creating: (\w+)", await bob.ask("accept"))[1]
        await ann.ask(ending)
        return white

    ann, bob = await server.start_game()
    await ann.ask("resign")
    assert [await white_of_next_game(end) for end in ("abort", "resign")] == ["Bob", "Bob"]
    await server.restart()
    ann, bob = await server.login("Ann"), await server.login("Bob")
    assert [await white_of_next_game("resign") for _ in range(3)] == ["Ann", "Bob", "Ann"]


async def test_a_stale_challenge_is_gone(server, pair):
    ann, bob = pair
    await ann.ask("match Bob")
    await server.start_game(ann, "Cyd")
    assert "The match offer from Ann is gone: Ann has started another game." in await bob.heard()
    assert "There are no offers to accept." in await bob.ask("accept")
    assert "Ann is playing a game." in await bob.ask("match Ann")
    assert len(server.hall.games.live) == 1


async def test_a_challenge_leaves_with_its_sender(server, pair):
    ann, bob = pair
    await ann.ask("match Bob")
    await server.drop(ann)
    assert "The match offer from Ann is gone: Ann has left." in await bob.heard()


async def test_the_same_challenge_back_accepts_and_a_different_one_counters(pair):
    ann, bob = pair
    await ann.ask("match Bob 5 0")
    assert "Creating" not in await bob.ask("match Ann 1 0")
    assert "Your match offer to Bob is gone: a new one takes its place." in await ann.heard()
    assert "Creating rated lightning match." in await ann.ask("match Bob 1 0")


async def test_among_several_offers_one_must_be_named(server, pair):
    ann, bob = pair
    cyd = await server.login("Cyd")
    await ann.ask("match Cyd"), await bob.ask("match Cyd 1 0")
    assert "There are several offers." in await cyd.ask("accept")
    assert re.search(r" 1  Ann: .*\n +2  Bob: ", await cyd.ask("pending"))
    assert "You decline the match offer from Ann." in await cyd.ask("decline an")
    assert "Cyd declines the match offer." in await ann.heard()
    assert "There is no offer 1 to accept." in await cyd.ask("accept 1")
    assert "There is no offer 2 to accept." in await bob.ask("accept 2")
    assert "Creating" in await cyd.ask("accept 2")


async def test_withdraw(pair):
    ann, bob = pair
    assert "You withdraw the match offer to Bob." in await ann.ask("match Bob", "withdraw")
    assert "Ann withdraws the match offer." in await bob.heard()
    assert "There are no offers pending from other players." in await bob.ask("pending")


async def test_a_rematch_has_the_same_terms_and_the_other_colours(server):
    ann, bob = await server.start_game(terms="7 3 unrated")
    await ann.ask("resign", "rematch")
    assert "Creating: Bob (----) Ann (----) unrated blitz 7 3" in await bob.ask("rematch")


async def test_a_player_who_is_not_open_is_not_challenged_but_can_be_answered(pair):
    ann, bob = pair
    await bob.ask("set open 0")
    assert "Bob is not open to match requests." in await ann.ask("match Bob")
    await bob.ask("match Ann")
    assert "Issuing" in await ann.ask("match Bob 1 0")


async def test_defaults_follow_the_variables(pair):
    assert "unrated standard 20 5." in await pair[0].ask(
        "set time 20", "set inc 5", "set rated 0", "match Bob"
    )


async def test_open_challenges_are_limited(unstarted):
    server = await unstarted.start(limits={"challenges": 1})
    ann, *_ = [await server.login(name) for name in ("Ann", "Bob", "Cyd")]
    assert "You can have 1 challenges open." in await ann.ask("match Bob", "match Cyd")
    assert "Issuing" in await ann.ask("match Bob 1 0")


async def test_chess960_is_dealt_afresh_and_rated_as_wild(server):
    ann, bob = await server.start_game(terms="chess960")
    first = last_board(await ann.ask("refresh"))[1]
    assert "Wild rating adjustment: 1500 --> 1338" in await ann.ask("resign", "rematch")
    heard = await bob.ask("accept")
    assert "Creating rated wild/fr match." in heard
    assert len({first, last_board(heard)[1], "rnbqkbnr"}) == 3


@pytest.mark.parametrize(("variant", "rights"), [("chess960", "1"), ("antichess960", "0")])
async def test_a_shuffled_start_can_be_chosen_by_its_number(server, variant, rights):
    ann, _ = await server.start_game(terms=f"{variant} start 7")
    board = last_board(await ann.ask("refresh"))
    assert board[1] == chess.Board.from_chess960_pos(7).board_fen()[:8]
    assert board[11:15] == [rights] * 4
    assert "No ratings adjustment done." in await ann.ask("resign")


async def test_the_kind_of_losing_chess_is_spelt_out(pair):
    ann, bob = pair
    await ann.ask("match Bob giveaway")
    heard = await bob.ask("accept")
    assert heard.count("The game is antichess: ") == 2
    assert "Suicide rating adjustment" in await bob.ask("resign")
