"""How long to wait before starting something that keeps failing."""

from dataclasses import dataclass


@dataclass(slots=True)
class BackOff:
    first: float
    longest: float
    forgiven_after: float  # this long without a failure starts the count afresh
    failures: int = 0
    _last_try: float = 0

    def after_failure(self, now: float) -> float:
        if now - self._last_try > self.forgiven_after:
            self.failures = 0
        delay = min(self.first * 2.0 ** min(self.failures, 30), self.longest)
        self.failures += 1
        self._last_try = now + delay
        return delay
