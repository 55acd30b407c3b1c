"""Tournaments: their pairings and standings, their storage, and the director that runs them."""
