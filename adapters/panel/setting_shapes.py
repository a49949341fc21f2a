"""What the page picks each setting's control by. It all comes from the settings' own types."""

from functools import cache
from typing import Any

from pydantic import BaseModel

from models.settings.guild_settings import ChannelSettings


@cache
def shapes(settings: type[BaseModel]) -> dict[str, dict[str, Any]]:
    fields = settings.model_json_schema(mode="serialization")["properties"]
    return {
        key: {
            "type": field.get("type", "object" if "$ref" in field else "string"),
            "choices": field.get("enum"),
            "max_length": field.get("maxLength"),
            "per_channel": key in ChannelSettings.model_fields,
        }
        for key, field in fields.items()
    }
