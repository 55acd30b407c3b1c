"""Runs gacrux, the program that pairs a Swiss, with a faster matching where one is installed.

gacrux asks networkx for matchings whose weights have thousands of bits, and among 400 players one
can take a minute. py4swiss has the same algorithm in C++, but wheels for the common platforms only.
"""

import gc
import importlib.util
import runpy
import struct
from typing import Any


def min_weight_matching(graph: Any) -> set[tuple[int, int]]:
    """As in networkx: the lightest of the matchings with the most edges."""
    from py4swiss.dynamicuint import DynamicUint
    from py4swiss.matching_computer import ComputerDutchOptimality

    nodes, edges = list(graph), list(graph.edges(data="weight"))
    weights = [weight for *_, weight in edges] or [0]
    lightest, place = min(weights), {node: index for index, node in enumerate(nodes)}
    # Each edge is worth so much that no saving in weight makes up for one fewer.
    worth = (max(weights) - lightest + 1) * len(nodes)
    words = struct.Struct(f">{worth.bit_length() // 32 + 1}I")
    bound = DynamicUint(1).shift_grow(8 * words.size + 2) >> 2  # the algorithm needs two bits more
    computer = ComputerDutchOptimality(len(nodes), bound)
    for _ in nodes:
        computer.add_vertex()
    for one, other, weight in edges:
        value = bound & 0
        for word in words.unpack((worth - weight + lightest).to_bytes(words.size)):
            value <<= 32
            value |= word
        computer.set_edge_weight(place[one], place[other], value)
    computer.compute_matching()
    return {(nodes[a], nodes[b]) for a, b in enumerate(computer.get_matching()) if a < b}


if __name__ == "__main__":
    gc.disable()  # it makes millions of objects, and frees few before it ends
    if importlib.util.find_spec("py4swiss"):
        vars(importlib.import_module("networkx"))["min_weight_matching"] = min_weight_matching
    runpy.run_module("gacrux.pairingchecker", run_name="__main__")
