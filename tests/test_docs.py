"""Keeps the manual in step with the code."""

import ast
import re
from pathlib import Path

import pytest

from adapters.config.host_settings import HostSettings
from adapters.config.loading import load_config
from models.guild.moods import MOODS
from models.settings.guild_settings import GuildSettings

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCE = [
    path for folder in ("actors", "adapters", "models") for path in (ROOT / folder).rglob("*.py")
]
LOG_METHODS = {"info", "warning", "error", "critical", "exception", "log"}
OUTCOME_LOG = ROOT / "adapters/logs/outcome_log.py"


def first_column(page, heading):
    section = (
        (ROOT / "docs" / page).read_text("utf-8").split(f"## {heading}\n")[1].split("\n## ")[0]
    )
    cells = re.findall(r"^\| (.+?) \|", section, re.MULTILINE)
    return {name for cell in cells for name in re.findall(r"`([\w.]+)`", cell)}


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
    outcomes |= {f"{role}.{news}" for role in ("model", "reader") for news in ("started", "died")}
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
    assert reasons <= first_column("log-events.md", "Reasons")


def test_every_setting_and_mood_is_documented():
    assert first_column("settings.md", "Server settings") == set(GuildSettings.model_fields)
    host = {name.lower() for name in first_column("settings.md", "Host settings")}
    assert host == set(HostSettings.model_fields)
    assert first_column("deciding.md", "Moods") == set(MOODS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_settings_examples_load(page, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        Path("example.toml").write_text(example, "utf-8")
        assert load_config(config="example.toml").path
