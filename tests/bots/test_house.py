import random
import re

import pytest

from ics.bots.thinker import Skill, ThreadThinker
from ics.errors import UserError
from ics.settings import EngineSettings
from tests.harness import FOOLS_MATE, last_board
from tests.variants import lively_move
from tests.waiting import until


async def move(server, client, text):
    """Makes a move, and returns all that is heard up to the bot's answer."""
    heard = await client.ask(text)
    await server.settle()
    return heard + await client.heard()


async def test_a_guest_plays_a_bot_to_the_end(house):
    guest = await house.guest()
    house.thinker.script = FOOLS_MATE.split()[1::2]
    assert "BachChoy accepts the match offer." in await guest.ask("match bachchoy white")
    await move(house, guest, "f3")
    assert f"{guest.name} checkmated}} 0-1" in await move(house, guest, "g4")
    request = house.thinker.requests[-1]
    assert request.level == house.settings.bots["BachChoy"].level
    assert request.moves == ("f2f3", "e7e5", "g2g4")


async def test_a_bot_plays_several_games_at_once_with_different_seeds(house):
    guests = [await house.guest() for _ in range(3)]
    for guest in guests:
        await move(house, guest, "match jack black")
    assert [last_board(await guest.ask("refresh"))[19] for guest in guests] == ["1"] * 3
    assert len({request.seed for request in house.thinker.requests}) == 3


async def test_a_chosen_level_is_played_and_makes_the_game_unrated(house):
    ann = await house.login("Ann")
    assert "Creating unrated blitz" in await move(house, ann, "match JSBach black level 3")
    assert house.thinker.requests[-1].level == 3


@pytest.mark.parametrize("asked", ["abort", "adjourn", "takeback", "moretime 10"])
@pytest.mark.parametrize("rated", ["rated", "unrated"])
async def test_favours_are_for_unrated_games(house, asked, rated):
    ann = await house.login("Ann")
    await ann.ask(f"match BachChoy white {rated}")
    await move(house, ann, "e4")
    assert ("BachChoy declines" in await ann.ask(asked)) == (rated == "rated")


async def test_a_bare_takeback_against_a_bot_gives_one_the_move_again(house):
    ann = await house.login("Ann")
    await ann.ask("match BachChoy white unrated")
    await move(house, ann, "e4")
    board = last_board(await move(house, ann, "takeback"))
    assert (board[19], board[29]) == ("1", "none")


async def test_an_answer_for_a_position_that_has_passed_is_dropped(house, monkeypatch):
    ann = await house.login("Ann")
    await ann.ask("match BachChoy white unrated")
    house.thinker.script = ["e5", "d5"]
    answers, start = [], house.thinker.start

    def answer_later(request, done):
        return start(request, lambda answer: answers.append(lambda: done(answer)))

    monkeypatch.setattr(house.thinker, "start", answer_later)
    await ann.ask("e4", "takeback 1", "d4")
    for _ in range(2):
        await house.settle()
        answers.pop()()
    assert re.search(r"1\.  d4 +\S+ +d5 ", await ann.ask("moves"))


@pytest.mark.parametrize(
    ("score", "move_number", "accepts"),
    [(0, 1, False), (-300, 1, True), (0, 45, True), (90, 45, False)],
)
async def test_a_draw_is_accepted_when_losing_or_late_and_level(house, score, move_number, accepts):
    ann = await house.login("Ann")
    house.thinker.score = score
    await move(
        house, ann, f"match JackBach black fen r3k3/p7/8/8/8/8/P7/R3K3 w - - 0 {move_number}"
    )
    assert ("drawn by mutual agreement" in await ann.ask("draw")) == accepts


async def test_a_bot_whose_engine_fails_still_moves(house, monkeypatch):
    house.errors_expected = True
    monkeypatch.setattr(house.thinker, "answer", lambda request: None)
    assert last_board(await move(house, await house.guest(), "match jack black"))[19] == "1"


async def test_logins_are_taken_while_the_engine_compiles(unstarted):
    unstarted.thinker.compiled.clear()
    server = await unstarted.start(bots=True, wait_for_bots=False)
    guest = await server.guest()
    assert "The house bots will log in shortly." in guest.greeting
    assert "BachChoy will log in shortly" in await guest.ask("match bachchoy")
    server.thinker.compiled.set()
    await server.running.house
    assert "Creating:" in await guest.ask("match bachchoy")


async def test_a_bot_takes_up_an_interrupted_game(house):
    ann = await house.login("Ann")
    await ann.ask("match BachChoy white")
    await move(house, ann, "e4")
    await house.restart()
    ann = await house.login("Ann")
    assert "(Ann vs. BachChoy) Continuing" in ann.greeting
    assert last_board(await move(house, ann, "Nf3"))[26] == "3"


async def test_a_bot_never_takes_over_a_players_account(unstarted):
    server = await unstarted.start()
    await server.register("JackBach")
    with pytest.raises(UserError, match="the house bot JackBach needs another name"):
        await server.restart(bots=True)


async def test_the_house_keeps_a_rated_game_going_at_a_watchable_pace(unstarted):
    server = await unstarted.start(bots=True, pool={"house_games": 1})
    await server.advance(63)
    (game,) = server.hall.games.live.values()
    assert game.terms.rated and game.terms.category == "211"
    assert 55 <= len(game.record.plies) <= 60

    ann = await server.login("Ann")
    busy = game.record.white.name
    assert last_board(await move(server, ann, f"match {busy} black"))[19] == "1"
    await ann.ask("abort")

    await (await server.login("Root", admin=True)).ask(f"adjudicate {game.number} draw")
    await server.advance(3)
    (following,) = server.hall.games.live.values()
    assert set(following.players.values()) != set(game.players.values())


async def test_a_bot_takes_on_only_so_many_games(unstarted):
    server = await unstarted.start(bots=True, limits={"games_per_bot": 1})
    first, second = await server.guest(), await server.guest()
    await first.ask("match ReBach")
    heard = await second.ask("match ReBach", "play ReBach")
    assert heard.count("ReBach is in 1 games, its limit.") == 2
    await first.ask("resign")
    assert "Creating:" in await second.ask("match ReBach")


async def test_games_in_between_do_not_steer_the_colours_of_graded_ones(house):
    async def white_in(terms):
        ann = await house.login("Ann")
        return re.search(r"Creating: (\w+)", await ann.ask(f"match BachChoy {terms}", "resign"))[1]

    whites = [await white_in("3 2")]
    for between in ("unrated black", "1 0 black", "3 2 rated black"):
        await white_in(between)
        if between == "1 0 black":
            await house.restart()
        whites.append(await white_in("3 2"))
    assert whites[:2] == whites[2:] and whites[0] != whites[1]


async def test_each_bot_plays_its_own_variants(house):
    ann = await house.login("Ann")
    assert "JackBach plays only chess, chess960, crazyhouse," in await ann.ask("match jack suicide")
    assert "AntiBach plays only suicide, " in await ann.ask("match anti chess")
    for typed, rules, shuffled in (
        ("jack wild fr", "chess", True),
        ("anti level 1", "suicide", False),
        ("anti antichess960", "antichess", True),
    ):
        start = last_board(await move(house, ann, f"match {typed} black"))[1]
        request = house.thinker.requests[-1]
        assert (request.variant, request.fen[:8], start != "rnbqkbnr") == (rules, start, shuffled)
        await ann.ask("abort")


async def test_the_bachs_play_while_losing_chess_is_still_compiling(unstarted):
    unstarted.thinker.compiled.clear()
    unstarted.thinker.slow_to_compile = {Skill.LOSING_CHESS}
    server = await unstarted.start(bots=True, wait_for_bots=False)
    guest = await server.guest()
    heard = await guest.ask("match anti", "match BestChess", "examine suicide", "hint")
    assert heard.count("will log in shortly") == 2 and "The engine is not ready yet." in heard
    assert "Creating:" in await guest.ask("match bachchoy")
    server.thinker.compiled.set()
    await server.running.house
    assert "Creating:" in await guest.ask("abort", "match BestChess")


async def test_a_variant_is_compiled_when_first_wanted_and_costs_no_clock_time(unstarted):
    unstarted.thinker.compiled.clear()
    unstarted.thinker.slow_to_compile = {Skill.VARIANTS}
    server = await unstarted.start(bots=True)
    ann, bob = await server.login("Ann"), await server.login("Bob")
    await ann.ask("match BachChoy 1 0 white crazyhouse")
    assert "being compiled" in await move(server, ann, "e4")
    assert "Try again in a minute" in await bob.ask("examine atomic", "hint")
    await bob.ask("match BachChoy 0 0 white wild 0")
    assert last_board(await move(server, bob, "e4"))[9] == "W"
    await server.advance(700)  # longer than a pause may last
    assert "{Game" not in await ann.heard()
    server.thinker.compiled.set()
    board = last_board(await ann.expect(r"<12> (\S+ ){8}W [^\n]*\n"))
    assert board[24:26] == ["60000", "60000"] and not server.hall.games.live[1].paused_until


async def test_house_rules_reach_the_engine(house):
    ann = await house.login("Ann")
    await ann.ask("match AntiBach black queenonly samevalue superqueen scrambled 3 level 4")
    await house.settle()
    request, terms = house.thinker.requests[-1], house.hall.games.live[1].terms
    assert (request.variant, request.same_value) == ("suicide superqueen queenonly", True)
    assert (request.level, request.fen, terms.rated) == (4, terms.fen, False)


async def test_a_bach_cannot_be_given_a_variant_that_it_does_not_play(unstarted):
    with pytest.raises(UserError, match="Bach does not play horde"):
        await unstarted.start(more_bots={"Herd": {"level": 3, "plays": ["horde"]}})


async def test_the_real_engine_plays_each_of_its_variants(unstarted):
    """The log would have an error if it gave no legal move."""
    unstarted.thinker = ThreadThinker(EngineSettings())
    server, rng = await unstarted.start(bots=True), random.Random(1)
    ann = await server.login("Ann")
    games = [("BachChoy", name) for name in server.settings.bots["BachChoy"].plays]
    games += [("AntiBach", "antichess superqueen noenpassant queenonly samevalue scrambled 2")]
    for bot, name in games:
        await ann.ask(f"match {bot} 0 0 white level 2 {name}")
        game = server.hall.presence.get("Ann").game
        while game.position.plies < 8 and not game.settling:
            await ann.ask(lively_move(game.position.board, rng).uci())
            await until(lambda game=game: game.turn or game.settling)
        await ann.ask("resign", "date")
        assert game.position.plies > 1
