"""Messages, conversations and members."""
