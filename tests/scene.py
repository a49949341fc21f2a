"""A stand-in Discord with one guild, and the real bot process to run against it."""

import os
import sys
from contextlib import ExitStack, contextmanager

import psutil

from tests.bot_process import RUN_PY, BotProcess
from tests.model_server import ModelServer
from tests.standin import StandIn

GUILDMATE = (sys.executable, str(RUN_PY))


class Scene(ExitStack):
    def __init__(self, folder, **standin):
        super().__init__()
        self.folder, self.data_dir = folder, folder / "data"
        self.discord = self.enter_context(StandIn(**standin))
        self.model = self.enter_context(ModelServer())
        self.guild = self.discord.add_guild("Tea room")
        self.general = self.guild.general
        self.admin = self.guild.add_member("admin", admin=True)
        self.ana = self.guild.add_member("ana", nick="Ana")

    def launch(self, *args, gguf=None, config="", env=None):
        """Every guild's general channel is enabled, and each message there gets a reaction."""
        channels = [guild.general.id for guild in self.discord.guilds.values()]
        config = f"[defaults]\nchannels = {channels}\nreaction_probability = 1\n{config}"
        model = ("--model", gguf) if gguf else ("--model-url", self.model.url)
        env = {"GUILDMATE_CALIBRATE": "false"} | (env or {})
        return self.enter_context(
            BotProcess(self.discord, self.data_dir, *model, *args, config=config, env=env)
        )

    def start(self, *args, **options):
        self.bot = self.launch(*args, **options)
        self.bot.wait_for("ready")
        self.discord.wait_until(lambda: self.discord.commands.registered, "the commands")
        return self.bot

    def join(self, name):
        """Adds the running bot to a new guild, and clears its hello away."""
        guild = self.discord.add_guild(name)
        hello = self.discord.sent.wait(guild_id=guild.id)
        hello.message.delete()
        self.discord.sent.remove(hello)
        return guild

    def slash(self, command, by=None, at=None, **options):
        interaction = self.discord.slash(by or self.admin, at or self.general, command, **options)
        answer = interaction.wait_answer()
        assert answer.ephemeral
        return answer.text

    def ping(self, text="hello", channel=None, member=None):
        return (channel or self.general).post(member or self.ana, f"{self.guild.me.mention} {text}")

    def expect_reaction(self, channel=None, member=None, text="what a lovely day"):
        """Also a barrier: whatever was posted in that guild before has been handled."""
        message = (channel or self.general).post(member or self.admin, text)
        self.bot.wait_for("reaction.added", message_id=message.id)
        self.discord.reactions.wait(message_id=message.id)
        return message


def clean_environment(**extra):
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("GUILDMATE_", "DISCORD_"))}
    return kept | {"GUILDMATE_CALIBRATE": "false"} | extra


@contextmanager
def leaving_no_process(pid):
    family = psutil.Process(pid).children(recursive=True)
    assert family
    yield
    _, alive = psutil.wait_procs(family, timeout=5)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


def assert_one_clear_line(stderr, *words):
    assert len(stderr.splitlines()) == 1, stderr
    assert all(word in stderr for word in words), stderr
