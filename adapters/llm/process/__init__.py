"""A model in a child process."""
