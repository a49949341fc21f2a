"""Runs Guildmate from a checkout. The installed `guildmate` command is the same program."""

from adapters.cli.app import main

if __name__ == "__main__":
    main()
