"""Losing chess's search and evaluation. The board, moves and table are those of ordinary chess."""
