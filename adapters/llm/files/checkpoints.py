"""From a publisher's checkpoint to a quantized GGUF in the cache, once."""

import shutil
from pathlib import Path

from adapters.llm.files import hub
from adapters.llm.files.cache_folder import cache_folder, writing
from adapters.llm.files.convert import convert
from adapters.llm.files.presets import Checkpoint
from adapters.llm.files.projector import convert_projector
from adapters.llm.process.spawning import start_module
from models.errors import GuildmateError


def converted_path(checkpoint: Checkpoint) -> Path:
    return cache_folder() / f"{checkpoint.name}-{checkpoint.quantization}.gguf"


def projector_path(checkpoint: Checkpoint) -> Path:
    return cache_folder() / f"{checkpoint.name}-projector.gguf"


def is_built(checkpoint: Checkpoint) -> bool:
    has_projector = not checkpoint.has_projector or projector_path(checkpoint).is_file()
    return has_projector and converted_path(checkpoint).is_file()


def build(checkpoint: Checkpoint, gguf_gigabytes: float) -> Path:
    target = converted_path(checkpoint)
    # An interrupted build leaves its downloads here for the next, and a finished one leaves none.
    scratch = target.with_suffix(".build")
    unquantized = scratch / "unquantized.gguf"
    try:
        with writing(target) as partial:
            if is_built(checkpoint):  # another process held the lock
                return target
            scratch.mkdir(exist_ok=True)
            unquantized.unlink(missing_ok=True)
            hub.remove_abandoned(checkpoint.repo, scratch)
            source = _source_folder(checkpoint, scratch, gguf_gigabytes)
            hub.announce(f"Converting {checkpoint.name} to {checkpoint.quantization}, once.")
            if checkpoint.has_projector:
                with writing(projector_path(checkpoint)) as projector:
                    convert_projector(source, projector, checkpoint.name)
            try:
                convert(source, unquantized, checkpoint.name)
                quantize(unquantized, partial, checkpoint.quantization)
            finally:
                unquantized.unlink(missing_ok=True)
            shutil.rmtree(scratch)
    except OSError as error:
        raise GuildmateError(
            f"Cannot write {target}: {error.strerror or error}. "
            "Free some space there, or point XDG_CACHE_HOME at another folder."
        ) from error
    return target


def quantize(source: Path, target: Path, quantization: str) -> None:
    arguments = (str(source), str(target), quantization)
    with start_module("adapters.llm.llama.quantize", *arguments) as process:
        try:
            _, complaint = process.communicate()
        finally:
            process.kill()
    if process.returncode:
        last_line = complaint.decode(errors="replace").strip().rpartition("\n")[2]
        raise OSError(last_line or f"quantizing ended with status {process.returncode}")


def _source_folder(checkpoint: Checkpoint, scratch: Path, gguf_gigabytes: float) -> Path:
    repo, needed = checkpoint.repo, checkpoint.gigabytes + gguf_gigabytes
    cached = [path for file in checkpoint.files if (path := hub.cached_file(repo, file))]
    if len(cached) == len(checkpoint.files):
        hub.check_space(scratch.parent, needed, f"Converting {checkpoint.name}")
        return cached[0].parent
    so_far = sum(path.lstat().st_size for path in scratch.rglob("*")) / 1e9
    needed += checkpoint.gigabytes - so_far
    hub.check_space(scratch.parent, needed, f"Downloading and converting {checkpoint.name}")
    hub.announce(
        f"Downloading {repo} from huggingface.co: {checkpoint.gigabytes:g} GB, "
        f"of which {gguf_gigabytes:g} GB are kept."
    )
    return [hub.download(repo, file, scratch) for file in checkpoint.files][-1].parent
