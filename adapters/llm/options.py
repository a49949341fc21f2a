"""The host's settings for the models."""

from pydantic import BaseModel, Field, SecretStr, field_validator
from yarl import URL

SWITCHED_OFF = ("none", "off")  # in place of a model's name


class ModelOptions(BaseModel):
    model: str | None = Field(
        default=None,
        min_length=1,
        description="A GGUF path, owner/repo:file.gguf, or a preset: tiny, small, medium, large.",
    )
    reader: str = Field(
        default="reader",
        min_length=1,
        description="The model that reads each message: reader for the built-in one, the path of "
        "its GGUF, or none.",
    )
    lore_model: str = Field(
        default="lore",
        min_length=1,
        description="The model that helps to find English lore: lore for the built-in one, the "
        "path of its GGUF, or none.",
    )
    vision_model: str = Field(
        default="vision",
        min_length=1,
        description="The model that describes pictures: vision for the built-in one, none, or "
        "the path of your own GGUF, which needs its projector first.",
    )
    vision_projector: str | None = Field(
        default=None,
        min_length=1,
        description="The projector (mmproj) GGUF that belongs to your own vision model.",
    )
    model_url: str | None = Field(
        default=None,
        description="A llama-server or OpenAI-compatible server to use in place of a local model.",
    )
    model_name: str | None = Field(
        default=None, min_length=1, description="Which model to ask for, if the server has several."
    )
    model_api_key: SecretStr | None = Field(
        default=None, description="The server's API key, if it wants one."
    )
    model_timeout_seconds: float = Field(
        default=45, gt=0, le=600, description="How long to wait for one answer from the server."
    )
    threads: int | None = Field(
        default=None,
        ge=1,
        le=256,
        description="CPU threads for the model. By default it follows the cores that are free.",
    )
    context_tokens: int = Field(
        default=4096,
        ge=2048,
        le=131_072,
        description="The most tokens in one conversation, persona included.",
    )
    cache_mb: int = Field(
        default=512,
        ge=0,
        le=1_048_576,
        description="Memory for conversations kept ready between replies, in MB, for all guilds.",
    )
    gpu_layers: int = Field(
        default=-1,
        ge=-1,
        le=1000,
        description="Layers to put on the GPU if llama.cpp was built for one: -1 all, 0 none.",
    )
    calibrate: bool = Field(
        default=True,
        description="Whether to test the chat model at the start, for second opinions.",
    )

    @field_validator("model_url")
    @classmethod
    def _server_root(cls, value: str | None) -> str | None:
        """People paste the address with or without /v1, or that of the chat endpoint."""
        if value is None:
            return None
        url = URL(value.strip())
        if url.scheme.lower() not in ("http", "https") or not url.host:
            raise ValueError("must start with http:// or https://, as in http://localhost:8080")
        if url.user or url.password or url.query_string:
            raise ValueError("must hold no password or query; put a key in GUILDMATE_MODEL_API_KEY")
        base = str(url.with_fragment(None)).rstrip("/").removesuffix("/chat/completions")
        return base.removesuffix("/v1")
