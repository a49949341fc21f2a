"""A message, its mentions, and how much of it the bot may read."""

import re
import time

from tests.standin.world import created_at, iso, locked

DEFAULT, REPLY = 0, 19
USER_MENTION = re.compile(r"<@!?(\d+)>")
ROLE_MENTION = re.compile(r"<@&(\d+)>")
EVERYONE_MENTION = re.compile(r"@(everyone|here)")


def bare_payload(id, channel_id, user, content):
    return {
        "id": str(id),
        "channel_id": str(channel_id),
        "type": DEFAULT,
        "author": user.payload(),
        "content": content,
        "timestamp": iso(created_at(id)),
        "edited_timestamp": None,
        "mention_everyone": False,
        "mentions": [],
        "mention_roles": [],
        "attachments": [],
        "embeds": [],
        "pinned": False,
        "tts": False,
        "flags": 0,
    }


def emoji_payload(emoji):
    name, _, id = emoji.partition(":")
    return {"name": name, "id": id or None}


class Message:
    def __init__(
        self,
        channel,
        id,
        author,
        content,
        *,
        reply_to=None,
        ping=True,
        sticker=False,
        type=None,
        **parts,
    ):
        self.world, self.guild, self.channel = channel.world, channel.guild, channel
        self.id, self.author, self.content = id, author, content
        self.reply_to, self.ping, self.sticker = reply_to, ping, sticker
        self.type = type or (REPLY if reply_to else DEFAULT)
        self.link = f"https://discord.com/channels/{self.guild.id}/{channel.id}/{id}"
        self.parts = parts  # as tests/standin/parts.py makes them
        self.edited_at = None
        self.reactions = {}  # emoji -> ids of those who reacted

    @locked
    def edit(self, text):
        self.content, self.edited_at = text, time.time()
        self.announce("MESSAGE_UPDATE")

    @locked
    def set_embeds(self, *embeds):
        """As when Discord adds a link's preview, or someone removes it: no time of editing."""
        self.parts["embeds"] = list(embeds)
        self.announce("MESSAGE_UPDATE")

    @locked
    def delete(self):
        del self.channel.messages[self.id]
        self.channel.publish("MESSAGE_DELETE", {"id": str(self.id)})

    @locked
    def react(self, member, emoji):
        self.reactions.setdefault(emoji, set()).add(member.id)
        event = {
            "message_id": str(self.id),
            "message_author_id": str(self.author.id),
            "user_id": str(member.id),
            "member": member.payload(),
            "emoji": emoji_payload(emoji),
            "burst": False,
            "type": 0,
        }
        self.channel.publish("MESSAGE_REACTION_ADD", event, "guild_reactions")

    @locked
    def unreact(self, member, emoji):
        """Discord tells neither who the member is nor whose message it is."""
        self.reactions[emoji].remove(member.id)
        if not self.reactions[emoji]:
            del self.reactions[emoji]
        event = {"message_id": str(self.id), "user_id": str(member.id), "type": 0}
        event["emoji"] = emoji_payload(emoji)
        self.channel.publish("MESSAGE_REACTION_REMOVE", event, "guild_reactions")

    def announce(self, event):
        if self.channel.visible:
            for session in self.guild.listeners("guild_messages"):
                session.dispatch(event, self.event_payload(session.wants("message_content")))

    def mentioned_members(self):
        ids = [int(id) for id in USER_MENTION.findall(self.content)]
        if self.reply_to and self.ping:
            ids.append(self.reply_to.author.id)
        return [self.guild.members[id] for id in dict.fromkeys(ids) if id in self.guild.members]

    def event_payload(self, with_content):
        """The gateway adds the guild and member details, which REST leaves out."""
        if not self.guild.id:
            return self.payload(with_content)
        payload = self.payload(with_content) | {"guild_id": str(self.guild.id)}
        for mention, member in zip(payload["mentions"], self.mentioned_members(), strict=True):
            mention["member"] = member.partial_payload()
        if not self.author.is_webhook:
            payload["member"] = self.author.partial_payload()
        return payload

    def payload(self, with_content, *, nested=False):
        me, mentioned = self.guild.me, self.mentioned_members()
        readable = with_content or self.author is me or me in mentioned or not self.guild.id
        content = self.content if readable else ""
        payload = bare_payload(self.id, self.channel.id, self.author.user, content) | {
            "type": self.type,
            "edited_timestamp": self.edited_at and iso(self.edited_at),
            "mention_everyone": bool(EVERYONE_MENTION.search(self.content)),
            "mentions": [member.user.payload() for member in mentioned],
            "mention_roles": [
                id for id in ROLE_MENTION.findall(self.content) if int(id) in self.guild.roles
            ],
        }
        if readable:
            payload |= self.parts
        if self.reactions:
            payload["reactions"] = [
                {"emoji": emoji_payload(emoji), "count": len(ids), "me": me.id in ids}
                for emoji, ids in self.reactions.items()
            ]
        if self.author.is_webhook:
            payload["webhook_id"] = str(self.author.id)
        if self.sticker:
            payload["sticker_items"] = [{"id": str(self.id), "name": "wave", "format_type": 1}]
        if target := self.reply_to:
            payload["message_reference"] = {
                "type": 0,
                **({"guild_id": str(self.guild.id)} if self.guild.id else {}),
                "channel_id": str(target.channel.id),
                "message_id": str(target.id),
            }
            if not nested:
                exists = target.id in target.channel.messages
                referenced = target.payload(with_content, nested=True) if exists else None
                payload["referenced_message"] = referenced
        return payload
