"""How the process shares out its time, and limits what clients take of it."""
