"""Keeps the manual in step with the code."""

import ast
import re
from pathlib import Path
from typing import get_args

import pytest

from actors.inference.actor import Role
from adapters.cli import options
from adapters.config.host_settings import HostSettings
from adapters.config.loading import load_config
from adapters.discord.failures import _BY_CODE
from adapters.panel.decision_words import RULES
from adapters.storage.tables import TABLES
from adapters.version import VERSION
from models.guild.moods import MOODS
from models.settings.guild_settings import GuildSettings
from tests.claims import page as page_text

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCE = [
    path for folder in ("actors", "adapters", "models") for path in (ROOT / folder).rglob("*.py")
]
LOG_METHODS = {"info", "warning", "error", "critical", "exception", "log"}
OUTCOME_LOG = ROOT / "adapters/logs/outcome_log.py"


def first_column(page, heading):
    section = page_text(page).split(f"\n## {heading}\n")[1].split("\n## ")[0]
    cells = re.findall(r"^\| (.+?) \|", section, re.MULTILINE)
    return {name for cell in cells for name in re.findall(r"`([\w.]+)`", cell)}


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def calls(names):
    for path in SOURCE:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in names:
                yield node


def log_calls(names):
    return [call for call in calls(names) if re.search("log", ast.unparse(call.func))]


def literals(nodes):
    return {each.value for each in nodes if isinstance(each, ast.Constant)}


def test_every_log_event_is_documented_and_none_besides():
    outcomes = {
        f"{kind}.{end}" for kind in ("reaction", "message") for end in ("skipped", "failed")
    }
    outcomes |= literals(call.args[1] for call in calls({"LogEvent"}))
    outcomes |= {f"{role}.{news}" for role in get_args(Role) for news in ("started", "died")}
    outcomes |= {"lore_model.stopped", "vision.stopped"}  # these run only while they are wanted
    logged = literals(argument for call in log_calls(LOG_METHODS) for argument in call.args)
    assert first_column("log-events.md", "Events") == logged | outcomes


def test_every_log_field_is_documented():
    keywords = {each.arg for call in log_calls(LOG_METHODS | {"bind"}) for each in call.keywords}
    assigned = set(re.findall(r'"(\w+)": ', OUTCOME_LOG.read_text("utf-8")))
    fields = keywords - {None, "exc_info", "is_outcome"} | assigned
    always = {"timestamp", "level", "event", "exception"}
    assert first_column("log-events.md", "Fields") == fields | always


def test_every_reason_for_doing_nothing_is_documented():
    reasons = literals(call.args[0] for call in calls({"Failure", "Refusal"}))
    reasons |= {code for code in RULES if "." not in code}  # the others are events
    reasons |= {reason for reason, _ in _BY_CODE.values()}
    assert reasons <= first_column("log-events.md", "Reasons")


def test_every_setting_and_mood_is_documented():
    assert first_column("settings.md", "Server settings") == set(GuildSettings.model_fields)
    assert first_column("deciding.md", "Moods") == set(MOODS)


def test_every_host_setting_is_documented_and_those_with_a_flag_are_marked():
    host = {name.lower() for name in first_column("host-settings.md", "Host settings")}
    assert host == set(HostSettings.model_fields)
    marked = re.findall(r"^\| ([^|]+) ⚑ \|", page_text("host-settings.md"), re.MULTILINE)
    assert set(re.findall(r"\w+", " ".join(marked))) == set(options.ALL)


def test_the_statements_that_delete_a_server_cover_every_table():
    named = re.findall(r"^DELETE FROM (\w+)", page_text("backup.md"), re.MULTILINE)
    assert set(named) == {table.name for table in TABLES}


def test_the_changelog_opens_with_this_version():
    changelog = (ROOT / "CHANGELOG.md").read_text("utf-8")
    assert re.findall(r"^## (\d.*)", changelog, re.MULTILINE)[0] == VERSION


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_settings_examples_load(page, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        Path("example.toml").write_text(example, "utf-8")
        assert load_config(config="example.toml").path
