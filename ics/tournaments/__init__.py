"""Tournaments: their systems, their storage, and the director that runs them."""
