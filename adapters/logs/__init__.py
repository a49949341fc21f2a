"""Writing the log, and reading it back."""
