"""The front end for programs that were written for lichess's Bot and Board APIs."""
