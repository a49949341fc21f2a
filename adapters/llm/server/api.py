"""HTTP to a model server, with a deadline, a few retries and errors that are safe to log."""

import asyncio
import re
from typing import Any

import aiohttp
import orjson

from adapters.llm.options import ModelOptions
from models.errors import GuildmateError
from models.replies.prompt import Turn, alternate

_RETRY_PAUSES = (0.25, 1.0)
_WORTH_RETRYING = (429, 500, 502, 503, 504)
_MOST_BYTES = 4 * 2**20
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
_MARKUP_START = re.compile(r"<(?=[|｜]|[^\s<>]{1,64}>)|\[(?=/?[A-Za-z_]+\])")


class ServerError(GuildmateError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def defuse(text: str) -> str:
    """A server does not list its special tokens, so this breaks up all that look like one."""
    return _MARKUP_START.sub(r"\g<0> ", text.encode(errors="replace").decode())


class ServerApi:
    def __init__(self, session: aiohttp.ClientSession, options: ModelOptions) -> None:
        self._session = session
        self._url = options.model_url
        self._seconds = options.model_timeout_seconds
        self._key = (
            options.model_api_key.get_secret_value().strip() if options.model_api_key else ""
        )
        self._extras: dict[str, Any] = _NO_THINKING
        self._queued: set[asyncio.Timeout] = set()
        self.model = options.model_name

    async def call(
        self, path: str, body: dict[str, Any] | None = None, may_queue: bool = False
    ) -> Any:
        """With `may_queue`, the time spent behind our other such calls at the server is free."""
        try:
            async with asyncio.timeout(self._seconds) as timeout:
                if not may_queue:
                    return await self._with_retries(path, body)
                self._queued.add(timeout)
                try:
                    answer = await self._with_retries(path, body)
                finally:
                    self._queued.remove(timeout)
                for waiting in self._queued:
                    if not waiting.expired():
                        waiting.reschedule(asyncio.get_running_loop().time() + self._seconds)
                return answer
        except TimeoutError:
            raise self._error(
                f"did not answer within {self._seconds:g} s. "
                "Check its load, or raise model_timeout_seconds"
            ) from None

    async def chat(
        self, turns: list[Turn], may_queue: bool = False, **sampling: Any
    ) -> dict[str, Any]:
        """Returns the first choice."""
        messages = [{"role": role, "content": defuse(text)} for role, text in alternate(turns)]
        body = {"messages": messages, **sampling}
        try:
            answer = await self.call("/v1/chat/completions", body | self._extras, may_queue)
        except ServerError as error:
            if error.status not in (400, 422) or not self._extras:
                raise
            # Strict servers refuse the fields that turn thinking off.
            answer = await self.call("/v1/chat/completions", body, may_queue)
            self._extras = {}
        choice: dict[str, Any] = answer["choices"][0]
        return choice

    async def _with_retries(self, path: str, body: dict[str, Any] | None) -> Any:
        for pause in _RETRY_PAUSES:
            try:
                return await self._attempt(path, body)
            except ServerError as error:
                if error.status not in (None, *_WORTH_RETRYING):
                    raise
            await asyncio.sleep(pause)
        return await self._attempt(path, body)

    async def _attempt(self, path: str, body: dict[str, Any] | None) -> Any:
        try:
            async with self._session.request(
                "GET" if body is None else "POST",
                f"{self._url}{path}",
                json=None if body is None else {"model": self.model, **body},
                headers={"Authorization": f"Bearer {self._key}"} if self._key else None,
                allow_redirects=False,
            ) as response:
                if response.status != 200:
                    raise self._refusal(response.status)
                data = bytearray()
                async for chunk in response.content.iter_any():
                    data += chunk
                    if len(data) > _MOST_BYTES:
                        raise self._error("sent an answer of over 4 MB. Check model_url", 200)
            return orjson.loads(data)
        except orjson.JSONDecodeError:
            raise self._error("did not answer in JSON. Check model_url", 200) from None
        except (aiohttp.ClientError, ValueError) as error:
            # Only the kind of error is shown: its text can quote headers, and so the key.
            cause = type(getattr(error, "os_error", error)).__name__
            raise self._error(
                f"cannot be reached ({cause}). Start it, or check model_url"
            ) from None

    def _refusal(self, status: int) -> ServerError:
        """Leaves out the server's own words, which may repeat the key or people's messages."""
        remedy = {
            401: "Set GUILDMATE_MODEL_API_KEY to its key",
            403: "Set GUILDMATE_MODEL_API_KEY to a key that may use this model",
            404: "Check model_url and model_name",
        }.get(status, "Its log should say why")
        return self._error(f"answered HTTP {status}. {remedy}", status)

    def _error(self, problem: str, status: int | None = None) -> ServerError:
        return ServerError(f"The model server at {self._url} {problem}.", status)
