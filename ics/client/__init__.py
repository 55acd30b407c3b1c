"""Runs a user's own engine, on a server or off it.

A Python engine may call the two functions here from its `compute_move`. They do nothing offline.
"""

from ics.client.outbox import kibitz, send_command

__all__ = ["kibitz", "send_command"]
