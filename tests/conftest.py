import os

import pytest
from hypothesis import HealthCheck, settings

from tests.scene import Scene

pytest_plugins = ["tests.gguf_fixtures", "tests.postgres_fixtures"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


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
