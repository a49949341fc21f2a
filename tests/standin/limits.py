"""Rate limits: global, per route and channel, and on invalid requests."""

import time
from collections import deque

from tests.standin.errors import ApiError, RateLimitError

GLOBAL = (50, 1.0)  # requests, seconds
PER_ROUTE = {"react": (1, 0.25), "send": (5, 5.0), "typing": (5, 5.0)}
OTHER_ROUTES = (50, 1.0)
INVALID_STATUSES = (401, 403, 429)
BAN_AFTER, BAN_WINDOW_SECONDS = 10_000, 600


class Bucket:
    def __init__(self, limit, seconds):
        self.limit, self.seconds = limit, seconds
        self.used, self.ends = 0, 0.0

    @property
    def reset_after(self):
        return round(max(0.0, self.ends - time.monotonic()) + 0.001, 3)

    def take(self):
        if (now := time.monotonic()) >= self.ends:
            self.used, self.ends = 0, now + self.seconds
        self.used += 1
        return self.used <= self.limit


class Limits:
    def __init__(self, enforced):
        self.invalid_requests = 0
        self.per_route = dict(PER_ROUTE)
        self._enforced = enforced
        self._global = Bucket(*GLOBAL)
        self._buckets = {}
        self._invalid_times = deque(maxlen=BAN_AFTER)

    def admit(self, route, major_id, headers):
        """Adds the bucket's headers to `headers`, and raises if the request is over a limit."""
        times = self._invalid_times
        if len(times) == BAN_AFTER and time.monotonic() - times[0] < BAN_WINDOW_SECONDS:
            raise ApiError(0, "this address is banned for a while", status=429)
        if self._enforced and not self._global.take():
            raise RateLimitError(self._global.reset_after, "global")
        size = self.per_route.get(route, OTHER_ROUTES) if self._enforced else (1_000_000, 1.0)
        bucket = self._buckets.setdefault((route, major_id), Bucket(*size))
        admitted = bucket.take()
        headers.update(
            {
                "X-RateLimit-Bucket": route,
                "X-RateLimit-Limit": str(bucket.limit),
                "X-RateLimit-Remaining": str(max(0, bucket.limit - bucket.used)),
                "X-RateLimit-Reset": str(time.time() + bucket.reset_after),
                "X-RateLimit-Reset-After": str(bucket.reset_after),
            }
        )
        if not admitted:
            raise RateLimitError(bucket.reset_after, "user")

    def count(self, status, headers):
        if status in INVALID_STATUSES and headers.get("X-RateLimit-Scope") != "shared":
            self.invalid_requests += 1
            self._invalid_times.append(time.monotonic())
