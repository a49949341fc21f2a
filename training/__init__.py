"""How the reader's weights are made. It is not installed with the package."""
