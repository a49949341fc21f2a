"""What a message holds beside its author's words, as a short description for the chat model."""

from collections.abc import Callable, Iterator
from itertools import accumulate

import discord

from adapters.discord import media
from models.chat.messages import UNSEEN

MAX_CHARACTERS = 600
_PART_CHARACTERS = 400
_EMBED_CHARACTERS = 280
_PICTURE = f"picture: {UNSEEN}"
_BY_MEDIA_TYPE = {
    "image": _PICTURE,
    "video": f"video: {UNSEEN}",
    "audio": "audio file: you can't hear it",
}

_Message = discord.Message | discord.MessageSnapshot
_Readable = Callable[[str], str]


def describe(message: discord.Message, readable: _Readable) -> str:
    """Embeds come last, so that a preview which arrives later only adds to the end."""
    parts = [f"[{clipped(part, _PART_CHARACTERS)}]" for part in _parts(message, readable)]
    parts = list(dict.fromkeys(parts))
    ends = accumulate(len(part) + 1 for part in parts)
    return " ".join(part for part, end in zip(parts, ends, strict=True) if end <= MAX_CHARACTERS)


def _parts(message: discord.Message, readable: _Readable) -> Iterator[str]:
    for forward in message.message_snapshots:
        inside = (f"({part})" for part in _attached(forward, readable))
        yield " ".join(("forwarded:", readable(forward.content), *inside))
    if poll := message.poll:
        answers = " / ".join(answer.text or str(answer.emoji) for answer in poll.answers)
        yield readable(f"poll: {poll.question} {answers}")
    yield from _attached(message, readable)


def _attached(message: _Message, readable: _Readable) -> Iterator[str]:
    for attachment in message.attachments:
        if message.flags.voice:
            yield "voice message: you can't hear it"
        else:
            media_type = (attachment.content_type or "").partition("/")[0]
            yield _BY_MEDIA_TYPE.get(media_type, "file: you can't open it")
    for sticker in message.stickers:
        yield f"sticker: {sticker.name}"
    if message.flags.suppress_embeds:
        return
    for embed in message.embeds:
        if (embed.author.name or "").rstrip("\ufe0f").endswith("↩"):
            continue  # PluralKit's copy of the message replied to, whose author may have opted out
        words = clipped(readable(_words(embed)), _EMBED_CHARACTERS)
        if not words or embed.type in ("image", "gifv"):
            yield _PICTURE
            continue
        # Discord blurs the preview of a link that is inside spoiler marks.
        if media.has_spoilered_link(message.content):
            words = f"||{words.replace('||', '')}||"
        yield f"{'embed' if embed.type == 'rich' and not embed.url else 'link preview'}: {words}"


def _words(embed: discord.Embed) -> str:
    fields = (f"{field.name}: {field.value}" for field in embed.fields)
    pieces = embed.author.name, embed.title, embed.description, *fields, embed.footer.text
    return " - ".join(filter(None, pieces))


def clipped(text: str, limit: int) -> str:
    """On one line, and with a spoiler that the cut fell into closed again."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    text = text[: limit - 3].rstrip("|")
    return text + ("…||" if text.count("||") % 2 else "…")
