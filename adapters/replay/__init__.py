"""Runs an exported chat through the real actors on a virtual clock."""
