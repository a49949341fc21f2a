"""What a replay would have posted, when and why, written as it goes."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import TextIO
from zoneinfo import ZoneInfo

from actors.outcomes import Decided, GuildOutcome, Posted, Reacted
from adapters.replay.chat_log import LoggedMessage
from adapters.terminal_text import one_line
from models.chat.messages import ChatMessage
from models.moment import DAY, duration
from models.settings.guild_settings import GuildSettings
from models.speaking.decision import Action

_BAR_WIDTH = 30
_QUOTED_CHARACTERS = 100


class ReplayReport:
    def __init__(self, out: TextIO, settings: GuildSettings, has_model: bool) -> None:
        self._out, self._settings, self._has_model = out, settings, has_model
        self._zone = ZoneInfo(settings.time_zone)
        self._hours: dict[str, Counter[int]] = {k: Counter() for k in ("heard", "reacted", "spoke")}
        self._actions: Counter[str] = Counter()
        self._silences: Counter[str] = Counter()
        self._emoji: Counter[str] = Counter()
        self._first: float | None = None
        self._last = 0.0

    def counting(self, log: Iterator[LoggedMessage]) -> Iterator[LoggedMessage]:
        for message in log:
            self._first = message.time if self._first is None else self._first
            self._last = message.time
            self._hours["heard"][self._local(message.time).hour] += 1
            yield message

    def __call__(self, news: GuildOutcome) -> None:
        match news.outcome:
            case Decided(_, decision) if decision.action is Action.NONE:
                self._silences[decision.reason] += 1
            case Reacted(emoji=emoji, decision=decision):
                self._hours["reacted"][self._local(news.time).hour] += 1
                if self._has_model:
                    self._emoji[emoji] += 1
                    self._write(
                        f"{self._local(news.time):%Y-%m-%d %H:%M}  reacted {emoji}",
                        *_quoted(decision.message),
                        "",
                    )
            case Posted() as post:
                self._hours["spoke"][self._local(news.time).hour] += 1
                self._actions[post.decision.action] += 1
                self._write_post(news.time, post)

    def finish(self) -> None:
        heard, reacted, spoke = (hours.total() for hours in self._hours.values())
        days = (self._last - (self._first or 0)) / DAY
        unprompted = spoke - self._actions["reply"]
        daily = f", {unprompted / days:.1f} a day" if days >= 1 else ""
        self._write(
            f"{heard:,} messages over {duration(days * DAY)}",
            f"Spoke       {spoke:,}  {_tally(self._actions)}",
            f"Unprompted  {unprompted:,}{daily} (budget: {self._settings.chattiness} a day)",
            f"Reacted     {reacted:,}  {_tally(self._emoji)}",
            f"Kept quiet  {self._silences.total():,}  {_tally(self._silences)}",
            "",
            f"{f'Hour ({self._zone})':<{_BAR_WIDTH + 7}} messages  reactions  spoke",
            *map(self._chart_row, range(24)),
        )

    def _chart_row(self, hour: int) -> str:
        heard, reacted, spoke = (hours[hour] for hours in self._hours.values())
        bar = "#" * -(-heard * _BAR_WIDTH // max(self._hours["heard"].values()))
        dots = "*" * -(-spoke * 10 // max([10, *self._hours["spoke"].values()]))
        return f"{hour:02}:00  {bar:<{_BAR_WIDTH}} {heard:8,} {reacted:10,} {spoke:6,} {dots}"

    def _write_post(self, time: float, post: Posted) -> None:
        decision = post.decision
        lines = [f"{self._local(time):%Y-%m-%d %H:%M}  {decision.action} ({decision.reason})"]
        lines.append(f"  why   {decision.detail}")
        lines += _quoted(decision.message)
        if self._has_model:
            lines.append(f"  says  {one_line(post.text)}")
        self._write(*lines, "")

    def _local(self, time: float) -> datetime:
        return datetime.fromtimestamp(time, self._zone)

    def _write(self, *lines: str) -> None:
        self._out.write("".join(f"{line.rstrip()}\n" for line in lines))


def _quoted(message: ChatMessage | None) -> list[str]:
    if message is None or not message.text:
        return []
    clipped = message.text[:_QUOTED_CHARACTERS] + "..." * (len(message.text) > _QUOTED_CHARACTERS)
    return [one_line(f"  to    {clipped}  ({message.author})")]


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {count:,}" for name, count in counts.most_common(8))
