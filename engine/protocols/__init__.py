"""UCI and the XBoard protocol, as `chess-ics-engine` speaks them."""
