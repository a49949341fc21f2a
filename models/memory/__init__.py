"""Members' notes and a server's lore, and how the fitting ones are found."""
