"""What the chat model is shown, and what may be posted of its answer."""
