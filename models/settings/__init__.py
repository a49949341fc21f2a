"""Server settings, their field types and the persona."""
