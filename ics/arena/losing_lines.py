"""Openings for losing chess, where most random ones are lost by force.

Each is a sound first move and three random ones that offer no capture. Fairy-Stockfish 11.1 scores
each within two pawns, as antichess, after 60,000 nodes.
"""

TABLE = """
    Na3 Na6 f3 Nb8, Na3 Nc6 c3 Rb8, Na3 Nh6 c4 Nf5, Na3 Nh6 d3 Nf5, Na3 a6 g3 b6,
    Na3 c6 Nc4 Qc7, Na3 c6 g3 g5, Na3 e5 Nb1 Qf6, Na3 e5 Nb1 Qg5, Na3 e5 Nc4 e4,
    Na3 g6 Rb1 e5, Na3 g6 b3 e5, Nh3 Nc6 f4 d5, Nh3 Nf6 Nc3 Ng4, Nh3 a5 Ng1 g5,
    Nh3 a6 Na3 e6, Nh3 c5 f3 Qa5, Nh3 c5 f4 h6, Nh3 e5 Rg1 Qe7, Nh3 e6 c3 e5,
    Nh3 e6 f3 Ne7, Nh3 f5 f3 d6, Nh3 g6 a3 e6, Nh3 g6 c3 b5, Nh3 g6 d4 d5,
    Nh3 h5 Ng1 Nh6, b3 Na6 h4 c5, b3 Nh6 Na3 c6, b3 Nh6 a4 a6, b3 a5 Nf3 Ra6,
    b3 a6 Na3 a5, b3 a6 f4 Nh6, b3 b5 c3 h6, b3 b5 h4 Na6, b3 c5 h3 b6,
    b3 c6 b4 f6, b3 c6 f3 d5, b3 c6 f3 e6, b3 f6 c3 a5, b3 g5 Nc3 c5,
    b3 g5 Nf3 g4, b3 h5 f3 Rh6, b3 h6 Nf3 Rh7, b3 h6 c4 a6, c4 Na6 Nh3 Nb8,
    c4 a5 a3 c5, c4 a6 a3 e5, c4 a6 d4 f5, c4 a6 f3 b6, c4 a6 h4 c5,
    c4 b6 f3 d6, c4 b6 h4 a6, c4 c5 Na3 a6, c4 c5 Nh3 Qa5, c4 c5 g4 g6,
    c4 c6 Nc3 c5, c4 c6 g4 a5, c4 e5 d3 Bc5, c4 e5 f3 g6, c4 e6 f3 Be7,
    c4 g5 d4 g4, c4 h5 c5 a6, c4 h6 Na3 g6, e3 Nc6 Ke2 Nb8, e3 Nc6 h4 a5,
    e3 a5 Ke2 b6, e3 b6 Ke2 c5, e3 b6 a3 h6, e3 b6 f3 d5, e3 c5 c4 Qa5,
    e3 c5 c4 a6, e3 c6 Nf3 Qa5, e3 e5 Be2 Qh4, e3 e5 d3 Qh4, e3 e6 g4 Nc6,
    e3 g5 Nf3 g4, e3 h6 c3 e6, g3 Na6 h3 b6, g3 Nc6 Nh3 e6, g3 Nf6 f3 e6,
    g3 a5 f3 g5, g3 c5 Nh3 Qa5, g3 c5 g4 g6, g3 c6 a3 e5, g3 d6 b3 g6,
    g3 d6 b4 Nh6, g3 e5 e4 Qe7, g3 e6 f3 b5, g3 g6 f3 e5, g3 h6 e4 b6,
    g3 h6 h3 c6, g4 Nh6 g5 Ng4, g4 Nh6 g5 Ng8, g4 a5 Bh3 b5, g4 a5 h3 Nc6,
    g4 a6 e3 a5, g4 a6 f3 g6, g4 b5 Na3 b4, g4 b5 b3 a5, g4 b6 h4 f6,
    g4 c5 c4 h6, g4 c5 h3 e6, g4 c6 Nh3 c5, g4 c6 g5 Qa5, g4 d5 g5 d4,
    g4 d6 g5 Bd7, g4 e6 Nf3 Ke7, g4 e6 Nh3 Na6, g4 g5 h3 Bh6, g4 g6 a3 a6,
    g4 h6 a4 c6, g4 h6 b4 c6,
"""
LOSING_LINES = tuple(line.strip() for line in TABLE.split(",") if line.strip())
