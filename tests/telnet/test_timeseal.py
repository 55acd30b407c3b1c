import pytest

from tests.harness import last_board
from tests.telnet.sealed import ACKNOWLEDGEMENT, Version1, Version2

SHUFFLING = "Nf3 Nf6 Nc3 Nc6 a3 a6 b3 b6 h3 h6 g3 g6 d3 d6 a4 a5 h4 h5 Rh2 Rh7"


async def sealed_game(server, kind=Version1, terms="3 0"):
    """Ann uses timeseal, and has been pinged for her second move."""
    ann, bob = await server.start_game(await server.login("Ann", kind=kind), "Bob", terms)
    await ann.ask(ACKNOWLEDGEMENT, "e4"), await bob.ask("e5")
    return ann, bob


async def think(server, client, move, *, claimed_ms, real_ms):
    await client.ask(ACKNOWLEDGEMENT)
    client.stamp = (client.stamp + claimed_ms) % 10_000_000
    await server.advance(real_ms / 1000)
    return await client.ask(move)


def white_clock(heard):
    return int(last_board(heard)[24])


@pytest.mark.parametrize("kind", [Version1, Version2])
async def test_a_ping_follows_only_the_board_that_gives_the_move(server, kind):
    ann, bob = await sealed_game(server, kind)
    assert (await ann.ask_bytes()).endswith(b" e5 0 1 0\n\r" + kind.PING + b"fics% ")
    assert await ann.ask(ACKNOWLEDGEMENT) == ""
    assert "[G]" not in await ann.ask("refresh", "Nf3") + await bob.heard()


@pytest.mark.parametrize("kind", [Version1, Version2])
@pytest.mark.parametrize(
    ("claimed_ms", "charged_ms"),
    [(4200, 4200), (5000, 5000), (9000, 5000), (0, 3500), (-100, 5000)],
    ids=["lag", "no lag", "more than it took", "beyond the reserve", "a clock that ran backwards"],
)
async def test_what_a_move_that_took_five_seconds_costs(server, kind, claimed_ms, charged_ms):
    ann, _ = await sealed_game(server, kind)
    heard = await think(server, ann, "Nf3", claimed_ms=claimed_ms, real_ms=5000)
    assert white_clock(heard) == 180_000 - charged_ms


async def test_stamps_may_wrap_round(server):
    ann, _ = await sealed_game(server)
    ann.stamp = 9_999_900
    assert white_clock(await think(server, ann, "Nf3", claimed_ms=400, real_ms=1000)) == 179_600


async def test_without_an_acknowledgement_nothing_is_forgiven(server):
    ann, _ = await sealed_game(server)
    await server.advance(1)
    assert white_clock(await ann.ask("Nf3")) == 179_000


async def test_a_second_acknowledgement_does_not_restart_the_stopwatch(server):
    ann, _ = await sealed_game(server)
    await ann.ask(ACKNOWLEDGEMENT)
    ann.stamp += 900
    assert white_clock(await think(server, ann, "Nf3", claimed_ms=0, real_ms=1000)) == 179_100


async def test_a_liar_gains_only_the_reserve_and_a_little_each_move(server):
    (ann, bob), play, moves = await sealed_game(server), server.settings.play, SHUFFLING.split()
    for own, answer in zip(moves[::2], moves[1::2], strict=True):
        heard = await think(server, ann, own, claimed_ms=0, real_ms=10_000)
        await bob.ask(answer)
    assert white_clock(heard) == 80_000 + play.lag_reserve_ms + 9 * play.lag_credit_ms


async def test_a_move_made_in_time_may_arrive_late(server):
    ann, _ = await sealed_game(server, terms="1 0")
    assert white_clock(await think(server, ann, "Nf3", claimed_ms=59_900, real_ms=61_000)) == 100


@pytest.mark.parametrize(("claimed_ms", "real_ms"), [(60_100, 61_000), (1, 61_500)])
async def test_the_flag_still_falls(server, claimed_ms, real_ms):
    ann, _ = await sealed_game(server, terms="1 0")
    heard = await think(server, ann, "Nf3", claimed_ms=claimed_ms, real_ms=real_ms)
    assert "Ann forfeits on time" in heard


async def test_ping_tells_how_long_the_answer_to_a_ping_took(server):
    ann, bob = await server.start_game(await server.login("Ann", kind=Version2), "Bob")
    assert "not available: it is measured during a game" in await ann.ask("ping")
    await server.advance(0.08)
    assert "Average ping time for Ann is 80ms." in await ann.ask(ACKNOWLEDGEMENT, "e4", "ping")
    assert "Bob is not available: that takes timeseal" in await bob.ask("e5", "ping")
    await server.advance(0.4)
    await ann.ask(ACKNOWLEDGEMENT)
    assert "Average ping time for Ann is 160ms." in await bob.ask("ping ann")
