"""Plays a user's engine on a server, unattended."""
