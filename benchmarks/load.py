"""The real process under load, over the wire, against the stand-in Discord.

python -m benchmarks.load [--model NAME] [idle] [absorb] [flood] [million]
"""

import argparse
import itertools
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import orjson
import psutil

from tests.bot_process import free_port
from tests.scene import GUILDMATE, clean_environment
from tests.standin import StandIn

GUILDS = 2500
CHANNELS_PER_GUILD = 10
BARE_CLIENT = """
import sys, discord, yarl
api, gateway, token = sys.argv[1:]
discord.http.Route.BASE = api
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway)
client = discord.AutoShardedClient(
    intents=discord.Intents(guilds=True, guild_messages=True, message_content=True),
    max_messages=None, chunk_guilds_at_startup=False,
)
@client.event
async def on_ready():
    print('{"event":"ready"}', flush=True)
client.run(token, log_handler=None)
"""


class Program:
    """Its log goes to a file, as reading it live would take a share of the two cores."""

    def __init__(self, process: subprocess.Popen, log: Path) -> None:
        self.process, self.log = psutil.Process(process.pid), log
        while b'"event":"ready"' not in log.read_bytes():
            if process.poll() is not None:
                sys.exit("It ended before it was ready.")
            time.sleep(0.05)
        self.ready_at = time.monotonic()

    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6

    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def decided_on(self) -> int:
        with self.log.open("rb") as lines:
            events = (orjson.loads(line) for line in lines if b'"event":"decision"' in line)
            return sum(e["trigger"] == "message" and e["action"] != "react" for e in events)


@contextmanager
def started(command: list[str], discord: StandIn, config: str = "") -> Iterator[Program]:
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:
        Path(folder, "guildmate.toml").write_text(config)
        env = clean_environment(DISCORD_TOKEN=discord.token, GUILDMATE_DATA_DIR=folder)
        with subprocess.Popen(command, cwd=folder, env=env, stdout=log) as process:
            try:
                yield Program(process, Path(log.name))
            finally:
                process.terminate()


def bot(discord: StandIn, model: str, settings: str = ""):
    tables = (f"[guilds.{g.id}]\nchannels = [{g.general.id}]\n" for g in discord.guilds.values())
    addresses = f"--discord-api={discord.api_url}", f"--discord-gateway={discord.gateway_url}"
    command = [*GUILDMATE, "serve", f"--model={model}", f"--panel-port={free_port()}", *addresses]
    return started(command, discord, f"[defaults]\n{settings}\n{''.join(tables)}")


def bare_client(discord: StandIn):
    arguments = discord.api_url, discord.gateway_url, discord.token
    return started([sys.executable, "-W", "ignore", "-c", BARE_CLIENT, *arguments], discord)


@contextmanager
def servers(count: int, **options) -> Iterator[tuple[StandIn, list]]:
    with StandIn(**options) as discord:
        guilds = [discord.add_guild(f"Server {number}") for number in range(count)]
        for guild, number in itertools.product(guilds, range(1, CHANNELS_PER_GUILD)):
            guild.add_channel(f"channel-{number}")
        yield discord, [guild.general for guild in guilds]


def idle(model: str) -> None:
    with servers(GUILDS) as (discord, _), bot(discord, model) as program:
        # The GUILD_CREATEs follow the IDENTIFY, so this errs long.
        print(f"Ready {program.ready_at - discord.identifies[-1].at:.1f} s after the last IDENTIFY")
        time.sleep(5)
        before, seconds = program.cpu_seconds(), 60
        time.sleep(seconds)
        share = (program.cpu_seconds() - before) / seconds
        print(f"Idle at {GUILDS:,} guilds: {share:.2%} of a core, {program.megabytes():.0f} MB")
        began = time.monotonic()
        program.process.terminate()
        program.process.wait(30)
        print(f"Stopped {time.monotonic() - began:.1f} s after SIGTERM")


def absorb(model: str) -> None:
    count = 50_000

    def rate(discord: StandIn, channels: list) -> float:
        began = time.monotonic()
        discord.flood(channels, count, timeout=300)
        return count / (time.monotonic() - began)

    for guilds, in_every_channel in ((10, False), (GUILDS, True), (GUILDS, False)):
        with servers(guilds) as (discord, channels):
            if in_every_channel:
                channels = [each for first in channels for each in first.guild.channels.values()]
                random.Random(1).shuffle(channels)
            with bare_client(discord):
                bare = rate(discord, channels)
            with bot(discord, model) as program:
                ours = rate(discord, channels)
                time.sleep(2)
                decided = program.decided_on()
        where = "a tenth" if in_every_channel else "all"
        print(
            f"{count:,} messages to {guilds:,} guilds, {where} in enabled channels: {ours:,.0f} a "
            f"second, {ours / bare:.2f} times a bare client's {bare:,.0f}; {decided:,} decided on"
        )


def flood(model: str) -> None:
    with (
        servers(2, heartbeat_seconds=1) as (discord, (noisy, calm)),
        bot(discord, model, "reaction_probability = 1\nchattiness = 0"),
    ):
        reactions, acknowledgements = [], []
        for number in range(10):
            noisy.post(noisy.guild.owner, "an earlier message", age=60)
            began = time.monotonic()
            discord.flood(noisy, 2000)
            posted = time.monotonic()
            message = calm.post(calm.guild.owner, f"we finally moved into flat {number} today")
            command = discord.slash(noisy.guild.owner, noisy, "react")
            reactions.append(discord.reactions.wait(message_id=message.id).at - posted)
            command.wait_answer()
            acknowledgements.append(command.acknowledged_after)
            time.sleep(max(0, began + 3 - time.monotonic()))
        gap = max(b.at - a.at for a, b in itertools.pairwise(discord.heartbeats))
        print(
            f"Worst of 10 floods of 2,000: another guild's reaction {max(reactions):.2f} s, /react "
            f"acknowledged in {max(acknowledgements):.2f} s, 1 s heartbeats {gap:.2f} s apart"
        )


def million(model: str) -> None:
    with servers(GUILDS) as (discord, channels), bot(discord, model) as program:
        sizes = []
        for _ in range(10):
            discord.flood(channels, 100_000, timeout=300)
            sizes.append(f"{program.megabytes():.0f}")
        print(f"MB after each 100,000 messages to {GUILDS:,} guilds: {', '.join(sizes)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (idle, absorb, flood, million)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--model", default="small")
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.model)
