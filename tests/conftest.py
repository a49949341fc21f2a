import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.scene import Scene

pytest_plugins = ["tests.gguf_fixtures", "tests.postgres_fixtures"]

SLOW = [
    Path(__file__).parent / path
    for path in (
        "faults",
        "adapters/doctor",
        "adapters/llm/test_any_gguf.py",
        "test_privacy_end_to_end.py",
        "adapters/llm/test_server_model.py",
        "adapters/llm/test_lore_quality.py",
        "adapters/cli/test_sample_chat.py",
        "adapters/discord/test_pictures.py",
        "adapters/discord/test_direct_messages.py",
    )
]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before -m selects by the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if any(map(item.path.is_relative_to, SLOW)) or "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every program that the tests need, so a skip there hides a gap."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr[2]}"
    return report


@pytest.fixture
def scene(tmp_path):
    with Scene(tmp_path) as scene:
        yield scene
