"""From a gateway event to the reaction request, while replies are being written.

Guildmate runs as its own process against the stand-in Discord. The baseline does the same jobs
in order of arrival, and is spared the network: its waits follow from how long each job takes.
"""

import tempfile
import time
from itertools import cycle, islice
from statistics import quantiles

from benchmarks.model.messages import SPEAKERS, seconds
from benchmarks.model.replies import GUILDS, HISTORY
from tests.adapters.llm.driver import chat
from tests.bot_process import BotProcess
from tests.standin import StandIn

MESSAGES = 48
GAP_SECONDS = 1.0
MENTION_EVERY = 9  # shares no factor with the number of guilds, so each gets its turn
REPLY_TOKENS = 20


def measure(path, baseline, messages):
    texts = iter(messages)
    histories = [list(islice(texts, HISTORY)) for _ in range(GUILDS)]
    arrivals = list(islice(texts, MESSAGES))
    waits = _baseline_waits(baseline, histories, arrivals), _bot_waits(path, histories, arrivals)
    p95 = (quantiles(each, n=20, method="inclusive")[-1] for each in waits)
    yield "p95 from gateway event to reaction request", *p95


def _baseline_waits(baseline, histories, arrivals):
    chats = [list(map("{}: {}".format, cycle(SPEAKERS), history)) for history in histories]
    waits, free_at = [], 0.0
    for index, text in enumerate(arrivals):
        lines = chats[index % GUILDS]
        lines.append(f"Ana: {text}")
        free_at = max(free_at, index * GAP_SECONDS) + seconds(baseline.pick, text)
        waits.append(free_at - index * GAP_SECONDS)
        if index % MENTION_EVERY == 0:
            free_at += baseline.reply(chat(*lines[-HISTORY:]), REPLY_TOKENS)[1]
    return waits


def _bot_waits(path, histories, arrivals):
    with StandIn() as discord, tempfile.TemporaryDirectory() as data_dir:
        config = "[defaults]\nreaction_probability = 1\nchattiness = 0\n"
        guilds = []
        for history in histories:
            guild = discord.add_guild("Benchmark")
            members = [guild.add_member(name) for name in SPEAKERS]
            for member, text in zip(cycle(members), history):
                guild.general.post(member, text, age=60)
            config += f"[guilds.{guild.id}]\nchannels = [{guild.general.id}]\n"
            guilds.append((guild, members))
        with BotProcess(discord, data_dir, "--model", path, config=config) as bot:
            bot.wait_for("ready", timeout=600)
            posted = {}
            for index, text in enumerate(arrivals):
                guild, members = guilds[index % GUILDS]
                mention = f"{guild.me.mention} " * (index % MENTION_EVERY == 0)
                text = mention + text
                now = time.monotonic()
                message = guild.general.post(members[index // GUILDS % len(members)], text)
                if not mention:
                    posted[message.id] = now
                time.sleep(GAP_SECONDS)
            discord.sent.wait_count(GUILDS)
            return [discord.reactions.wait(message_id=key).at - at for key, at in posted.items()]
