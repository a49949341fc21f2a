"""Settings of the process as a whole: from flags, the environment, .env and the file's top."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict
from yarl import URL

from adapters.llm.options import ModelOptions
from models.settings.field_types import Number, split_items

SECRETS = ("discord_token", "panel_token", "model_api_key")


def _url(*schemes: str) -> AfterValidator:
    def check(text: str) -> str:
        url = URL(text)
        if url.scheme not in schemes or not url.host:
            raise ValueError(f"must start with {' or '.join(f'{each}://' for each in schemes)}")
        return text

    return AfterValidator(check)


def _shard_ids(value: Any) -> Any:
    if not isinstance(value, str):
        return split_items(value)
    ids: set[int] = set()
    for item in set(split_items(value)):
        first, _, last = item.partition("-")
        if not (first + last).isdecimal() or not int(first) <= int(last or first) < 4096:
            raise ValueError("write shard numbers or ranges, such as 0,1 or 0-3")
        ids.update(range(int(first), int(last or first) + 1))
    return sorted(ids)


def _bare_token(value: Any) -> Any:
    return value.strip().strip("\"'").removeprefix("Bot ") if isinstance(value, str) else value


def user_path(path: Path) -> Path:
    if len(str(path)) > 1000 or re.search(r"[\0\r\n]", str(path)):
        raise ValueError("a path is one line of up to 1,000 characters")
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError("there is no such user's home folder; write ~/ for your own") from None


FeedUrl = Annotated[str, _url("https", "http")]
UserPath = Annotated[Path, AfterValidator(user_path)]


class HostSettings(BaseSettings, ModelOptions):
    model_config = SettingsConfigDict(
        env_prefix="GUILDMATE_",
        env_file=".env",
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",  # .env may serve other programs too
        str_strip_whitespace=True,
    )

    discord_token: Annotated[SecretStr | None, BeforeValidator(_bare_token)] = Field(
        default=None, validation_alias="DISCORD_TOKEN"
    )
    discord_api: Annotated[str, _url("https", "http")] | None = None
    discord_gateway: Annotated[str, _url("wss", "ws")] | None = None
    shard_count: int | None = Field(default=None, ge=1, le=4096)
    shard_ids: Annotated[tuple[int, ...], NoDecode, BeforeValidator(_shard_ids)] = ()

    config: UserPath | None = None
    data_dir: UserPath = Field(default_factory=lambda: platformdirs.user_data_path("guildmate"))
    database_url: SecretStr | None = None
    keep_removed_days: float = Field(default=30, ge=0, le=3650)
    keep_decisions_days: Annotated[float, Number] = Field(default=7, ge=0, le=90)
    direct_messages: bool = False

    panel_host: str = Field(default="127.0.0.1", min_length=1)
    panel_port: int = Field(default=3939, ge=0, le=65535)
    panel_token: SecretStr | None = None
    panel_hostnames: Annotated[tuple[str, ...], NoDecode, BeforeValidator(split_items)] = ()

    feed_interval_minutes: float = Field(default=15, ge=0.01, le=1440)
    model_hang_seconds: float = Field(default=60, ge=2, le=3600)
    log_level: Annotated[
        Literal["info", "warning", "error"], BeforeValidator(lambda level: str(level).lower())
    ] = "info"
    log_text: bool = False

    @model_validator(mode="after")
    def _check_shards(self) -> Self:
        if self.shard_ids and self.shard_count is None:
            raise ValueError("--shard-ids needs --shard-count, the same in every process")
        if not all(0 <= shard < (self.shard_count or 1) for shard in self.shard_ids):
            raise ValueError(f"--shard-ids must be below the shard count, {self.shard_count}")
        return self

    def secret_values(self) -> list[str]:
        return [secret.get_secret_value() for name in SECRETS if (secret := getattr(self, name))]
