"""The `chess-ics` command: one module a subcommand."""
