"""/help and /privacy, as they hold for this host and this server."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from adapters.config.host_settings import HostSettings
from adapters.discord.interactions import plain


@dataclass(frozen=True, slots=True)
class Facts:
    host: HostSettings
    settings: Mapping[str, Any]  # empty if the server's actor is down
    in_server: bool
    has_reader: bool  # without one, the chat model judges every message

    @property
    def reads_here(self) -> bool:
        return self.in_server or self.host.direct_messages

    @property
    def keeps_notes(self) -> bool:
        return self.reads_here and bool(self.settings.get("memory", True))


def overview(facts: Facts) -> str:
    lines = [
        _introduction(facts),
        facts.settings.get("pictures") and "The bot can also look at pictures that you post.",
        facts.keeps_notes and "- `/remember` keeps a note about you, for the bot's answers to you.",
        "- `/memories` lists, corrects, exports and deletes your notes.",
    ]
    if facts.in_server:
        lines += [
            "- `/catchup` sums up this channel since you last wrote. Only you see that.",
            "- `/shush` stops the bot speaking unasked in this channel for a while.",
        ]
    lines += [
        "- `/why` explains why the bot last spoke or kept quiet here.",
        "- `/optout` makes the bot leave you alone here, and `/optin` undoes that.",
        "- `/privacy` says what the bot reads and keeps.",
    ]
    if facts.in_server:
        lines += [
            "React with ❌ to remove the bot's answer to you, or with 👎 to make it talk less.",
            facts.host.direct_messages and "You can also send the bot a direct message.",
            "Admins start with `/guildmate setup`, and add rules or a FAQ with `/guildmate lore`.",
        ]
    return "\n".join(line for line in lines if line)


def privacy(facts: Facts, policy_url: str | None) -> str:
    lines = [
        "**What the bot reads**",
        *(f"- {line}" for line in _read(facts) if line),
        "**What the bot keeps**",
        *(f"- {line}" for line in _kept(facts) if line),
        "**Where it goes** (the host is whoever runs this bot)",
        f"{_destination(facts)} The bot trains no model on your messages.",
        "**Your choices**",
        "`/optout` stops the bot reading your messages here, and deletes your notes and the "
        "messages of yours that it remembers. A message that you delete is not used again.",
        policy_url and f"The full privacy policy: <{policy_url}>",
    ]
    return "\n".join(line for line in lines if line)


def _introduction(facts: Facts) -> str:
    persona = facts.settings.get("persona")
    who = f"**{plain(persona['name'])}** is a bot" if persona else "This is a bot"
    if facts.in_server:
        return (
            f"{who} that reacts and chats in the channels that the admins have chosen. "
            "Mention the bot, or reply to one of its messages, to get an answer."
        )
    if facts.host.direct_messages:
        return f"{who} that answers your direct messages, if you share a server with it."
    return f"{who} that talks in servers only. It does not read direct messages."


def _read(facts: Facts) -> list[str | None]:
    settings = facts.settings
    lines: list[str | None] = []
    if facts.in_server:
        lines += [
            "Messages in the channels that the admins have chosen. Elsewhere, only a message that "
            "mentions the bot. With each, its author's name and roles.",
            "Reactions and who is typing in those channels, and perhaps whether members who "
            "talked lately are online and what they play or listen to.",
            "For `/catchup`, a channel's recent messages, which it sums up for whoever asked.",
        ]
    if not settings and facts.reads_here:
        lines.append("The settings here cannot be checked just now, so pictures may be read too.")
    elif settings.get("pictures") and facts.reads_here:
        lines.append("Pictures in the messages that it reads. They are not stored.")
    else:
        lines.append("No pictures.")
    if facts.reads_here:
        lines.append(_danger(facts))
    if facts.host.direct_messages:
        return [*lines, "Direct messages that you send it, which stay apart from every server."]
    return [*lines, "No direct messages."]


def _danger(facts: Facts) -> str:
    checked = "The bot checks what it reads for talk of suicide or self-harm."
    if facts.settings.get("danger_alert_channel"):
        return f"{checked} Moderators get a link to such a message."
    if facts.settings or not facts.in_server:
        return f"{checked} Moderators are not told."
    return f"{checked} Moderators may get a link to such a message."


def _kept(facts: Facts) -> list[str | None]:
    host = facts.host
    notes = (
        "Notes that you ask it to remember, in its database, until you delete them with "
        "`/memories`. They are used only in answers to you. Admins cannot list them, but the "
        "host can read the database and its backups."
        if facts.keeps_notes
        else "No new notes, as memory is off here. `/memories` shows and deletes older ones."
    )
    decisions = (
        f"What it decided and why, for {host.keep_decisions_days:g} days, with links to messages "
        "and without their text."
    )
    return [
        "Recent messages for about a day, and recent talkers' names for 3 days, in memory only.",
        notes,
        "The ids of members who opted out or back in, whom it ignores, or whom it greeted today.",
        "Which server you last wrote in, in memory only, to check that a direct message is from "
        "a member."
        if host.direct_messages
        else None,
        "The rules, FAQ or story that admins have given it." if facts.in_server else None,
        "Counts of reactions and answers, without text or names." if facts.in_server else None,
        decisions if host.keep_decisions_days else None,
        "A log that **includes the text of messages**, kept as long as the host chooses."
        if host.log_text
        else "A log without message text or members' names.",
    ]


def _destination(facts: Facts) -> str:
    if facts.host.model_url is None:
        return "The language models run on the host's own machine, and chat goes nowhere else."
    sent = (
        "A conversation that the bot writes in or sums up"
        if facts.has_reader
        else "Every message that the bot reads"
    )
    return (
        f"{sent} is sent to a model server chosen by the host, with the speakers' names and any "
        "notes, lore and descriptions of pictures that go with it."
    )
