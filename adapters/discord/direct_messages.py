"""Lets members' DMs through to the one actor that holds them all, and turns the rest away."""

import asyncio
import re
from dataclasses import replace

import discord
import structlog

from actors import events
from actors.guilds import Guilds
from actors.outcomes import GuildKind
from actors.ports import GuildPorts, Place
from actors.runtime.actor import Clock
from adapters.discord import translation
from adapters.discord.chat import DiscordChat
from adapters.discord.membership import Membership
from adapters.discord.notice_limit import NoticeLimit
from adapters.discord.traffic import Traffic
from models.chat.messages import DIRECT_MESSAGES, GuildInfo
from models.moment import DAY
from models.why_not import WhyNot

MAX_CHECKS_AT_ONCE = 25  # and as many again for people who were seen in a server
MAX_HELD_EVENTS = 100  # for one DM, while its check is under way

SWITCHED_OFF = (
    "This bot doesn't read direct messages. To talk to it, mention it in a server that you share."
)
NOT_A_MEMBER = (
    "This bot talks only to members of its servers, and couldn't find you in one. Mention it in a "
    "server that you share, or send it a link to any message there."
)

_WHILE_OFF = {"memory": False, "rotate_moods": False}
_SERVER_LINK = re.compile(r"discord(?:app)?\.com/channels/([1-9]\d{0,18})/", re.ASCII | re.I)

_Event = discord.Message | events.GuildMessage


class DirectMessages:
    """For the event loop. It outlives any one connection."""

    def __init__(
        self,
        switched_on: bool,
        guilds: Guilds,
        ports: GuildPorts,
        chat: DiscordChat,
        traffic: Traffic,
        clock: Clock,
    ) -> None:
        self._on, self._guilds = switched_on, guilds
        self._chat, self._clock = chat, clock
        file = replace(ports.file, guilds={DIRECT_MESSAGES: {} if switched_on else _WHILE_OFF})
        self._ports = replace(ports, kind=GuildKind.DIRECT, file=file)
        self._shadow = file.resolve(DIRECT_MESSAGES, {}).shadow
        self._membership = Membership(chat, traffic, clock)
        self._held: dict[int, list[_Event]] = {}  # by channel, while its user is being checked
        self._notices = NoticeLimit()
        self._dropped = 0
        self._log = structlog.get_logger().bind(guild_id=str(DIRECT_MESSAGES))

    def on_new_session(self, account: discord.ClientUser) -> None:
        """The actor runs even with the switch off, so that people can still delete their notes."""
        for held in self._held.values():
            self._release(held, is_member=False)  # a deletion may have been missed
        self._guilds.route(DIRECT_MESSAGES, events.EventsMissed())
        info = GuildInfo(DIRECT_MESSAGES, "Direct messages", account.display_name, {})
        self._guilds.admit(info, self._ports)

    def note_seen(self, user_id: int, guild_id: int) -> None:
        if self._on:
            self._membership.note_seen(user_id, guild_id)

    def note_removed(self, guild_id: int) -> None:
        self._membership.note_removed(guild_id)

    def on_message(self, message: discord.Message) -> None:
        author, channel_id = message.author, message.channel.id
        if author.bot or author.system or message.type not in translation.CHAT_TYPES:
            return
        if not self._on:
            self._turn_away(message, "switched_off", SWITCHED_OFF)
        elif channel_id in self._held or (is_member := self._membership.known(author.id)):
            self.route(channel_id, message)
        elif is_member is False and not _linked_server(message):
            self._turn_away(message, "not_a_member", NOT_A_MEMBER)
        elif len(self._held) >= MAX_CHECKS_AT_ONCE * (1 + self._membership.has_lead(author.id)):
            self._note_dropped()
        else:
            self._held[channel_id] = [message]
            self._chat.spawn(self._check(message))

    def on_edit(self, message: discord.Message) -> None:
        if self._on and not message.author.bot and (chat := self._chat.translate(message)):
            self.route(chat.channel_id, events.MessageEdited(chat))

    def route(self, channel_id: int, event: _Event) -> None:
        """What comes during a check waits for it, so that the actor sees all in order."""
        if (held := self._held.get(channel_id)) is None:
            self._pass_on(event)
            return
        held.append(event)
        if len(held) > MAX_HELD_EVENTS:
            self._note_dropped()
            self._release(held, is_member=False)

    async def _check(self, first: discord.Message) -> None:
        found: bool | WhyNot = False
        try:
            found = await self._membership.check(first.author.id, _linked_server(first))
        finally:
            self._release(self._held.pop(first.channel.id), is_member=found is True)
        if isinstance(found, WhyNot):
            self._log.warning("dm.check_failed", reason=found.reason, detail=found.detail)
        elif not found:
            self._turn_away(first, "not_a_member", NOT_A_MEMBER)

    def _release(self, held: list[_Event], is_member: bool) -> None:
        """Deletions and edits pass either way, as they may concern what was kept earlier."""
        for event in held:
            if is_member or not isinstance(event, discord.Message):
                self._pass_on(event)
        held.clear()

    def _pass_on(self, event: _Event) -> None:
        if not isinstance(event, discord.Message):
            self._guilds.route(DIRECT_MESSAGES, event)
        elif chat := self._chat.translate(event):
            self._guilds.route(DIRECT_MESSAGES, events.MessagePosted(chat))

    def _turn_away(self, message: discord.Message, reason: str, notice: str) -> None:
        if self._shadow or not self._notices.take(message.author.id, self._clock.now()):
            return
        asyncio.get_running_loop().call_later(DAY, self._notices.forget, message.author.id)

        def report(sent: int | WhyNot) -> None:
            failure = {"detail": sent.detail} if isinstance(sent, WhyNot) else {}
            self._log.info("dm.turned_away", reason=reason, **failure)

        self._chat.send(Place(DIRECT_MESSAGES, message.channel.id), notice, None, report)

    def _note_dropped(self) -> None:
        self._dropped += 1
        if self._dropped % 1000 == 1:
            self._log.warning("dm.dropped", count=self._dropped)


def _linked_server(message: discord.Message) -> int | None:
    link = _SERVER_LINK.search(message.content)
    return int(link[1]) if link else None
