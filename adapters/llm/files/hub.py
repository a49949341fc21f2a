"""Files from huggingface.co. Its client is imported late: that is slow, and seldom needed."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from models.errors import GuildmateError


class DownloadError(GuildmateError):
    pass


def cached_file(repo: str, file: str) -> Path | None:
    import huggingface_hub

    found = huggingface_hub.try_to_load_from_cache(repo, file)
    return Path(found) if isinstance(found, str) else None


def hub_cache() -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE)


def download(repo: str, file: str, cache: Path | None = None) -> Path:
    """Shows a progress bar on a terminal. `cache` takes the place of the hub's own cache."""
    import huggingface_hub

    try:
        return Path(huggingface_hub.hf_hub_download(repo, file, cache_dir=cache))
    except Exception as error:  # the hub's client, its HTTP library and the disk each have theirs
        raise DownloadError(f"Cannot download {file} from {repo}: {_cause(error)}.") from error


def remove_abandoned(repo: str, cache: Path) -> None:
    """Each download writes a file of its own, which is never resumed and outlives a kill."""
    folder = f"models--{repo.replace('/', '--')}"
    for partial in (cache / folder / "blobs").glob("*.*.incomplete"):
        # Any program that is still downloading this file holds the hub's lock on it.
        lock = cache / ".locks" / folder / f"{partial.name.partition('.')[0]}.lock"
        with suppress(OSError), FileLock(lock, blocking=False):
            partial.unlink()


def announce(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def check_space(folder: Path, gigabytes: float, what: str) -> None:
    existing = next(each for each in (folder, *folder.parents) if each.exists())
    free = shutil.disk_usage(existing).free / 1e9
    if free < gigabytes:
        raise GuildmateError(
            f"{what} needs {gigabytes:.1f} GB of free space in {folder}, which has {free:.1f} GB. "
            "Free some, or point XDG_CACHE_HOME at another disk."
        )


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
