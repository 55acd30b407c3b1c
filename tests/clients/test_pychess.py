import random
import re

import pytest

from ics.rules.variants import VARIANTS
from tests.clients.games import each_kind_of_game, finish
from tests.harness import FOOLS_MATE
from tests.telnet.hostile import say_hostile_things
from tests.variants import lively_move


async def signal(pychess, name):
    """What the next signal of that name carries."""
    text = await pychess.expect(rf"(?m)^{name}\b.*\n")
    return text.splitlines()[-1].removeprefix(name).strip()


async def caught_up(pychess):
    """All that PyChess has signalled so far. It fails if PyChess hangs, or has met a fatal line."""
    pychess.send("zzmark")
    return await pychess.expect("onCommandNotFound zzmark")


def moves_of(game):
    return re.findall(r"(\S+) \{\[%emt", game)


async def test_pychess_seeks_plays_fingers_and_loads_the_game(server, desktop):
    pychess, bob = await desktop.pychess(server, "Ann"), await server.login("Bob")
    assert server.hall.presence.get("Ann").timeseal == 1

    pychess.send("seek 5 0 r w 0-9999")
    assert await signal(pychess, "addSeek") == "Ann blitz 5 0"
    await bob.ask("play ann")
    assert await signal(pychess, "playGameCreated") == "Ann-Bob blitz *"
    pychess.send("e2e5")
    assert await signal(pychess, "onIllegalMove") == "e2e5"
    for own, answer in ("f2f3", "e5"), ("g2g4", "Qh4#"):
        pychess.send(own)
        await signal(pychess, "move")
        await bob.ask(answer)
        assert await signal(pychess, "move") == answer
    assert await signal(pychess, "curGameEnded") == "Ann-Bob blitz 0-1"
    assert await signal(pychess, "onHistoryList") == "[Ann-Bob blitz 0-1]"

    await bob.ask("set 1 I like ♞")
    pychess.send("finger Bob", "smoves Ann 1", "jsave", "journal")
    assert (await signal(pychess, "fingeringFinished")).startswith("Bob [1662] [I like &#x265e;")
    assert moves_of(await signal(pychess, "archiveGamePreview")) == FOOLS_MATE.split()
    assert (await signal(pychess, "onJournalList")).startswith("[Ann-Bob blitz 0-1")


@each_kind_of_game
async def test_pychess_accepts_a_challenge_and_plays(server, desktop, sample):
    pychess, ann = await desktop.pychess(server, "Bob"), await server.login("Ann")
    await ann.ask(f"match Bob white {sample.terms}")
    assert await signal(pychess, "onChallengeAdd") == f"Ann {sample.wire_name} 3 2"
    pychess.send("accept 1")
    assert await signal(pychess, "playGameCreated") == f"Ann-Bob {sample.wire_name} *"
    for ply, move in enumerate(sample.moves.split()):
        (pychess if ply % 2 else ann).send(move)
        assert await signal(pychess, "move") == move
    await finish(server, ann)
    assert await signal(pychess, "curGameEnded") == f"Ann-Bob {sample.wire_name} 0-1"
    assert await signal(pychess, "onHistoryList")


@each_kind_of_game
async def test_pychess_observes_a_game_and_loads_it_afterwards(server, desktop, sample):
    pychess, (first, *rest) = await desktop.pychess(server, "guest"), sample.moves.split()
    ann, bob = await server.start_game(terms=sample.terms, moves=first)
    pychess.send("observe 1")
    assert moves_of(await signal(pychess, "obsGameCreated")) == [first]
    await server.play(bob, ann, " ".join(rest))
    assert [await signal(pychess, "move") for _ in rest] == rest
    await finish(server, ann)
    assert (await signal(pychess, "obsGameEnded")).startswith(f"Ann-Bob {sample.wire_name} 0-1")
    pychess.send("smoves Ann 1")
    assert moves_of(await signal(pychess, "archiveGamePreview")) == sample.moves.split()


async def test_pychess_observes_every_variant_that_it_knows_and_is_refused_the_rest(
    server, desktop
):
    pychess, rng = await desktop.pychess(server, "guest"), random.Random(1)
    ann, bob = await server.login("Ann"), await server.login("Bob")
    for name in [*VARIANTS, "suicide scrambled 4", "antichess superqueen"]:
        await ann.ask(f"seek {name}", f"match {pychess.name} {name}", f"withdraw {pychess.name}")
        await server.start_game(ann, bob, name)
        game, sans = server.hall.presence.get("Ann").game, []

        async def play(plies, game=game, sans=sans):
            for _ in range(plies):
                move = lively_move(game.position.board, rng, goes_on=True)
                await (ann if game.turn else bob).ask(move.uci())
                sans.append(game.position.diagram.san)

        await play(8)
        pychess.send("games", "observe 1")
        if name in ("kingofthehill", "horde", "racingkings", "antichess superqueen"):
            assert "obsGameCreated" not in await caught_up(pychess) and not game.observers
            await ann.ask("resign")
            continue
        observed = await signal(pychess, "obsGameCreated")
        assert (
            observed.startswith(f"Ann-Bob {game.terms.wire_name} ") and moves_of(observed) == sans
        )
        await play(4)
        assert [await signal(pychess, "move") for _ in range(4)] == sans[8:]
        await ann.ask("resign")
        await signal(pychess, "obsGameEnded")
        pychess.send("smoves Ann -1")
        assert moves_of(await signal(pychess, "archiveGamePreview")) == sans
    pychess.send("history Ann", "finger Ann")
    await signal(pychess, "fingeringFinished")


async def test_pychess_plays_in_the_pool_without_timeseal_and_adjourns(server, desktop):
    pychess, bob = await desktop.pychess(server, "Ann", "plain"), await server.login("Bob")
    pychess.send("211")
    await caught_up(pychess), await bob.ask("211")
    await server.advance(10)
    assert "blitz" in await signal(pychess, "playGameCreated")
    await bob.ask("resign")
    await signal(pychess, "curGameEnded")

    await bob.ask("match Ann white")
    pychess.send("accept")
    await signal(pychess, "playGameCreated")
    await bob.ask("e4", "adjourn")
    await signal(pychess, "onOfferAdd")
    pychess.send("accept t adjourn")
    assert await signal(pychess, "onAdjournmentsList") == "[Bob-Ann blitz *]"
    pychess.send("finger", "smoves Ann Bob")
    await signal(pychess, "fingeringFinished")
    assert moves_of(await signal(pychess, "archiveGamePreview")) == ["e4"]


async def test_pychess_logs_in_to_a_game_that_was_waiting_for_it(server, desktop):
    _, bob = await server.start_game(moves="f3 e5 g4")
    await server.drop(bob)
    pychess = await desktop.pychess(server, "Bob")
    assert "playGameCreated Ann-Bob blitz" in pychess.greeting
    pychess.send("d8h4")
    assert await signal(pychess, "curGameEnded") == "Ann-Bob blitz 0-1"


async def test_the_helper_connection_fills_the_lists_of_players_and_games(house, desktop):
    await house.start_game(terms="30 0", moves="e4")
    pychess = await desktop.pychess(house, "Cyd", "helper")
    await house.start_game("Dee", "Eve")
    heard = pychess.greeting + await pychess.expect(r"FICSGameCreated \[Dee-Eve blitz")
    assert "FICSGameCreated [Ann-Bob standard *]" in heard
    await house.login("Last")
    heard += await pychess.expect(r"FICSPlayerEntered \[Last\]")
    assert "FICSPlayerEntered [JSBach (C)]" in heard


@pytest.mark.parametrize("state", ["idle", "after an abort"])
async def test_no_reply_is_fatal_to_pychess_or_leaves_it_waiting(house, desktop, state):
    boss = await house.login("Boss", admin=True)
    await boss.ask(*(f"postnews Item {number}" for number in range(8)))
    pychess = await desktop.pychess(house, "Ann")
    assert pychess.greeting.count("readingNews") == 5
    if state == "after an abort":
        pychess.send("match BabyBach white", "abort")
        await signal(pychess, "curGameEnded")
    for line in [
        *("oldmoves", "pgn", "who", "games", "sought", "pending", "variables", "best", "rank"),
        *("assess Boss", "finger JSBach", "finger Nobody", "showlist", "+channel 50", "=channel"),
        *("inchannel", "inchannel 50", "inchannel Ann", "allob", "news 8", "news all", "limits"),
        *("help", "help channel_list", "help bots", "accept t draw", "stored", "messages"),
        *("examine", "e4", "games", "moves", "backward", "unexamine", "seek", "unseek"),
    ]:
        pychess.send(line)
        await caught_up(pychess)


async def test_pychess_survives_hostile_text_and_reads_honest_text(server, desktop):
    pychess, boss = await desktop.pychess(server, "Ann"), await server.login("Boss", admin=True)
    pychess.send("+channel 50")
    await caught_up(pychess)
    pychess.send(*await say_hostile_things(boss, "Ann"))
    assert not re.search("(?m)^(playGame|obsGame|exGame|onChallenge)", await caught_up(pychess))

    bob = await server.login("Bob")
    await bob.ask("tell Ann schön ♞")
    await pychess.expect("privateMessage Bob .* schön ♞\n")
    pychess.send("tell Bob caf&#xe9;")
    await bob.expect("Ann tells you: café\n")


async def test_pychess_knows_a_formula_time_odds_and_a_pause(server, desktop):
    pychess = await desktop.pychess(server, "Bob")
    ann = await server.login("Ann", "style 12", "set formula time>5")
    pychess.send("match Ann 5 0")
    assert await signal(pychess, "req_not_fit_formula") == "Ann time > 5"
    await ann.ask("match Bob 3 0 10 5 white")
    assert await signal(pychess, "onChallengeAdd") == "Ann blitz 10 5"
    pychess.send("accept 2")
    assert await signal(pychess, "playGameCreated") == "Ann-Bob blitz *"
    await ann.ask("e4")
    pychess.send("e7e5", "pause")
    await ann.expect("Bob would like to pause")
    await ann.ask("accept")
    assert await signal(pychess, "gamePaused") == "1 True"
