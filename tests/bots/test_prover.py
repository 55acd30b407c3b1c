import re

import pytest

from ics.bots.thinker import ThreadThinker
from ics.settings import EngineSettings
from tests.bots.test_house import move


def kibitzes(text):
    return re.findall(r"BestChess\(C\)\(\d+\)\[1\] kibitzes: (.*)", text)


async def test_it_speaks_when_its_verdict_changes_and_holds_a_refused_draw(house):
    ann = await house.login("Ann")
    house.thinker.script = ["e5", "Nc6", "a6", "Nf6", "Be7"]
    heard = await ann.ask("match BestChess white") + await move(house, ann, "e4")
    heard += await move(house, ann, "Nf3")
    assert kibitzes(heard) == ["I cannot prove the result, so I play the engine's move."]

    house.thinker.proof = "draw"
    heard = await move(house, ann, "Bb5") + await move(house, ann, "Ba4")
    assert len(kibitzes(heard)) == heard.count("BestChess offers you a draw.") == 1

    house.thinker.proof, house.thinker.score = "win", -900
    assert kibitzes(await move(house, ann, "O-O")) == ["I have proved that I win."]
    assert "BestChess declines the draw request." in await ann.ask("draw")


@pytest.mark.parametrize(
    ("terms", "verdict", "then"),
    [
        ("fen 6k1/5ppp/8/8/8/8/8/R5K1 w - - 0 1", "that I win", "Ann checkmated"),
        ("fen 7k/8/8/8/8/1r6/r7/7K w - - 0 1", "that I lose", "BestChess resigns"),
        ("fen 7k/8/8/8/8/8/1q6/K7 w - - 0 1", "this is a draw", "offers you a draw"),
    ],
)
async def test_with_the_real_solver(unstarted, terms, verdict, then):
    unstarted.thinker = ThreadThinker(EngineSettings())
    server = await unstarted.start(bots=True)
    ann = await server.login("Ann")
    ann.send(f"match BestChess black {terms}")
    assert verdict in kibitzes(await ann.expect(then))[0]
