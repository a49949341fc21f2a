"""The queue in front of a model."""
