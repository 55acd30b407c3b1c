"""The house players, and the scheduler of their thinking."""
