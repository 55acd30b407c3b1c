"""A fixed search whose node count is the engine's signature: any change in play changes it."""

import time
from collections.abc import Callable

from engine.player import Engine
from engine.request import START_FEN, Request

DEPTH = 14

# Four openings, four middlegames and four endings.
POSITIONS = (
    START_FEN,
    "r1bq1rk1/2p1bppp/p1np1n2/1p2p3/4P3/1BP2N1P/PP1P1PP1/RNBQR1K1 b - - 0 9",
    "r2q1rk1/1p1nbppp/p2pbn2/4p3/4P1P1/1NN1BP2/PPPQ3P/2KR1B1R b - - 0 11",
    "r1bq1rk1/pp1nbppp/2p2n2/3p2B1/3P4/2NBP3/PPQ1NPPP/R3K2R b KQ - 5 9",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
    "2r2rk1/pb2qppp/1p2pn2/8/2BP4/P4N2/1P2QPPP/3RR1K1 w - - 0 18",
    "r4rk1/pp3p1p/2n3p1/3Np3/2P1P1q1/1Q4P1/P4P1P/1R3RK1 w - - 0 22",
    "3r2k1/1p3pp1/p1q1b2p/4P3/2p2Q2/P1N4P/1P3PP1/4R1K1 w - - 0 28",
    "2r3k1/pp3ppp/4pn2/3p4/3P4/2N1P3/PP3PPP/2R3K1 w - - 0 24",
    "8/5pk1/r5p1/P6p/7P/6P1/5PK1/R7 w - - 0 40",
    "8/1p3kp1/p1n2p1p/3p4/3P1P2/P2B1KP1/1P5P/8 w - - 0 36",
    "8/pp3k2/2p2p2/3p2pp/3P4/2P2PPP/PP3K2/8 w - - 0 34",
)


def run(say: Callable[[str], None], depth: int = DEPTH) -> None:
    engine = Engine()
    nodes, seconds = 0, 0.0
    for number, fen in enumerate(POSITIONS, 1):
        engine.new_game()
        began = time.perf_counter()
        answer = engine.think(Request(fen, depth=depth))
        seconds += time.perf_counter() - began
        nodes += answer.nodes
        say(f"Position {number:2}: {answer.move} after {answer.nodes} nodes")
    say(f"Nodes searched: {nodes}")
    say(f"Nodes/second: {round(nodes / seconds)}")
