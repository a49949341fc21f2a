import pytest

from adapters.llm.process.threads import ThreadGovernor, cpu_quota


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({}, 16),
        ({"cpu.max": "max 100000"}, 16),
        ({"cpu.max": "250000 100000"}, 2),
        ({"cpu.max": "50000 100000"}, 1),
        ({"system/bot/cpu.max": "max 100000", "system/cpu.max": "300000 100000"}, 3),
        ({"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 16),
    ],
)
def test_the_tightest_quota_of_a_container_or_unit_counts(tmp_path, files, cores):
    for name, text in {"membership": "0::/system/bot", **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cpu_quota(tmp_path, tmp_path / "membership") == cores


def test_a_chosen_thread_count_is_kept():
    assert ThreadGovernor(7).threads() == 7
