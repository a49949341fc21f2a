"""A chat and a store that live in memory, for the sandbox and for replays."""
