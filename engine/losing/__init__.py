"""The player of losing chess. Nothing here is public."""
