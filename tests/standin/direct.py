"""Direct messages, as channels of a guild with id 0 that the bot is never told about."""

from tests.standin.channels import Channel
from tests.standin.guilds import Guild

DM = 1
_INTENTS = {
    "guild_messages": "dm_messages",
    "guild_reactions": "dm_reactions",
    "guild_typing": "dm_typing",
    None: None,
}


class DirectChannel(Channel):
    def __init__(self, inbox, user):
        self.user = user
        super().__init__(inbox, user.name, DM)

    def payload(self, obfuscating=False):
        return {"id": str(self.id), "type": DM, "recipients": [self.user.payload()]}


class Inbox(Guild):
    def __init__(self, world):
        super().__init__(world, 0, "Direct messages")
        self.joined, self.owner = True, self.me  # no permission is ever lacking
        self._by_user = {}

    def channel_with(self, user):
        if user not in self._by_user:
            self._by_user[user] = DirectChannel(self, user)
        return self._by_user[user]

    def listeners(self, intent):
        return super().listeners(_INTENTS[intent]) if intent in _INTENTS else []

    def publish(self, event, data, intent="guilds"):
        data = dict(data)
        member = data.pop("member", None)
        if event == "INTERACTION_CREATE":
            data |= {"user": member["user"], "context": 1}
        for session in self.listeners(intent):
            session.dispatch(event, data)
