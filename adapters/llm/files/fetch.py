"""From a model's name to a GGUF on disk, downloaded and converted once."""

import re
from pathlib import Path

from adapters.llm.files import checkpoints, hub
from adapters.llm.files.gguf_file import read_header
from adapters.llm.files.presets import CHAT_PRESETS, PRESETS, Preset
from models.errors import GuildmateError, InputError

_HUB_FILE = re.compile(r"(\w[\w.-]*/\w[\w.-]*):(.+\.gguf)", re.IGNORECASE)
_FIRST_PART = re.compile(r"(.+)-00001-of-(\d{5})\.gguf")
_OTHER_MODELS = (
    "Give --model the path of a GGUF, owner/repo:file.gguf, "
    f"or a preset: {', '.join(CHAT_PRESETS)}."
)


def fetch_model(name: str, otherwise: str = _OTHER_MODELS) -> Path:
    """`otherwise` is the remedy to offer if there is no such model, or it is not whole."""
    name = name.strip()
    try:
        if preset := PRESETS.get(name.lower()):
            path = _preset(preset)
        else:
            path = _hub_file(name) if _HUB_FILE.fullmatch(name) else _local(name)
        for part in _parts(path.name):
            read_header(path.with_name(part))
    except (hub.DownloadError, InputError) as error:
        kind = InputError if isinstance(error, InputError) else GuildmateError
        raise kind(f"{error} {otherwise}") from error
    return path


def is_download(name: str) -> bool:
    return name.strip().lower() in PRESETS or bool(_HUB_FILE.fullmatch(name.strip()))


def _preset(preset: Preset) -> Path:
    checkpoint = preset.checkpoint
    if checkpoint and checkpoints.is_built(checkpoint):
        return checkpoints.converted_path(checkpoint)
    if preset.ready_made:
        try:
            return _hub_file(preset.ready_made, preset.gigabytes)
        except hub.DownloadError as error:
            if checkpoint is None:
                raise
            hub.announce(f"{error} Trying the publisher's checkpoint.")
    assert checkpoint is not None
    return checkpoints.build(checkpoint, preset.gigabytes)


def _hub_file(name: str, gigabytes: float | None = None) -> Path:
    repo, _, file = name.partition(":")
    hub.remove_abandoned(repo, hub.hub_cache())
    if gigabytes and not hub.cached_file(repo, file):
        hub.check_space(hub.hub_cache(), gigabytes, file)
        hub.announce(f"Downloading {name} from huggingface.co: {gigabytes:g} GB.")
    path, *_ = [hub.cached_file(repo, part) or hub.download(repo, part) for part in _parts(file)]
    return path


def _parts(file: str) -> list[str]:
    """Large models come in numbered parts, and are named by the first."""
    if split := _FIRST_PART.fullmatch(file):
        stem, total = split.groups()
        return [f"{stem}-{part:05}-of-{total}.gguf" for part in range(1, int(total) + 1)]
    return [file]


def _local(name: str) -> Path:
    try:
        path = Path(name).expanduser().absolute()
        path.stat()
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"There is no model file at {name!r}.") from error
    return path
