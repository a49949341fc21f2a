"""A built-in server, for trying the bot without Discord."""
