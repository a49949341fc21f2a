"""Whether to react, and with what."""
