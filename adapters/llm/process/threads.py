"""How many threads to give llama.cpp.

Its threads wait for each other, so one more thread than there are free cores is several times
slower than one fewer. The count therefore follows what other processes leave unused.
"""

import contextlib
import math
import time
from pathlib import Path

import psutil

_MOST_THREADS = 16  # past this, memory is the limit
_SAMPLE_SECONDS = 0.3
_CGROUPS = Path("/sys/fs/cgroup")


class ThreadGovernor:
    def __init__(self, fixed: int | None) -> None:
        self._fixed = fixed
        process = psutil.Process()
        everything = range(psutil.cpu_count() or 1)
        self._cpus = process.cpu_affinity() if hasattr(process, "cpu_affinity") else everything
        physical = psutil.cpu_count(logical=False) or len(everything)
        # Small virtual machines show two threads of one core, and both are worth using.
        self._most = min(len(self._cpus), max(physical, 2), cpu_quota(), _MOST_THREADS)
        self._threads = self._most
        self._sampled_at, self._others = time.monotonic(), self._others_seconds()

    def threads(self) -> int:
        now = time.monotonic()
        if now - self._sampled_at >= _SAMPLE_SECONDS:
            others = self._others_seconds()
            busy_cores = (others - self._others) / (now - self._sampled_at)
            self._threads = max(1, min(self._most, len(self._cpus) - math.floor(busy_cores + 0.6)))
            self._sampled_at, self._others = now, others
        return self._fixed or self._threads

    def _others_seconds(self) -> float:
        times = psutil.cpu_times(percpu=True)
        ours = [times[cpu] for cpu in self._cpus if cpu < len(times)]
        used: float = sum(each.user + each.system + getattr(each, "nice", 0) for each in ours)
        return used - time.process_time()


def cpu_quota(root: Path = _CGROUPS, membership: Path = Path("/proc/self/cgroup")) -> int:
    """The whole cores that a container or a systemd unit allows."""
    group = Path()
    with contextlib.suppress(OSError):
        group = Path(membership.read_text().rpartition("0::/")[2].strip())
    limits = [[root / folder / "cpu.max"] for folder in (group, *group.parents)]
    limits.append([root / "cpu/cpu.cfs_quota_us", root / "cpu/cpu.cfs_period_us"])
    cores = _MOST_THREADS
    for files in limits:
        with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
            if quota > 0:
                cores = min(cores, max(1, quota // period))
    return cores
