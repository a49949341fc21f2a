"""Keeps a presence that lacks a field from ending the gateway connection.

Discord guarantees none of a presence's fields. discord.py 2.7 indexes them as it parses, ends the
connection on any exception there, and offers no public hook before that.
"""

from contextlib import suppress
from typing import Any

import discord


def tolerate_partial_presences(client: discord.Client) -> None:
    parsers = client._connection.parsers
    parse_presence, parse_guild = parsers["PRESENCE_UPDATE"], parsers["GUILD_CREATE"]

    def presence(data: dict[str, Any]) -> None:
        if data.get("status"):  # or discord.py would take the member to be offline
            with suppress(KeyError, TypeError, ValueError, AttributeError):
                parse_presence({"client_status": {}, "activities": [], **data})

    def guild(data: dict[str, Any]) -> None:
        parse_guild({**data, "presences": []})  # only cached members would use them

    parsers.update(PRESENCE_UPDATE=presence, GUILD_CREATE=guild)
