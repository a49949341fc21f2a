"""JSON in and out, and the one shape that every error has."""

import asyncio
import codecs
from http import HTTPStatus
from typing import Any, TypeVar

import orjson
import structlog
from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from actors.requests import Answer
from models.errors import InputError
from models.settings.field_types import setting_key
from models.settings.guild_settings import explain

MAX_BODY_BYTES = 64 * 1024
BODY_SECONDS = 30

# Any other refusal is a 409: the request was sound, but the guild's state stood in its way.
_STATUS_OF_REFUSAL = {
    "invalid": HTTPStatus.BAD_REQUEST,
    "unknown_guild": HTTPStatus.NOT_FOUND,
    "unknown_lore": HTTPStatus.NOT_FOUND,
    "crashed": HTTPStatus.INTERNAL_SERVER_ERROR,
    "model_down": HTTPStatus.SERVICE_UNAVAILABLE,
    "not_stored": HTTPStatus.SERVICE_UNAVAILABLE,
    "parked": HTTPStatus.SERVICE_UNAVAILABLE,
    "timeout": HTTPStatus.GATEWAY_TIMEOUT,
}


class ApiError(Exception):
    def __init__(self, status: int, reason: str, message: str) -> None:
        super().__init__(message)
        self.status, self.reason = status, reason

    @classmethod
    def refused(cls, answer: Answer) -> "ApiError":
        reason = answer.refusal or ""
        return cls(_STATUS_OF_REFUSAL.get(reason, HTTPStatus.CONFLICT), reason, answer.text)

    def response(self) -> web.Response:
        message = str(self).encode(errors="replace").decode()  # it may quote a broken URL
        return reply({"status": "error", "reason": self.reason, "message": message}, self.status)


class Fields(BaseModel):
    """A misspelt `guild_id` must not pass for "all servers", so unknown fields are refused."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True
    )


# "Talk only" and "talk_only" mean talk-only.
AsChoice = BeforeValidator(
    lambda value: setting_key(value).replace("_", "-") if isinstance(value, str) else value
)
Parsed = TypeVar("Parsed", bound=Fields)


def reply(data: object, status: int = HTTPStatus.OK) -> web.Response:
    return web.Response(body=orjson.dumps(data), status=status, content_type="application/json")


def done(message: str, status: int = HTTPStatus.OK, **more: object) -> web.Response:
    return reply({"status": "ok", "message": message, **more}, status)


async def read_bytes(request: web.Request, limit: int) -> bytes:
    too_large = ApiError(
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "too_large", f"body: larger than {limit >> 10:,} KiB."
    )
    if (request.content_length or 0) > limit:
        raise too_large
    try:
        async with asyncio.timeout(BODY_SECONDS):
            return await request.clone(client_max_size=limit).read()
    except TimeoutError:
        message = f"body: it did not arrive within {BODY_SECONDS} s. Send it again."
        raise ApiError(HTTPStatus.REQUEST_TIMEOUT, "timeout", message) from None
    except web.HTTPRequestEntityTooLarge:
        raise too_large from None
    except (web.RequestPayloadError, ConnectionError):
        raise InputError("body: it is damaged or cut short. Send it again.") from None


async def read_object(request: web.Request, limit: int = MAX_BODY_BYTES) -> dict[str, Any]:
    """Whatever the Content-Type, as `curl -d` sends a form's. No body is an empty object."""
    if request.query:
        raise InputError(f"{next(iter(request.query))[:80]}: send it in a JSON body, not the URL.")
    body = (await read_bytes(request, limit)).removeprefix(codecs.BOM_UTF8).strip()
    try:
        value = orjson.loads(body or b"null")
    except orjson.JSONDecodeError as error:
        raise InputError(f"body: not valid JSON ({error}).") from None
    if not isinstance(value, dict | None):
        raise InputError('body: it must be a JSON object, such as {"guild_id": "123"}.')
    return value or {}


def parse(shape: type[Parsed], values: object) -> Parsed:
    try:
        return shape.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] != "extra_forbidden":
            raise InputError(explain(error, ())) from None
        name, known = str(problem["loc"][0])[:80], ", ".join(shape.model_fields) or "none"
        raise InputError(f"{name}: there is no such field. Fields: {known}.") from None


@web.middleware
async def errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ApiError as error:
        return error.response()
    except InputError as error:
        return ApiError(HTTPStatus.BAD_REQUEST, "invalid", str(error)).response()
    except web.HTTPClientError as error:
        reason = HTTPStatus(error.status).name.lower()
        response = ApiError(error.status, reason, f"{error.reason}. See docs/api.md.").response()
        if "Allow" in error.headers:
            response.headers["Allow"] = error.headers["Allow"]
        return response
    except Exception:
        structlog.get_logger().exception("panel.failed", detail=f"{request.method} {request.path}")
        message = "Something broke. See the host's log."
        return ApiError(HTTPStatus.INTERNAL_SERVER_ERROR, "crashed", message).response()
