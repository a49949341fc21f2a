"""Reads the JSON log back: filters, readable lines, one message's story and a summary."""
