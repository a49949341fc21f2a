"""Emoji quality and speed of a model, beside the plain way of using llama-cpp-python."""
