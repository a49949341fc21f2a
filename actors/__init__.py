"""The supervisor, the guild and inference actors, and what they need from outside."""
