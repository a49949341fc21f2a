"""What every REST request passes through: the token, limits, arranged faults and the record."""

import asyncio
import functools
from dataclasses import dataclass

import orjson
from aiohttp import web

from tests.standin.errors import ApiError
from tests.standin.faults import Faults
from tests.standin.limits import Limits
from tests.standin.records import Request

# These carry their own token in the path, and are exempt from the global limit.
WITHOUT_BOT_TOKEN = ("/interactions/", "/webhooks/", "/attachments/")


@dataclass(frozen=True)
class Call:
    path: dict
    query: dict
    body: object


class Rest:
    def __init__(self, world, routes, rate_limits):
        """`routes` maps a name to ("METHOD /path", handler)."""
        self.world = world
        self.faults = Faults(world, routes)
        self.limits = Limits(rate_limits)
        self._routes = routes

    def add_to(self, router):
        for name, (pattern, handler) in self._routes.items():
            method, path = pattern.split()
            needs_token = not path.startswith(WITHOUT_BOT_TOKEN)
            serve = functools.partial(self._serve, name, handler, needs_token)
            router.add_route(method, f"/api/v10{path}", serve)
        router.add_route("*", "/{path:.*}", functools.partial(self._serve, "unknown", _404, False))

    async def _serve(self, route, handler, needs_token, request):
        is_json = request.content_type == "application/json" and request.can_read_body
        body = orjson.loads(await request.read()) if is_json else None
        if request.content_type == "multipart/form-data":
            form = await request.post()
            uploads = (each for each in form.values() if isinstance(each, web.FileField))
            files = {each.filename: each.file.read() for each in uploads}
            body = orjson.loads(form["payload_json"]) | {"files": files}
        call = Call(request.match_info, request.query, body)
        channel_id = int(call.path["channel"]) if "channel" in call.path else None
        headers, code = {}, None
        try:
            if needs_token:
                if request.headers.get("Authorization") != f"Bot {self.world.token}":
                    raise ApiError(0, "Unauthorized", status=401)
                self.limits.admit(route, channel_id or call.path.get("guild"), headers)
            result = await self._carry_out(route, channel_id, handler, call)
            status = 204 if result is None else 200
        except ApiError as error:
            status, result, code = error.status, error.body, error.body.get("code")
            headers |= error.headers
        self.limits.count(status, headers)
        entry = Request(route, request.method, request.path, channel_id, status, code, body)
        self.world.requests.add(entry)
        if result is None or isinstance(result, bytes):
            return web.Response(status=status, headers=headers, body=result)
        # discord.py reads JSON only under exactly this type, without a charset.
        headers["Content-Type"] = "application/json"
        return web.Response(status=status, headers=headers, body=orjson.dumps(result))

    async def _carry_out(self, route, channel_id, handler, call):
        while (fault := self.faults.take(route, channel_id)) and fault.hold:
            await asyncio.wrap_future(fault.hold.released)
        if fault and not fault.carried_out:
            raise fault.error
        with self.world.changed:
            result = handler(call)
        if fault:
            raise fault.error
        return result


def _404(call):
    raise ApiError(0, "Not Found", status=404)
