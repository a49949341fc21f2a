"""Many messages, as fast as the client reads them, none of them kept."""

import itertools

from tests.standin.messages import Message
from tests.standin.world import created_at, iso

BATCH = 5000


def numbered_text(number):
    return f"line {number} of a long talk about nothing in particular"


def flood(world, channels, count, text, timeout):
    with world.changed:
        turns = itertools.cycle([_template(channel) for channel in channels])
    previous = {}
    for start in range(0, count, BATCH):
        with world.changed:
            timestamp = iso(created_at(world.snowflake()))
            for number in range(start, min(start + BATCH, count)):
                guild, payload = next(turns)
                payload.update(id=str(world.snowflake() + 1), timestamp=timestamp)
                for session in guild.listeners("guild_messages"):
                    payload["content"] = text(number) if session.wants("message_content") else ""
                    session.dispatch("MESSAGE_CREATE", payload)
            mark = world.gateway.mark()
        # One batch is always in flight, so the client never waits for the next.
        world.gateway.wait_read(previous, timeout)
        previous = mark
    world.gateway.wait_read(previous, timeout)


def recall(channel, message_id):
    """Lets the bot react or reply to a flooded message, although its text is gone."""
    return Message(channel, message_id, channel.guild.owner, "") if message_id % 2 else None


def _template(channel):
    assert channel.visible, f"The bot cannot see #{channel.name}, so a flood would not reach it."
    message = Message(channel, channel.id, channel.guild.owner, "")
    return channel.guild, message.event_payload(with_content=True)
