"""Searches, arena games and hosted engines as tasks on a Dask cluster."""
