"""An Internet chess server for people and their engines."""

__version__ = "0.1.0"
