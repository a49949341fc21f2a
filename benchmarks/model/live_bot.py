"""The real bot process against the stand-in Discord, with a few servers to talk in."""

import itertools
import tempfile
import time
from contextlib import contextmanager

import psutil

from benchmarks.model.messages import SPEAKERS
from tests.bot_process import BotProcess
from tests.standin import StandIn


class Room:
    def __init__(self, discord):
        self.discord, self.guild = discord, discord.add_guild("Benchmark")
        self.members = itertools.cycle([self.guild.add_member(name) for name in SPEAKERS])
        self.lines = []

    def say(self, text, mention=False):
        member = next(self.members)
        self.lines.append(f"{member.user.name}: {text}")
        return self.guild.general.post(member, f"{self.guild.me.mention} " * mention + text)

    def ask(self, text):
        """The reply, and the seconds from the mention to its posting."""
        began = time.monotonic()
        sent = self.discord.sent.wait(reply_to=self.say(text, mention=True).id, timeout=180)
        self.lines.append(f"Miku: {sent.content}")
        return sent.content, sent.at - began


@contextmanager
def live_bot(path, rooms, settings):
    """Yields the rooms, and a function that waits until the models rest and gives the seconds."""
    with StandIn(rate_limits=False) as discord, tempfile.TemporaryDirectory() as folder:
        rooms = [Room(discord) for _ in range(rooms)]
        channels = [room.guild.general.id for room in rooms]
        config = f"[defaults]\nchannels = {channels}\nchattiness = 0\nfollow_ups = 0\n{settings}"
        with BotProcess(discord, folder, "--model", path, config=config) as bot:
            bot.wait_for("ready", timeout=600)
            discord.wait_until(lambda: discord.commands.registered, "the commands")
            workers = psutil.Process(bot.pid).children()

            def wait_until_idle():
                began, used = time.monotonic(), None
                while used != (used := sum(sum(each.cpu_times()[:2]) for each in workers)):
                    time.sleep(0.1)
                return time.monotonic() - began - 0.1

            yield rooms, wait_until_idle
            # A fixed text costs no model time, and would flatter the figures.
            assert not bot.events("message.sent", reason="danger")
