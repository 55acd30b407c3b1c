"""Work on the workers of a Dask cluster.

Dask's scheduler says which workers there are, and its connections carry calls straight to them.
Its task queue is not used: a task cannot be stopped once it runs, a move would wait behind an arena
game, and a worker that hangs keeps its tasks for minutes. So the caller keeps the queue.
"""
