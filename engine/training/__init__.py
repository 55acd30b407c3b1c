"""Self-play, and training the evaluation's network on its games. The engine imports none of it."""
