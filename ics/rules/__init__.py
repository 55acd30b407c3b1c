"""What a game of chess is, on the server and off it."""
