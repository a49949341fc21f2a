"""Failures and delays that a test arranges for the next requests on a route."""

import contextlib
from concurrent.futures import Future, InvalidStateError
from dataclasses import dataclass

from tests.standin.errors import ApiError, RateLimitError
from tests.standin.records import TIMEOUT
from tests.standin.world import locked


class Hold:
    """Keeps requests waiting, before they take effect, until it is released."""

    def __init__(self, world, route):
        self.world, self.route = world, route
        self.arrived = 0
        self.released = Future()
        self.released.set_running_or_notify_cancel()  # a client that hangs up cannot cancel it

    def wait(self, timeout=TIMEOUT):
        self.world.wait_until(lambda: self.arrived, f"a {self.route} request to hold", timeout)

    def release(self):
        with contextlib.suppress(InvalidStateError):
            self.released.set_result(None)


@dataclass
class Fault:
    route: str
    channel: object
    times: int | None
    error: ApiError | None = None
    carried_out: bool = False
    hold: Hold | None = None

    def applies_to(self, route, channel_id):
        spent = self.times == 0 or (self.hold and self.hold.released.done())
        here = self.channel is None or self.channel.id == channel_id
        return self.route == route and here and not spent


class Faults:
    def __init__(self, world, routes):
        self.world = world
        self._routes = routes
        self._faults = []

    def fail(self, route, status, code=0, *, times=1, channel=None, carried_out=False):
        self._add(Fault(route, channel, times, ApiError(code, status=status), carried_out))

    def rate_limit(
        self, route, retry_after, *, is_global=False, shared=False, times=1, channel=None
    ):
        scope = "global" if is_global else "shared" if shared else "user"
        self._add(Fault(route, channel, times, RateLimitError(retry_after, scope)))

    def hold(self, route, *, channel=None):
        hold = Hold(self.world, route)
        self._add(Fault(route, channel, None, hold=hold))
        return hold

    @locked
    def clear(self):
        for fault in self._faults:
            if fault.hold:
                fault.hold.release()
        self._faults.clear()

    @locked
    def take(self, route, channel_id):
        fault = next((each for each in self._faults if each.applies_to(route, channel_id)), None)
        if fault and fault.times:
            fault.times -= 1
        if fault and fault.hold:
            fault.hold.arrived += 1
            self.world.changed.notify_all()
        return fault

    @locked
    def _add(self, fault):
        assert fault.route in self._routes, f"{fault.route!r} is not one of {sorted(self._routes)}"
        self._faults.append(fault)
