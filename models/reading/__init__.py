"""What a model makes of one message, and what follows from that."""
