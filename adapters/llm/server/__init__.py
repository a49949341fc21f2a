"""A model on an HTTP server."""
