"""Pictures: which to look at, and what may be said of them."""
