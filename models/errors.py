"""Failures that a person can mend. Each message is one line: the cause, then the remedy."""


class GuildmateError(Exception):
    """Something outside the program is wrong. Shown without a traceback."""

    exit_status = 1


class InputError(GuildmateError):
    """A setting, option or file that the user gave is wrong."""

    exit_status = 2
