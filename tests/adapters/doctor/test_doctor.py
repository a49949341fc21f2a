"""`doctor`, as a user runs it."""

import re
import socket
import subprocess

import pytest

from adapters.doctor.permissions import SERVERS_BY_DEFAULT
from adapters.storage.database import sqlite_url
from models.guild.state import GuildState
from tests.adapters.storage.helpers import ask, opened
from tests.bot_process import free_port
from tests.scene import GUILDMATE, clean_environment


class Findings:
    def __init__(self, result):
        assert result.stderr == ""
        self.status, self.text = result.returncode, result.stdout
        self._lines = re.findall(r"^(ok|warn|FAIL|skip) +(.{12}) (.*)$", self.text, re.MULTILINE)

    def __call__(self, verdict, topic=""):
        return [text for v, t, text in self._lines if v == verdict and t.startswith(topic)]


@pytest.fixture
def doctor(scene):
    def run(*more, config="", model=None, port=0, token=None):
        (scene.folder / "guildmate.toml").write_text(config)
        options = [
            *(("--model", model) if model else ("--model-url", scene.model.url)),
            *("--data-dir", scene.data_dir, "--panel-port", port),
            *("--discord-api", scene.discord.api_url),
            *("--discord-gateway", scene.discord.gateway_url),
        ]
        result = subprocess.run(
            [*GUILDMATE, "doctor", *map(str, [*options, *more])],
            capture_output=True,
            encoding="utf-8",
            cwd=scene.folder,
            env=clean_environment(DISCORD_TOKEN=scene.discord.token if token is None else token),
            check=False,
        )
        return Findings(result)

    return run


def test_a_sound_set_up_passes_with_a_timed_pick_and_reply_and_nothing_is_made(
    scene, doctor, tiny_gguf
):
    scene.discord.privacy_policy_url = "https://example.org/privacy"
    found = doctor(config=f"[defaults]\nchannels = [{scene.general.id}]", model=tiny_gguf)
    assert found("ok", "privacy") and not found("warn", "privacy")
    assert (found.status, found("FAIL")) == (0, [])
    assert found("ok", "permissions") == ["The bot has all that it needs in 1 enabled channel."]
    assert re.search(r"pick .* in [\d,]+ ms\.", found.text)
    assert re.search(r"reply .* in [\d.]+ s\.", found.text)
    assert not scene.data_dir.exists() and not scene.discord.identifies


def test_every_fault_is_named_with_its_remedy_in_one_run(scene, doctor):
    quiet = scene.guild.add_channel("quiet")
    scene.general.deny("add_reactions")
    quiet.deny("send_messages")  # which a channel for reactions alone does not need
    scene.discord.privileged = ()
    scene.data_dir.mkdir()
    (scene.data_dir / "guildmate.db").write_text("not a database, whatever its name says" * 99)
    config = (
        f"[feeds]\nnews = 'http://me:hunter2@127.0.0.1:{free_port()}/rss'\n[guilds.77]\n"
        f"[guilds.{scene.guild.id}]\nchannels = [{scene.general.id}, 88]\n"
        f"react_only_channels = [{quiet.id}]"
    )
    with socket.create_server(("127.0.0.1", 0)) as taken:
        found = doctor(config=config, model="missing.gguf", port=taken.getsockname()[1])
    assert found.status == 1
    lacking, unknown = found("FAIL", "permissions")
    assert "#general the bot lacks Add Reactions. Allow" in lacking and "no channel 88" in unknown
    for topic, remedy in {
        "database": "Restore a backup",
        "panel": "--panel-port",
        "intents": "Switch the intent on",
        "feeds": "Check its address",
        "model": "Give --model the path of a GGUF",
    }.items():
        assert remedy in found("FAIL", topic)[0]
    assert "not in 77" in found("warn", "servers")[0]
    assert "hunter2" not in found.text
    assert "General Information" in found("warn", "privacy")[0]


def test_a_hidden_channel_a_voice_chat_and_a_talk_only_channel_get_their_own_remedies(
    scene, doctor
):
    staff, talk = scene.guild.add_channel("staff"), scene.guild.add_channel("talk")
    voice = scene.guild.add_voice_channel("lounge")
    staff.deny("view_channel")
    voice.deny("connect")
    talk.deny("add_reactions", "send_messages")
    listed = f"channels = [{staff.id}, {voice.id}]\ntalk_only_channels = [{talk.id}]"
    failures = doctor(config=f"[guilds.{scene.guild.id}]\n{listed}")("FAIL", "permissions")
    assert "#talk the bot lacks Send Messages." in failures[0]
    assert "#lounge the bot lacks Connect." in failures[1]
    assert str(staff.id) in failures[2] and "View Channel" in failures[2]


@pytest.mark.parametrize(("token", "words"), [("", "is not set"), ("wrong.token", "refused")])
def test_bad_settings_folder_and_token_do_not_stop_the_other_checks(scene, doctor, token, words):
    scene.data_dir.write_text("a file")
    found = doctor(config="[defaults]\nchatiness = 3", token=token)
    assert found.status == 2
    assert "Did you mean chattiness?" in found("FAIL", "settings")[0]
    assert "--data-dir" in found("FAIL", "data folder")[0]
    assert words in found("FAIL", "token")[0]
    assert found("skip", "permissions") and found("ok", "reply")


def test_a_discord_and_a_model_server_that_cannot_be_reached_are_failures(doctor):
    nowhere = f"http://127.0.0.1:{free_port()}"
    found = doctor("--discord-api", nowhere, "--model-url", nowhere)
    assert "could not be reached" in found("FAIL", "token")[0]
    assert nowhere in found("FAIL", "model")[0]


def test_it_reads_a_running_bots_changes_and_disturbs_nothing(scene, doctor):
    def files():
        return {path.name: path.read_bytes() for path in scene.data_dir.iterdir()}

    art = scene.guild.add_channel("art")
    bot = scene.start()
    scene.slash("guildmate channel", at=art, mode="full")
    art.deny("send_messages")
    found = doctor(port=bot.panel_port)
    (failure,) = found("FAIL")
    assert "#art the bot lacks Send Messages" in failure
    assert "is running" in found("ok", "panel")[0]
    assert len(scene.discord.identifies) == 1
    scene.expect_reaction()
    assert bot.stop() == 0
    before = files()
    assert doctor()("FAIL") == [failure]
    assert files() == before


def test_it_reads_postgresql_and_makes_no_table_there(scene, doctor, postgres):
    database = ("--database-url", postgres.new_database())
    assert "none yet" in doctor(*database)("ok", "database")[0]
    scene.start(*database)
    scene.slash("guildmate channel", mode="full")
    assert doctor(*database)("ok", "permissions")


def test_among_thousands_of_servers_it_checks_some_and_says_so(scene, doctor):
    guilds = [scene.discord.add_guild(f"Room {number}") for number in range(2499)]
    last = guilds[-1]
    last.general.deny("view_channel")
    config = "".join(f"[guilds.{each.id}]\nchannels = [{each.general.id}]\n" for each in guilds)
    found = doctor(config=config)
    assert found("ok", "servers") == ["The bot is in 2,500 servers."]
    assert f"{2499 - SERVERS_BY_DEFAULT:,} more servers" in found("skip", "permissions")[0]
    assert len(scene.discord.requests) < 100 and scene.discord.invalid_requests == 0
    assert "View Channel" in doctor("--guild", last.id, config=config)("FAIL", "permissions")[0]


def test_the_vision_model_is_tried_when_an_admin_has_switched_pictures_on(scene, doctor):
    scene.data_dir.mkdir()
    with opened(sqlite_url(scene.data_dir)) as store:
        ask(store.save, scene.guild.id, GuildState(settings={"pictures": True}).to_stored())
    assert doctor()("ok", "pictures")


def test_the_vision_model_is_tried_where_pictures_are_set_up(doctor):
    (line,) = doctor(config="[defaults]\npictures = true")("ok", "pictures")
    assert line.startswith("SmolVLM")
    config = 'vision_model = "missing.gguf"\nvision_projector = "missing.gguf"'
    (line,) = doctor(config=config)("FAIL", "pictures")
    assert "--vision-model" in line
