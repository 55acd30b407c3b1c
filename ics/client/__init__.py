"""The FICS client with which `connect` plays a user's engine on a server, unattended.

A Python engine may call the two functions here from its `compute_move`. They do nothing offline.
"""

from ics.drivers.outbox import kibitz, send_command

__all__ = ["kibitz", "send_command"]
