"""The language model: fetched, then run in a child process or reached on a server."""
