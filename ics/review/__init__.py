"""Reviews of finished games, and what they show of an engine's faults."""
