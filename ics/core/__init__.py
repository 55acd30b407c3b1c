"""The rules of the server, as plain synchronous Python: no sockets, no SQL, and time passed in."""
