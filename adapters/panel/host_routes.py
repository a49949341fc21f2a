"""The host's own settings, which the panel shows and cannot change."""

from typing import Any

from aiohttp import web

from adapters.config.host_settings import SECRETS, HostSettings
from adapters.llm.options import ModelOptions
from adapters.panel.wire import reply

# What may be shown is listed, so that a new setting with a secret in it stays out.
_DESCRIPTIONS = {
    "direct_messages": "Whether the bot answers direct messages from members of its servers.",
    "keep_decisions_days": "For how many days each server's decisions are kept, without text.",
    "keep_removed_days": "For how many days a server's settings are kept after the bot leaves it.",
    "log_text": "Whether the host's log holds the text of messages.",
    "feed_interval_minutes": "Minutes between two readings of each feed.",
    **{key: field.description for key, field in ModelOptions.model_fields.items()},
}


class HostRoutes:
    def __init__(self, host: HostSettings) -> None:
        self._host = host
        self.table = [web.get("/api/host", self._show)]

    async def _show(self, _request: web.Request) -> web.Response:
        shown = [key for key in _DESCRIPTIONS if key not in SECRETS]
        return reply({"settings": {key: self._view(key) for key in shown}})

    def _view(self, key: str) -> dict[str, Any]:
        return {
            "key": key,
            "value": self._host.model_dump(mode="json", include={key})[key],
            "source": "host" if key in self._host.model_fields_set else "default",
            "description": _DESCRIPTIONS[key],
            "variable": f"GUILDMATE_{key.upper()}",
        }
