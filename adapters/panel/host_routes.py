"""The host's own settings. A few can be changed here, for the next start."""

import asyncio
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from aiohttp import web

from adapters.config.host_changes import CHANGEABLE, changing, read_changes
from adapters.config.host_settings import SECRETS, HostSettings
from adapters.config.loading import HostSources
from adapters.llm.files.own_files import MODEL_FILE_SETTINGS, checked_file
from adapters.llm.files.vision_files import check_names
from adapters.llm.options import ModelOptions
from adapters.panel.setting_shapes import shapes
from adapters.panel.wire import ApiError, done, read_object, reply
from models.errors import InputError
from models.settings.field_types import setting_key

_PATH = "/api/host/settings"
# What may be shown is listed, so that a new setting with a secret in it stays out.
_DESCRIPTIONS = {
    "direct_messages": "Whether the bot answers direct messages from members of its servers.",
    "keep_decisions_days": "For how many days each server's decisions are kept, without text.",
    "keep_removed_days": "For how many days a server's settings are kept after the bot leaves it.",
    "log_text": "Whether the host's log holds the text of messages.",
    "feed_interval_minutes": "Minutes between two readings of each feed.",
    **{key: field.description for key, field in ModelOptions.model_fields.items()},
}

_SHOWN = [key for key in dict.fromkeys((*CHANGEABLE, *_DESCRIPTIONS)) if key not in SECRETS]


class HostRoutes:
    def __init__(self, running: HostSettings, sources: HostSources) -> None:
        self._running, self._sources = running, sources
        self.table = [
            web.get(_PATH, self._show),
            web.patch(_PATH, self._change),
            web.delete(f"{_PATH}/{{key}}", self._reset),
        ]

    async def _show(self, _request: web.Request) -> web.Response:
        return reply({"settings": self._views(read_changes(self._running.data_dir))})

    async def _change(self, request: web.Request) -> web.Response:
        return await self._apply(await read_object(request))

    async def _reset(self, request: web.Request) -> web.Response:
        return await self._apply({request.match_info["key"]: None})

    async def _apply(self, typed: Mapping[str, Any]) -> web.Response:
        values = {setting_key(key): value for key, value in typed.items()}
        try:
            views = self._views(await asyncio.to_thread(self._store, values))
        except OSError as error:
            message = f"That could not be stored in the data folder ({error.strerror or 'busy'})."
            raise ApiError(HTTPStatus.SERVICE_UNAVAILABLE, "not_stored", message) from None
        waits = any(views[key]["value"] != views[key]["running"] for key in values)
        message = "Saved. It takes effect when the bot is next started." if waits else "Saved."
        return done(message, settings=views)

    def _store(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """An empty value takes the change back."""
        with changing(self._running.data_dir) as changes:
            for key, value in values.items():
                is_reset = value is None or not str(value).strip()
                self._check_changeable(key, is_reset)
                if is_reset:
                    changes.pop(key, None)
                else:
                    checked = getattr(self._sources.resolve({key: value}), key)
                    is_file = key in MODEL_FILE_SETTINGS
                    changes[key] = checked_file(key, checked) if is_file else checked
            host = self._sources.resolve(changes)
            check_names(host.vision_model, host.vision_projector)
        return changes

    def _check_changeable(self, key: str, is_reset: bool) -> None:
        if key not in CHANGEABLE:
            raise InputError(f"{key[:80]}: only {', '.join(CHANGEABLE)} can be changed here.")
        if key in self._sources.given and not is_reset:
            message = (
                f"{key}: the bot was started with a flag or {_variable(key)} for this, which wins "
                "over the panel. Change it there."
            )
            raise ApiError(HTTPStatus.CONFLICT, "set_at_start", message)

    def _views(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        running, next_start = (
            each.model_dump(mode="json", include=set(_SHOWN))
            for each in (self._running, self._sources.resolve(changes))
        )
        given = self._sources.given
        ranked = {"started": given, "changed": changes, "file": self._sources.file}
        return {
            key: shapes(HostSettings)[key]
            | {
                "key": key,
                "value": next_start[key],
                "running": running[key],
                "source": next((name for name, each in ranked.items() if key in each), "default"),
                "can_change": key in CHANGEABLE and key not in given,
                "description": _DESCRIPTIONS[key],
                "variable": _variable(key),
            }
            for key in _SHOWN
        }


def _variable(key: str) -> str:
    return f"GUILDMATE_{key.upper()}"
