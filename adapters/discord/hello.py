"""The one message that the bot posts when it is added to a server."""

import discord
import structlog

from actors.ports import GuildPorts, Place
from adapters.discord import permissions
from models.guild.state import GuildState
from models.why_not import WhyNot

HELLO = (
    "Hello! This bot reacts to messages and joins in the chat, in the channels that an admin "
    "chooses with `/guildmate setup`. Anyone can use `/help` to see what it does, and `/privacy` "
    "to see what it reads and keeps."
)


def say_hello(guild: discord.Guild, ports: GuildPorts) -> None:
    changed = GuildState.from_stored(ports.store.load(guild.id)).settings  # if it was here before
    settings = ports.file.resolve(guild.id, changed)
    if settings.shadow:
        return
    log = structlog.get_logger().bind(guild_id=str(guild.id))
    keep_out = {*settings.silent_channels, *settings.react_only_channels}
    writable = (
        channel
        for channel in (guild.system_channel, *guild.text_channels)
        if channel and channel.id not in keep_out and not permissions.missing(channel, ["send"])
    )
    if (channel := next(writable, None)) is None:
        detail = "There is no channel where the bot may write."
        log.info("hello.failed", reason="no_channel", detail=detail)
        return

    def report(sent: int | WhyNot) -> None:
        if isinstance(sent, WhyNot):
            log.info("hello.failed", reason=sent.reason, detail=sent.detail)
        else:
            log.info("hello.sent", channel_id=str(channel.id))

    ports.chat.send(Place(guild.id, channel.id), HELLO, None, report)
