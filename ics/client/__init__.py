"""The FICS client with which `connect` plays a user's engine on a server, unattended.

A Python engine may call the functions here from its `compute_move`. Offline, it talks to nobody.
"""

from ics.drivers.outbox import kibitz, report_search, send_command

__all__ = ["kibitz", "report_search", "send_command"]
