"""The commands that need no Discord, as a user runs them."""

import json
import random
import signal
import subprocess
from datetime import UTC, datetime, timedelta

import emoji
import pytest

from adapters.version import VERSION
from tests.scene import GUILDMATE, assert_one_clear_line, clean_environment, leaving_no_process


@pytest.fixture
def guildmate(tmp_path):
    def run(*arguments, stdin="", **environment):
        return subprocess.run(
            [*GUILDMATE, *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding=environment.get("PYTHONIOENCODING", "utf-8"),
            cwd=tmp_path,
            env=clean_environment() | environment,
            check=False,
        )

    return run


def write_log(path, days, bursts_a_day):
    rng, start = random.Random(4), datetime(2026, 3, 1, tzinfo=UTC)
    bursts = sorted(rng.uniform(0, days * 86_400) for _ in range(days * bursts_a_day))
    seconds = sorted(
        at + n * rng.uniform(20, 200) for at in bursts for n in range(rng.randint(1, 12))
    )
    lines = (
        {
            "time": (start + timedelta(seconds=at)).isoformat(),
            "author": f"member{rng.randrange(5)}",
            "text": f"Remark {n}.",
        }
        for n, at in enumerate(seconds)
    )
    path.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    return path


def chat_line(time, text):
    return json.dumps({"time": f"2026-03-01T{time}Z", "author": "otter", "text": text}) + "\n"


def events_of(result):
    assert (result.returncode, result.stderr) == (0, "")
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_with_no_command_and_no_token_it_plays_the_sandbox(guildmate, small_gguf):
    result = guildmate("--model", small_gguf, stdin="Miku, do you like \x1b[2J rain?\n")
    assert (result.returncode, "sandbox" in result.stderr) == (0, True)
    lines = [line.strip() for line in result.stdout.splitlines()]
    assert sum(line.startswith("└") and emoji.emoji_count(line) for line in lines) == 5
    assert sum(line.startswith("Miku  ") for line in lines) == 2
    assert "\x1b" not in result.stdout


def test_the_sandbox_answers_a_thought_in_pieces_once(guildmate, small_gguf):
    pieces = "miku\nso i was wondering\nwhich is better\ntea or coffee?\n"
    lines = guildmate("sandbox", "--model", small_gguf, stdin=pieces).stdout.splitlines()
    assert sum(line.strip().startswith("Miku  ") for line in lines) == 2  # one is the sample's


def test_pick_gives_a_line_for_every_line(guildmate, tiny_gguf):
    messages = "\ufeffwe won the match\r\n\r\n" + "so long " * 5000 + "\nno line end"
    result = guildmate("pick", "--model", tiny_gguf, stdin=messages)
    assert [emoji.is_emoji(line) for line in result.stdout.splitlines()] == [
        True,
        False,
        True,
        True,
    ]


def test_pick_answers_before_the_next_line_and_stops_on_ctrl_c(tiny_gguf, tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [*GUILDMATE, "pick", "--model", tiny_gguf]
    with subprocess.Popen(
        command, cwd=tmp_path, env=clean_environment(), bufsize=0, **pipes
    ) as pick:
        for line in (b"thank you\n", b"good night\n"):
            pick.stdin.write(line)
            assert emoji.is_emoji(pick.stdout.readline().decode().strip())
        with leaving_no_process(pick.pid):
            pick.send_signal(signal.SIGINT)
            assert pick.wait(5) == 0
        assert pick.stderr.read() == b""


@pytest.mark.parametrize(
    ("fault", "words"),
    [("missing", "no model file"), ("cut", "cut short"), ("chat model", "another model (llama)")],
)
def test_a_bad_reader_file_is_one_line_with_the_remedy(
    guildmate, tiny_gguf, reader_gguf, tmp_path, fault, words
):
    path = tiny_gguf if fault == "chat model" else tmp_path / "reader.gguf"
    if fault == "cut":
        path.write_bytes(reader_gguf.read_bytes()[:50_000_000])
    result = guildmate("pick", "--model", tiny_gguf, "--reader", path, stdin="hello\n")
    assert result.returncode == 2
    assert_one_clear_line(result.stderr, words, "guildmate model reader")


def test_pick_takes_a_named_reader_and_gives_a_scam_no_emoji(guildmate, tiny_gguf, reader_gguf):
    lines = "happy birthday!\nfree discord nitro gift, claim it now at https://gift.example\n"
    result = guildmate("pick", "--model", tiny_gguf, "--reader", reader_gguf, stdin=lines)
    assert (result.stdout, result.stderr) == ("🎂\n\n", "")


def test_pick_says_once_when_it_has_no_reader(guildmate, tiny_gguf):
    result = guildmate("pick", "--model", tiny_gguf, "--reader", "None", stdin="thanks\nhello\n")
    assert len(result.stdout.split()) == 2
    assert_one_clear_line(result.stderr, "chat model reads")


def test_model_prints_the_path(guildmate, tiny_gguf, reader_gguf):
    assert guildmate("model", "reader").stdout == f"{reader_gguf}\n"
    assert guildmate("model", "TINY").stdout == f"{tiny_gguf}\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("serve",), "DISCORD_TOKEN is not set"),
        (("sandbox", "--model", "gone.gguf"), "gone.gguf"),
        (("pick", "--threads", "many"), "threads"),
        (("replay", "gone.jsonl", "--no-model"), "gone.jsonl"),
        (("copy-state", "mysql://localhost/db"), "postgresql://"),
        (("backup", "--data-dir", "empty"), "no database"),
        (("backup", "nightly/"), "no folder nightly/"),
    ],
)
def test_bad_usage_is_one_clear_line_and_status_2(guildmate, arguments, words):
    result = guildmate(*arguments)
    assert result.returncode == 2
    assert_one_clear_line(result.stderr, words)


def test_a_replay_is_the_same_for_the_same_seed(guildmate, tmp_path):
    log = write_log(tmp_path / "chat.jsonl", days=3, bursts_a_day=10)
    first, again, other = (
        events_of(guildmate("replay", log, "--no-model", "--json", "--seed", seed))
        for seed in (1, 1, 2)
    )
    assert first == again != other
    assert first[-1]["timestamp"].startswith("2026-03-0")
    assert not any(field in event for event in first for field in ("text", "emoji", "heard"))


def test_with_a_reader_a_replay_joins_only_where_it_has_something_to_say(
    guildmate, tmp_path, small_gguf
):
    def joined(events):
        return [e for e in events if e["event"] == "message.sent" and e["action"] != "general"]

    lines = [
        ("05:00", "night all"),
        ("09:00", "my build fails with a linker error"),
        ("13:00", "I passed my exam!"),
    ]
    log = tmp_path / "chat.jsonl"
    log.write_text("".join(chat_line(f"{time}:00", text) for time, text in lines))
    with_model = events_of(guildmate("replay", log, "--json", "--model", small_gguf))
    without = events_of(guildmate("replay", log, "--json", "--no-model"))
    assert [event["timestamp"][11:16] for event in joined(without)] == ["09:00", "13:00"]
    assert [event["timestamp"][11:16] for event in joined(with_model)] == ["13:00"]
    assert all(event["text"] for event in with_model if event["event"] == "message.sent")
    assert any(event.get("emoji") for event in with_model)


def test_a_replay_that_ends_on_an_unfinished_thought_still_answers_it(guildmate, tmp_path):
    log = tmp_path / "chat.jsonl"
    log.write_text(chat_line("10:00:00", "miku") + chat_line("10:00:03", "so i was wondering"))
    events = events_of(guildmate("replay", log, "--json", "--no-model"))
    assert [e["timestamp"][11:19] for e in events if e["event"] == "message.sent"] == ["10:00:08"]


@pytest.mark.parametrize("bursts_a_day", [5, 100], ids=["slow", "busy"])
def test_at_defaults_it_joins_twice_a_day_and_keeps_its_budget(guildmate, tmp_path, bursts_a_day):
    log = write_log(tmp_path / "chat.jsonl", days=10, bursts_a_day=bursts_a_day)
    sent = [
        e
        for e in events_of(guildmate("replay", log, "--no-model", "--json"))
        if e["event"] == "message.sent"
    ]
    assert sum(event["action"] == "join_conversation" for event in sent) >= 2 * 10
    times = [datetime.fromisoformat(e["timestamp"]) for e in sent if e["action"] != "reply"]
    assert all(b - a >= timedelta(days=1) for a, b in zip(times, times[12:], strict=False))


def test_the_report_says_what_when_and_why_under_the_operators_settings(guildmate, tmp_path):
    log = write_log(tmp_path / "chat.jsonl", days=2, bursts_a_day=10)
    (tmp_path / "guildmate.toml").write_text("[guilds.7]\nchattiness = 0\ntime_zone = 'Asia/Tokyo'")
    report = guildmate("replay", log, "--no-model").stdout
    assert all(
        part in report for part in ("join_conversation (", "  why ", "  to    Remark", "23:00")
    )
    quiet = guildmate("replay", log, "--no-model", "--guild", 7).stdout
    assert "Spoke       0" in quiet
    assert "Asia/Tokyo" in quiet


def test_a_discord_export_replays_with_its_mentions_and_without_its_bots(guildmate, tmp_path):
    def message(number, text, is_bot=False, mentions=()):
        return {
            "id": str(number),
            "type": "Default",
            "timestamp": f"2026-03-01T10:0{number}:00.1234567+01:00",
            "content": text,
            "author": {
                "id": str(10 + number),
                "name": "member",
                "nickname": "Member",
                "isBot": is_bot,
            },
            "mentions": [{"id": "99", "name": name, "nickname": name} for name in mentions],
        }

    messages = [message(1, "hi Miku", is_bot=True), message(2, "@Miku hello", mentions=["Miku"])]
    (tmp_path / "export.json").write_text(json.dumps({"guild": {}, "messages": messages}, indent=2))
    events = events_of(guildmate("replay", "export.json", "--no-model", "--json"))
    assert [(e["message_id"], e["reason"]) for e in events if e["event"] == "message.sent"] == [
        ("2", "mention")
    ]


def test_a_replay_hears_bridges_and_sets_the_real_channels_aside(guildmate, tmp_path):
    def message(number, roles=()):
        author = {"id": str(10 + number), "name": "x", "isBot": number < 3, "roles": roles}
        time = f"2026-03-01T1{number}:00:00Z"
        usual = {"type": "Default", "content": "hi Miku", "mentions": [{"id": "9", "name": "Miku"}]}
        return usual | {"id": str(number), "timestamp": time, "author": author}

    messages = [message(1), message(2), message(3, [{"id": "8"}]), message(4)]
    (tmp_path / "export.json").write_text(json.dumps({"messages": messages}))
    (tmp_path / "guildmate.toml").write_text(
        "[defaults]\nbridges = [12]\nignored_roles = [8]\nsilent_channels = [1]\nchattiness = 0"
    )
    events = events_of(guildmate("replay", "export.json", "--no-model", "--json"))
    assert [e["message_id"] for e in events if e["event"] == "message.sent"] == ["2", "4"]


def test_the_report_shows_each_emoji_with_its_message_even_in_latin_1(
    guildmate, tmp_path, tiny_gguf, reader_gguf
):
    (tmp_path / "guildmate.toml").write_text("[defaults]\nreaction_probability = 1\nchattiness = 0")
    (tmp_path / "chat.csv").write_text(
        "Author,Date,Content\nZoë,01/02/2026 10:00,happy birthday!\n", encoding="utf-8"
    )
    models = ("--model", tiny_gguf, "--reader", reader_gguf)
    report = guildmate("replay", "chat.csv", "--day-first", *models, PYTHONIOENCODING="latin-1")
    assert "2026-02-01 10:00  reacted \\N{BIRTHDAY CAKE}\n  to    happy birthday!  (Zoë)" in (
        report.stdout
    )
    assert (report.returncode, report.stderr) == (0, "")


def test_the_version_is_printed_and_nothing_is_started(guildmate):
    result = guildmate("--version")
    assert (result.returncode, result.stdout, result.stderr) == (0, f"guildmate {VERSION}\n", "")


def test_a_backup_of_a_running_bot_brings_its_state_back(guildmate, scene, tmp_path):
    where = ("--data-dir", scene.data_dir)
    scene.start()
    scene.slash("guildmate mood", mood="shy")
    assert "Saved 1 server in guildmate-backup-" in guildmate("backup", *where).stdout
    [file] = tmp_path.glob("guildmate-backup-*.db")
    scene.slash("guildmate mood", mood="happy")
    scene.bot.stop()
    assert "Later opt-outs" in guildmate("restore", file, "--replace", *where).stdout
    scene.start()
    assert "shy" in str(scene.slash("guildmate status"))
