"""The real process under load, over the wire, against the stand-in Discord.

python -m benchmarks.load [--model NAME] [idle] [flood] [traffic]
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil

from tests.bot_process import free_port
from tests.scene import GUILDMATE, clean_environment
from tests.standin import StandIn

GUILDS = 2500
CHANNELS_PER_GUILD = 10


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


def bot(discord: StandIn, model: str, settings: str = "", flags: Sequence[str] = ()):
    tables = (f"[guilds.{g.id}]\nchannels = [{g.general.id}]\n" for g in discord.guilds.values())
    addresses = f"--discord-api={discord.api_url}", f"--discord-gateway={discord.gateway_url}"
    command = [*GUILDMATE, "serve", f"--model={model}", f"--panel-port={free_port()}", *addresses]
    return started([*command, *flags], discord, f"[defaults]\n{settings}\n{''.join(tables)}")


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


def traffic(model: str) -> None:
    with servers(GUILDS) as (discord, channels), bot(discord, model) as program:
        sizes, began = [], time.monotonic()
        for _ in range(5):
            discord.flood(channels, 100_000, timeout=300)
            sizes.append(f"{program.megabytes():.0f}")
        print(f"MB after each 100,000 messages to {GUILDS:,} guilds: {', '.join(sizes)}")
        print(f"{500_000 / (time.monotonic() - began):,.0f} messages a second")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (idle, flood, traffic)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--model", default="small")
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.model)
