"""Who is behind a webhook's message.

A proxy bot, such as PluralKit or Tupperbox, deletes a member's message and posts it again by
webhook, without the tag that chose the name. Only hashes of the original's words are kept.
"""

import re
import zlib
from dataclasses import dataclass, replace
from typing import NamedTuple

from models.chat.consent import against_author, against_member
from models.chat.messages import ChatMessage, Sender, Speaker, bare_mention
from models.chat.wording import Wording, wording
from models.guild.guild import TEXT_KEPT_FOR, Guild
from models.recent import Recent

REPOSTED_WITHIN = 10.0
_ORIGINALS_KEPT_FOR = 3 * REPOSTED_WITHIN
_MAX_TAG_WORDS = 4
# Tupperbox puts these before a reply. They hold the words of someone who may have opted out.
_QUOTED_LINES = re.compile(r"\A(?:(?:>|-#) .*\n)+(?:.*\]\(<?https://discord\.com/channels/.*\n)?")


@dataclass(slots=True, eq=False)
class Original:
    """A member's message that may yet be reposted."""

    message: ChatMessage  # without its words, or its quote's
    words: Wording
    has_extras: bool
    arrived: float
    deleted: bool = False
    cut_short: bool = False  # its answer was under way at the deletion
    answered: bool = False
    matched: bool = False  # a webhook has posted something like it
    reposted: bool = False  # and its deletion has confirmed that


class _Owner(NamedTuple):
    member_id: int
    since: float


class Proxies:
    def __init__(self, guild: Guild) -> None:
        self._guild = guild
        self.originals: Recent[int, Original] = Recent(100)
        self._owner_of_repost: Recent[int, _Owner] = Recent(2000)
        self._owner_of_name: Recent[Speaker, _Owner] = Recent(200)

    def note_original(self, message: ChatMessage, now: float) -> None:
        quoted = message.quoted and message.quoted.without_words()
        bare = replace(message.without_words(), quoted=quoted)
        self.originals.remove_oldest_while(lambda each: now - each.arrived > _ORIGINALS_KEPT_FOR)
        self.originals.put(
            message.id, Original(bare, self._words(message), bool(message.extras), now)
        )

    def original_of(self, repost: ChatMessage) -> Original | None:
        """What a webhook's message may be the repost of. Only a deletion confirms it."""
        words = {self._words(repost), self._words(_without_quoted_lines(repost))}
        matching = [
            original
            for original in self.originals.values()
            if original.message.channel_id == repost.channel_id
            and abs(repost.time - original.message.time) <= REPOSTED_WITHIN
            and any(self._may_be_copy(each, repost, original) for each in words)
        ]
        # Where two members wrote the same, an opt-out must not be lost to the doubt.
        return max(
            matching,
            key=lambda each: (self.is_unread(each), not each.matched, each.deleted),
            default=None,
        )

    def is_unread(self, original: Original) -> bool:
        return against_author(self._guild, original.message) is not None

    def note_repost(self, repost: ChatMessage, original: Original, now: float) -> None:
        owner = _Owner(original.message.author_id, now)
        self._owner_of_repost.put(repost.id, owner)
        if original.deleted:
            original.reposted = True
            self._owner_of_name.put(repost.speaker, owner)

    def attributed(self, message: ChatMessage) -> ChatMessage:
        """A repost as its member's message, and a bridge's line with an id for its speaker."""
        if message.quoted and message.quoted.sender is Sender.WEBHOOK:
            message = replace(message, quoted=self.attributed(message.quoted))
        if message.sender is not Sender.WEBHOOK or message.bridge_id:
            return message
        if owner := self._owner_of_repost.get(message.id):
            return _as_members(message, owner)
        # Two members may use one name, so a name is only ever a reason not to read.
        if owner := self._owner_of_name.get(message.speaker):
            members = _as_members(message, owner)
            if against_author(self._guild, members):
                return members
        # Negative, so that it is no member's id.
        speaker_id = -1 - zlib.crc32(ascii(message.speaker).encode())
        return replace(message, author_id=speaker_id, bridge_id=message.author_id)

    def forget_what_has_expired(self, now: float) -> None:
        self.originals.remove_where(lambda each: now - each.arrived > _ORIGINALS_KEPT_FOR)
        state = self._guild.state
        for owners in (self._owner_of_repost, self._owner_of_name):
            owners.remove_where(
                lambda owner: (
                    now - owner.since > TEXT_KEPT_FOR
                    and not against_member(self._guild, owner.member_id, ())
                    and owner.member_id not in state.ignored_by_role
                    and owner.member_id not in state.opted_in_at
                )
            )

    def _may_be_copy(self, words: Wording, repost: ChatMessage, original: Original) -> bool:
        # Tupperbox may split one message among several names, and each part must stay unread.
        if words and (original.deleted or len(words) > 2) and self.is_unread(original):
            return _is_within(words, original.words)
        spare = len(original.words) - len(words)
        if original.reposted or not 0 <= spare <= _MAX_TAG_WORDS:
            return False
        if words:
            return _is_within(words, original.words)
        both_mention = repost.mentions_me and original.message.mentions_me
        return both_mention or (bool(repost.extras) and original.has_extras)

    def _words(self, message: ChatMessage) -> Wording:
        if message.text == bare_mention(self._guild.info.bot_name):
            return ()
        return wording(message.text) if message.text else ()


def _is_within(part: Wording, whole: Wording) -> bool:
    edge = int(len(part) > 3)  # a tag may be joined to the first or the last word
    middle, starts = part[edge : len(part) - edge], range(edge, edge + len(whole) - len(part) + 1)
    return any(whole[start : start + len(middle)] == middle for start in starts)


def _without_quoted_lines(repost: ChatMessage) -> ChatMessage:
    quoted = _QUOTED_LINES.match(repost.text)
    if quoted is None or "discord.com/channels/" not in quoted[0]:
        return repost
    return replace(repost, text=repost.text[quoted.end() :].strip())


def _as_members(repost: ChatMessage, owner: _Owner) -> ChatMessage:
    own_words = _without_quoted_lines(repost)
    return replace(own_words, author_id=owner.member_id, sender=Sender.PERSON, proxied=True)
