import json
import os

import pytest

from adapters.config.loading import has_token, load_config
from models.errors import InputError

CLEAN = """panel_port = 4000

[defaults]
chattiness = 3
time_zone = "Europe/Berlin"

[guilds.123456789012345678]
channels = [234567890123456789]
feeds = ["news"]

[feeds]
news = "https://example.org/rss"
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        if name.startswith(("GUILDMATE_", "DISCORD_")):
            monkeypatch.delenv(name)
    return tmp_path


def load(folder, text, **flags):
    (folder / "guildmate.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(**flags)


def test_the_file_is_optional_unless_it_was_named():
    assert load_config().host.panel_port == 3939
    with pytest.raises(InputError, match=r"mine\.toml: No such file"):
        load_config(config="mine.toml")


def test_a_guilds_table_lies_over_the_defaults(folder):
    file = load(folder, CLEAN).file
    own, other = file.resolve(123456789012345678, {}), file.resolve(5, {})
    assert (own.chattiness, own.channels) == (3, (234567890123456789,))
    assert (other.chattiness, other.channels) == (3, ())


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("[defaults]", "[Defaults]").replace("chattiness", "CHATTINESS"),
        CLEAN.replace("time_zone", "time-zone").replace("Europe/Berlin", "europe/berlin"),
        CLEAN.replace("234567890123456789", '"234567890123456789"').replace("= 3", '= "3"'),
    ],
    ids=["BOM", "CRLF", "CR", "letter case", "spelling", "quoted numbers"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(folder, saved):
    assert load(folder, saved) == load(folder, CLEAN)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "[defaults]\nreaction_probability = 1.5",
            r"\[defaults\] reaction_probability: .* 1 \(got 1.5",
        ),
        ("[guilds.5]\nchatiness = 1", r"\[guilds.5\] chatiness: .* Did you mean chattiness"),
        ("[guilds.home]\nchattiness = 1", "server's id"),
        ("[default]\nchattiness = 1", "Did you mean defaults"),
        ("chattiness = 1", r"belongs under \[defaults\]"),
        ("[defaults]\nchattiness = 1\nChattiness = 2", "twice"),
        ("[defaults]\n\nchattiness 1", "line 3"),
        ("defaults = 1", "must be a table"),
        ("a = " + "[" * 5000, "not valid TOML"),
        ("[defaults]".encode("utf-16"), "UTF-8"),
        ("discord_token = 'abc'", "secrets belong"),
        ("panel_port = 70000", "panel_port"),
        ("[feeds]\nnews = 'file:///etc/passwd'", r"\[feeds\] news: must start with https"),
        ("[defaults]\nfeeds = ['news']", "no feed 'news'"),
        ("[defaults]\npersona = { card = 'gone.png' }", r"persona: gone\.png"),
    ],
)
def test_a_bad_file_is_refused_with_the_place_and_the_cause(folder, text, words):
    with pytest.raises(InputError, match=words) as refusal:
        load(folder, text)
    assert "\n" not in str(refusal.value)


EXTREME = {
    "digits": ("[defaults]\nchattiness = " + "9" * 5000, "line 2 has a number"),
    "hex digits": ("panel_port = 0x" + "f" * 5000, "line 1 has a number"),
    "spaced digits": ("panel_port = " + "9_" * 5000 + "9", "line 1 has a number"),
    "quoted digits": (f"[defaults]\nchannels = '{'9' * 5000}'", "channels"),
    "shard digits": (f"shard_ids = '{'9' * 5000}'", "shard_ids"),
    "id digits": (f"[guilds.'{'9' * 5000}']", "a key is one line"),
    "dots": ("a." * 40_000 + "a = 1", "line 1 has a key"),
    "quoted dots": ('x = """\n"""\n[' + "'#' . \"a\"." * 20_000 + "a]", "line 3 has a key"),
    "inline dots": ("a = {" + "a." * 40_000 + "a = 1}", "line 1 has a key"),
    "many tables": ("".join(f"[t{n}.a.b.c]\n" for n in range(60_000)), "tables and lists"),
    "deep": ("[defaults]\nshadow = " + "{a.b.c.d = " * 100 + "1" + "}" * 100, "nested"),
    "open string": ('a = "' + '\\"' * 200_000, "not valid TOML"),
    "line break in a key": ('"a\\nb" = 1', "a key is one line"),
    "nobody's home": ("data_dir = '~no-such-user/x'", "home folder"),
    "NUL in a path": ('[defaults]\npersona = { card = "a\\u0000" }', "a path is one line"),
    "too large": ("#" * 10_000_001, "10 MB"),
}


@pytest.mark.parametrize(("text", "words"), EXTREME.values(), ids=EXTREME)
def test_an_extreme_file_is_refused_in_one_short_line(folder, text, words):
    with pytest.raises(InputError, match=words) as refusal:
        load(folder, text)
    assert "\n" not in str(refusal.value) and len(str(refusal.value)) < 300


@pytest.mark.parametrize("quote", ['"', "'", '"""', "'''"])
def test_dots_and_digits_in_text_and_comments_are_only_text(folder, quote):
    text = "Well" + "." * 50 + "9" * 600 + f" {quote[1:]}x" + ". So" * 50
    file = load(folder, f"[defaults] # it's {'.' * 50}\npersona = {quote}{text}{quote}").file
    assert file.resolve(1, {}).persona.description == text


def test_a_persona_can_be_a_card_beside_the_file(folder):
    (folder / "crumb.json").write_text(json.dumps({"name": "Crumb", "description": "A baker."}))
    file = load(folder, "[defaults]\npersona = { card = 'crumb.json' }").file
    assert file.resolve(1, {}).persona.name == "Crumb"


def test_a_flag_wins_over_the_environment_that_over_dotenv_and_that_over_the_file(
    folder, monkeypatch
):
    assert load(folder, CLEAN).host.panel_port == 4000
    (folder / ".env").write_text("GUILDMATE_PANEL_PORT=4001\nSOMETHING_ELSE=1")
    assert load_config().host.panel_port == 4001
    monkeypatch.setenv("GUILDMATE_PANEL_PORT", "4002")
    assert load_config().host.panel_port == 4002
    assert load_config(panel_port="4003").host.panel_port == 4003


@pytest.mark.parametrize(
    "line", ["\ufeffDISCORD_TOKEN=abc\r\n", "export discord_token = 'Bot abc' \n"]
)
def test_the_token_is_read_from_dotenv_as_people_write_it(folder, line):
    assert not has_token()
    (folder / ".env").write_bytes(line.encode())
    assert has_token()
    assert load_config().host.discord_token.get_secret_value() == "abc"


def test_a_misspelt_variable_is_named(monkeypatch):
    monkeypatch.setenv("GUILDMATE_MODLE", "tiny")
    with pytest.raises(InputError, match="Did you mean GUILDMATE_MODEL"):
        load_config()


def test_shards_are_lists_or_ranges_below_the_count():
    assert load_config(shard_count="8", shard_ids="0-2, 5").host.shard_ids == (0, 1, 2, 5)
    for flags in ({"shard_ids": "1"}, {"shard_count": "2", "shard_ids": "2"}, {"shard_ids": "x"}):
        with pytest.raises(InputError, match="shard"):
            load_config(**flags)


def test_a_mistyped_url_is_not_repeated_since_it_may_hold_a_password():
    with pytest.raises(InputError) as refusal:
        load_config(model_url="http://me:pw1@h")
    assert "pw1" not in str(refusal.value)
