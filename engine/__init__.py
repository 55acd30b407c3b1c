"""Bach, the chess engine."""
