"""The solver's inner workings. Nothing here is public; see `engine.Solver`."""
