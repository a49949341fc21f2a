"""From a model's name to a GGUF on disk, downloaded and converted once."""

import re
from pathlib import Path

from adapters.llm.files.cache_folder import cache_folder, writing
from adapters.llm.files.convert import SOURCE_FILES, convert
from adapters.llm.files.gguf_file import check_gguf
from models.errors import GuildmateError, InputError

# A preset without a file name is converted from the publisher's safetensors.
PRESETS = {
    "tiny": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "small": "HuggingFaceTB/SmolLM2-360M-Instruct",
    "medium": "Qwen/Qwen2.5-1.5B-Instruct-GGUF:qwen2.5-1.5b-instruct-q4_k_m.gguf",
    "large": "Qwen/Qwen3-4B-GGUF:Qwen3-4B-Q4_K_M.gguf",
}
_HUB_FILE = re.compile(r"(\w[\w.-]*/\w[\w.-]*):(.+\.gguf)", re.IGNORECASE)
_FIRST_PART = re.compile(r"(.+)-00001-of-(\d{5})\.gguf")


def fetch_model(name: str) -> Path:
    name = name.strip()
    preset = PRESETS.get(name.lower())
    if hub_file := _HUB_FILE.fullmatch(preset or name):
        repo, file = hub_file.groups()
        path, *_ = [_download(repo, part) for part in _parts(file)]
    elif preset:
        path = _converted(preset)
    else:
        path = _local(name)
    for part in _parts(path.name):
        check_gguf(path.with_name(part))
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
        raise InputError(
            f"There is no model file at {name!r}. Give the path of a GGUF, "
            f"owner/repo:file.gguf, or a preset: {', '.join(PRESETS)}."
        ) from error
    return path


def _converted(repo: str) -> Path:
    name = repo.partition("/")[2]
    target = cache_folder() / f"{name}-Q8_0.gguf"
    if target.is_file():
        return target
    sources = [_download(repo, file) for file in SOURCE_FILES]
    try:
        with writing(target) as partial:
            if not target.exists():  # another process may have held the lock
                convert(sources[-1].parent, partial, name)
    except OSError as error:
        raise GuildmateError(
            f"Cannot write {target}: {error.strerror or error}. "
            "Free some space there, or point XDG_CACHE_HOME at another folder."
        ) from error
    return target


def _download(repo: str, file: str) -> Path:
    import huggingface_hub  # slow to import, and a converted preset never needs it

    try:
        cached = huggingface_hub.try_to_load_from_cache(repo, file)
        return Path(
            cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(repo, file)
        )
    except Exception as error:  # the hub's client, its HTTP library and the disk each have theirs
        raise GuildmateError(
            f"Cannot download {file} from {repo}: {_cause(error)}. Otherwise give --model "
            f"the path of a GGUF, another owner/repo:file.gguf, or one of {', '.join(PRESETS)}."
        ) from error


def _cause(error: BaseException) -> str:
    """The hub reports most refusals as a missing cache entry; the reason lies underneath."""
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403):
        return (
            f"access was refused (HTTP {status}). Check the name and any proxy; "
            "for a gated or private model, set HF_TOKEN"
        )
    if status == 404:
        return "there is no such repository or file (HTTP 404). Check the name and its letter case"
    if status:
        return f"the hub answered HTTP {status}. Try again later"
    if error.__cause__:
        return _cause(error.__cause__)
    detail = " ".join(str(error).split()).rstrip(".") or type(error).__name__
    return f"{detail}. Check the connection and the free disk space"
