"""Plays engines against each other, with no server, and rates them."""
