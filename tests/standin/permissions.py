"""Discord's permission arithmetic, worked out independently of the client's."""

import time

from discord import Permissions

from tests.standin.errors import ApiError


def bits(*names):
    return Permissions(**dict.fromkeys(names, True)).value


ALL = Permissions.all().value
VIEW = bits("view_channel")
ADMINISTRATOR = bits("administrator")
LEFT_IN_TIMEOUT = bits("view_channel", "read_message_history")
EVERYONE = LEFT_IN_TIMEOUT | bits(
    "add_reactions",
    "change_nickname",
    "connect",
    "embed_links",
    "mention_everyone",
    "send_messages",
    "send_messages_in_threads",
    "use_application_commands",
    "use_external_emojis",
)


def permissions_of(member, channel=None):
    guild = member.guild
    value = guild.everyone.permissions
    for role in member.roles:
        value |= role.permissions
    if member is guild.owner or value & ADMINISTRATOR:
        return ALL
    if channel:
        overwrites = (channel.parent or channel).overwrites
        for targets in ([guild.everyone], member.roles, [member]):
            layer = [overwrites[target] for target in targets if target in overwrites]
            for _, denied in layer:
                value &= ~denied
            for allowed, _ in layer:
                value |= allowed
        if not value & VIEW:
            return 0
    return value & LEFT_IN_TIMEOUT if member.timed_out_until > time.time() else value


def bot_may(channel, name):
    return bool(permissions_of(channel.guild.me, channel) & bits(name))


def require(channel, name, code=50013):
    if not bot_may(channel, name):
        raise ApiError(code)
