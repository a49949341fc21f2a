"""Model files: fetching, converting and checking them."""
