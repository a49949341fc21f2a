"""HTTP to a model server, with a deadline, a few retries and errors that are safe to log."""

import asyncio
import re
from typing import Any

import aiohttp
import orjson
from yarl import URL

from adapters.llm.options import ModelOptions
from adapters.llm.server.refusals import ErrorAnswer, adapted, read_error, suspects
from models.errors import GuildmateError
from models.replies.prompt import Turn, alternate

_RETRY_PAUSES = (0.25, 1.0)
_WORTH_RETRYING = (429, 500, 502, 503, 504)
_MOST_BYTES = 4 * 2**20
_NO_THINKING = {"chat_template_kwargs": {"enable_thinking": False}, "reasoning_effort": "none"}
_VERSION_IN_PATH = re.compile(r"/v\d")
_MARKUP_START = re.compile(r"<(?=[|｜]|[^\s<>]{1,64}>)|\[(?=/?[A-Za-z_]+\])")


class ServerError(GuildmateError):
    def __init__(
        self, message: str, status: int | None = None, answer: ErrorAnswer | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.answer = status, answer or ErrorAnswer()


def defuse(text: str) -> str:
    """A server does not list its special tokens, so this breaks up all that look like one."""
    return _MARKUP_START.sub(r"\g<0> ", text.encode(errors="replace").decode())


class ServerApi:
    def __init__(self, session: aiohttp.ClientSession, options: ModelOptions) -> None:
        self._session = session
        self._url = str(options.model_url)
        # Where OpenAI's API may lie under that address, the likelier first.
        self._prefixes = (
            ["", "/v1"] if _VERSION_IN_PATH.search(URL(self._url).path) else ["/v1", ""]
        )
        self._seconds = options.model_timeout_seconds
        self._key = (
            options.model_api_key.get_secret_value().strip() if options.model_api_key else ""
        )
        self._refused: set[str] = set()
        self._queued: set[asyncio.Timeout] = set()
        self.model = options.model_name

    async def call(
        self, path: str, body: dict[str, Any] | None = None, may_queue: bool = False
    ) -> Any:
        """With `may_queue`, the time spent behind our other such calls at the server is free."""
        try:
            async with asyncio.timeout(self._seconds) as timeout:
                if not may_queue:
                    return await self._at_prefix(path, body)
                self._queued.add(timeout)
                try:
                    answer = await self._at_prefix(path, body)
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
        """Returns the first choice. Does without a field that the server refuses, from then on."""
        messages = [{"role": role, "content": defuse(text)} for role, text in alternate(turns)]
        wanted = {"messages": messages, **_NO_THINKING, **sampling}
        left_out: list[str] = []
        named: list[str] = []
        cause: ServerError | None = None
        while True:
            body = adapted(wanted, {*self._refused, *left_out})
            try:
                answer = await self.call("/v1/chat/completions", body, may_queue)
                break
            except ServerError as error:
                if error.status not in (400, 422):
                    raise
                # After a guess, the server may be objecting to the guess.
                if cause is None or left_out == named:
                    cause = error
                fields = suspects(body, error.answer)
                if not fields:
                    raise cause from None
                left_out.append(fields[0])
                if len(fields) == 1 and fields[0] in error.answer.words:
                    named.append(fields[0])
        # Of the guesses, only the last is proved. The others are sent again next time.
        self._refused.update(named, left_out[-1:])
        choice: dict[str, Any] = answer["choices"][0]
        return choice

    async def _at_prefix(self, path: str, body: dict[str, Any] | None) -> Any:
        """Hosts put /v1/... under other paths too. The first answer settles which this one has."""
        if not path.startswith("/v1/"):
            return await self._with_retries(path, body)
        prefix, *others = self._prefixes
        while True:
            try:
                answer = await self._with_retries(prefix + path.removeprefix("/v1"), body)
            except ServerError as error:
                if error.status != 404 or not others:
                    raise
                prefix = others.pop()
            else:
                self._prefixes = [prefix]
                return answer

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
                data = bytearray()
                async for chunk in response.content.iter_any():
                    data += chunk
                    if len(data) > _MOST_BYTES:
                        raise self._error("sent an answer of over 4 MB. Check model_url", 200)
            if response.status != 200:
                raise self._refusal(response.status, bytes(data), body or {})
            return orjson.loads(data)
        except orjson.JSONDecodeError:
            raise self._error("did not answer in JSON. Check model_url", 200) from None
        except (aiohttp.ClientError, ValueError) as error:
            # Only the kind of error is shown: its text can quote headers, and so the key.
            cause = type(getattr(error, "os_error", error)).__name__
            raise self._error(
                f"cannot be reached ({cause}). Start it, or check model_url"
            ) from None

    def _refusal(self, status: int, data: bytes, body: dict[str, Any]) -> ServerError:
        """Leaves out the server's own message, which may repeat the key or people's text."""
        chat = [message["content"] for message in body.get("messages", ())]
        answer = read_error(data, [self._key, body.get("prompt", ""), *chat])
        labels = ", ".join(f"{name} {label}" for name, label in answer.labels.items())
        remedy = {
            401: "Set GUILDMATE_MODEL_API_KEY to its key",
            403: "Set GUILDMATE_MODEL_API_KEY to a key that may use this model",
            404: "Check model_url and model_name",
            429: "Check the key's quota and rate limit",
        }.get(status, "Its log or its documentation should say why")
        problem = f"answered HTTP {status}{labels and f' ({labels})'}. {remedy}"
        return self._error(problem, status, answer)

    def _error(
        self, problem: str, status: int | None = None, answer: ErrorAnswer | None = None
    ) -> ServerError:
        return ServerError(f"The model server at {self._url} {problem}.", status, answer)
